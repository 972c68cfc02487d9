"""`init` and then `verify`, on tables that other programs made of real ledgers."""

from collections import Counter
from decimal import Decimal

import pytest

from drafting.chain_reader import real_run
from drafting.indexer import ROUTER, STYLES, USDC
from drafting.running import init
from drafting.stores import Json, write, write_sqlite

pytestmark = pytest.mark.xdist_group("drafting")
FIRST, LAST = 63_092_987, 63_093_001
SMALL = ["SorobanEvent", "json_events", "transfers", "deposits", "trades", "event_payloads", "burns"]


@pytest.fixture(scope="module")
def lake(realdata):
    return realdata / "ledger-meta/pubnet/run"


@pytest.fixture(scope="module")
def tables(realdata):
    chain = real_run(realdata)
    return {name: list(style.rows(chain)) for name, style in STYLES.items()}


@pytest.fixture(scope="module")
def drafted(lake, tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafted")
    return init(folder, lake, write_sqlite(tables, folder / "index.db"))


def changed(value):
    if isinstance(value, Json):
        return Json(value.value | {"value": "AAAAAQ=="} if "txHash" in str(value.value) else ["other"])
    if isinstance(value, bytes):
        return value[:-1] + bytes([value[-1] ^ 1])
    if isinstance(value, str):
        return value[:-1] + ("2" if value[-1] == "1" else "1")
    return type(value)(value + (Decimal("1e-7") if isinstance(value, Decimal) else 1))


def with_one_change(name, rows):
    column = STYLES[name].changed
    at = next(at for at in range(len(rows) // 2, len(rows)) if rows[at][column] is not None)
    return [*rows[:at], rows[at] | {column: changed(rows[at][column])}, *rows[at + 1 :]]


def kinds_by_table(findings):
    found = {}
    for row in findings:
        found.setdefault(row["target"], []).append((row["kind"], row["column_name"]))
    return {name: sorted(kinds) for name, kinds in found.items()}


def entries_of(drafted, name):
    return [it for entry, it in drafted.layout["tables"].items() if it.get("table", entry) == name]


@pytest.mark.parametrize("name", STYLES)
def test_it_finds_the_source_and_every_column_that_the_chain_gives(drafted, name):
    entry, *_ = entries_of(drafted, name)

    assert entry["source"] == STYLES[name].source
    assert entry.get("not_compared", []) == list(STYLES[name].unrelated)


def test_every_table_passes_with_no_edit_and_fails_once_a_value_is_changed(drafted, tables, tmp_path):
    status, statuses, findings = drafted.verify()
    assert (status, set(statuses.values()), findings) == (0, {"complete"}, [])
    assert drafted.command[-4:] == ["--from", str(FIRST), "--to", str(LAST)]

    damaged = {name: with_one_change(name, rows) for name, rows in tables.items()}
    status, _, findings = drafted.verify("--served", write_sqlite(damaged, tmp_path / "damaged.db"))

    assert status == 1
    found = kinds_by_table(findings)
    assert found.keys() == STYLES.keys()
    for name, kinds in found.items():
        if any("key" in entry for entry in entries_of(drafted, name)):
            assert [(kind, column.partition(".")[0]) for kind, column in kinds] == [
                ("changed_row", STYLES[name].changed)
            ]
        else:
            assert kinds == [("missing_row", None), ("surplus_row", None)]


def test_it_says_what_is_not_compared_and_what_must_be_confirmed(drafted):
    assert "NOT COMPARED: id, createdAt. A wrong value there will pass." in drafted.about("SorobanEvent")
    assert f"CONFIRM the contracts: {ROUTER}, {USDC}. One whose rows were all lost" in drafted.about(
        "json_events"
    )
    assert f"CONFIRM the filter contract_id = '{USDC}'" in drafted.about("transfers")
    assert "CONFIRM the filter is_successful" in drafted.about("operations")
    assert "CONFIRM the rule for status" in drafted.about("transactions")
    assert "WARNING: it looks like" in drafted.about("wallet_history")
    assert "1,153 of 1,153 sampled rows match, in 15 ledger(s)" in drafted.about("trades")
    assert "CONFIRM" not in drafted.about("ledgers")


@pytest.mark.parametrize(
    "store",
    [
        *("files", "duckdb"),
        pytest.param("postgres", marks=pytest.mark.postgres),
        pytest.param("clickhouse", marks=pytest.mark.clickhouse),
    ],
)
def test_a_draft_from_damaged_tables_reports_the_damage(store, lake, realdata, request, tmp_path):
    """In each table a value is changed, the first row is lost, and the last is there twice."""
    chain = real_run(realdata).until(FIRST + 5)
    tables = {name: list(STYLES[name].rows(chain)) for name in SMALL}
    damaged = {name: [*with_one_change(name, rows)[1:], rows[-1]] for name, rows in tables.items()}

    drafted = init(tmp_path, lake, write(store, damaged, request, tmp_path, "damaged"), "--to", FIRST + 5)
    status, _, findings = drafted.verify()

    assert status == 1
    kinds = {name.lower(): {kind for kind, _ in found} for name, found in kinds_by_table(findings).items()}
    assert kinds == {name.lower(): {"changed_row", "missing_row", "surplus_row"} for name in tables}
    assert Counter(row["target"].lower() for row in findings) == dict.fromkeys(kinds, 3)


def test_horizons_and_stellar_etls_tables_under_other_names(lake, realdata, tmp_path):
    (served := tmp_path / "served").mkdir()
    (served / "fills.csv.gz").symlink_to(realdata / "indexers/horizon/history_trades.csv.gz")
    (served / "moves.jsonl.gz").symlink_to(realdata / "indexers/stellar-etl/token_transfers_raw.jsonl.gz")

    drafted = init(tmp_path, lake, served)

    fills, moves = drafted.layout["tables"]["fills"], drafted.layout["tables"]["moves"]
    assert (fills["source"], fills["operation_id"]) == ("sdex", "history_operation_id")
    assert fills["key"] == ["history_operation_id", "order"]
    assert fills["columns"].items() >= {"order": "item_index", "ledger_closed_at": "closed_at"}.items()
    # Horizon turns a trade round where the sold asset has the higher id.
    assert "base_amount: WARNING: it looks like quote_amount" in drafted.about("fills")
    assert (moves["source"], moves["ledger"]) == ("token_transfers", "ledger_sequence")
    plain = {"amount_raw": "amount", "from": "from_address", "to": "to_address", "event_topic": "event_name"}
    plain |= {"transaction_hash": "tx_hash", "contract_id": "contract_id", "operation_id": "operation_id"}
    assert moves["columns"].items() >= plain.items()
    assert "layout horizon has the columns of fills (as history_trades)" in drafted.printed
    assert "layout hubble has the columns of moves (as token_transfers_raw)" in drafted.printed

    # stellar-etl takes the admin for the receiver of this mint.
    _, statuses, findings = drafted.verify()
    assert statuses == {"sdex": "complete", "token_transfers": "incomplete"}
    assert [(row["first_ledger"], row["tx_hash"][:8], row["column_name"]) for row in findings] == [
        (63_092_996, "71f6c6ff", "to")
    ]


def test_it_ends_with_a_built_in_layout_that_fits(lake, realdata, tmp_path):
    (served := tmp_path / "served").mkdir()
    for name in ("trades", "assets", "accounts", "liquidity_pools", "ledgers"):
        (served / f"history_{name}.csv.gz").symlink_to(realdata / f"indexers/horizon/history_{name}.csv.gz")

    drafted = init(tmp_path, lake, served, "--from", LAST - 1)

    assert list(drafted.layout["tables"]) == ["history_ledgers", "history_trades"]
    assert "history_assets: not drafted. No column gives a ledger" in drafted.printed
    assert "--layout horizon --source ledgers --source sdex --from" in " ".join(drafted.command)
    assert drafted.verify()[0] == 0
