"""Each mistake that a new user makes gets one message that names it."""

import duckdb
import pytest

from fixtures.values import ALICE
from layouts.plans import compiled_plan
from stellar_completeness.errors import UserError
from usage.running import DEMO, FIXTURES, cli

POOL = "CA6GAFOJCW4MGQQBUCQUSA3CLIH25G4SNKB2JHYKZCVWZTNW5VXMSC4O"


def plan(**settings):
    places = {"lake": str(FIXTURES / "lake"), "served": str(FIXTURES / "served")}
    return compiled_plan(purpose="verdict", **places | settings)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--to", "63999999"], "--from 64000000 is above --to 63999999"),
        (["--to", "tip"], "a ledger number or `lake`"),
        (["--trusted-hash", "abc"], "is not LEDGER:HEX"),
        (["--genesis", "sdex"], "is not SOURCE:LEDGER"),
        (["--projected-from", "sdex:soon"], "projected_from.sdex"),
        (["--layout", "horizn"], "Did you mean 'horizon'?"),
        (["--plugin", "absent.py"], "does not exist"),
        (["--source", "sorswap"], "Did you mean 'soroswap'?"),
    ],
)
def test_a_wrong_flag_exits_2_with_one_message(tmp_path, flags, message):
    result = cli("verify", *DEMO, "--workdir", tmp_path, *flags)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lake": "absent"}, "absent: No such file or directory"),
        ({"lake": str(FIXTURES)}, "It is not a Galexie batch"),
        ({"served": "absent"}, "absent"),
        ({"network": "mainnet"}, "Use pubnet"),
        ({"genesis": {"sdx": 5}}, "Did you mean 'sdex'"),
        ({"registry": "absent.csv"}, "does not exist"),
        ({"registry": [{"source": "aquarius", "contract_id": "CA6"}]}, "row 1, at contract_id: 'CA6' is not"),
        ({"registry": [{"source": "aquarius", "contract_id": POOL, "role": "pol"}]}, "Did you mean 'pool'"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


TABLE = {"source": "sdex", "table": "trades", "columns": {"base_amount": "base_amount"}}
PAIRS = {"table": "rozo_events", "on": "pair.from_addr = maker"}


def sold(expected="base_amount", **keys):
    return {"columns": {"sold": {"expected": expected, "served": "base_amount", **keys}}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colums": {}}, ": unknown key 'colums'. Did you mean 'columns'"),
        ({"source": None}, ".source: "),
        ({"source": "sdx"}, ".source: there is no source 'sdx'. Did you mean 'sdex'"),
        ({"source": "aquarius"}, ".rows: name a kind of row .* trade"),
        ({"key": ["base_amont"]}, ": the key 'base_amont' is not under columns. Did you mean 'base_amount'"),
        ({"model": "fills"}, ".model: there is no dbt model 'fills'"),
        (sold("base_amont"), ".columns.sold: sdex has no column 'base_amont'. Did you mean 'base_amount'"),
        (
            sold(served="base_amont"),
            ".columns.sold: .* trades has no column 'base_amont'. Did you mean 'base_amount'",
        ),
        (sold("closed_at + 1"), ".columns.sold: add `type: time`"),
        (sold(type="money"), ".columns.sold.type: .*'integer'"),
        (sold("base_amount / 2"), r".columns.sold: .*Write div\(a, b\)"),
        (sold("base_amount +"), ".columns.sold: 'base_amount \\+' is not one SQL expression"),
        (sold("1; drop table trades"), ".columns.sold: .* is not one SQL expression"),
        (sold("(select 1)"), ".columns.sold: .* is not one SQL expression"),
        (sold("sum(base_amount)"), ".columns.sold: .* is not among the expressions"),
        (sold("random()"), ".columns.sold: .* is not among the expressions"),
        (sold("base_amount * 1e7"), ".columns.sold: write 1e7 out in digits"),
        (sold("cast(base_amount as float)"), ".columns.sold: a cast .* is not exact"),
        (sold("base_amount + 'one'"), ".columns.sold: 'one' is not a whole number"),
        (sold("base_amount.part"), ".columns.sold: base_amount is not a contract's value"),
        (sold("(" * 200 + "1" + ")" * 200), ".columns.sold: "),
        (sold(served="base_amount +", optional=True), ".columns.sold: .* is not one SQL expression"),
        (sold(served="'unclosed"), ".columns.sold: .* is not one SQL expression"),
        ({"write_filter": "amount > 0"}, ".write_filter: sdex has no column 'amount'"),
        ({"write_filter": "is_pool = 'maybe'"}, ".write_filter: 'maybe' is neither true nor false"),
        ({"write_filter": "maker in ('a', -- first 'b')"}, ".write_filter: it holds a comment"),
        ({"write_filter": "maker in ('a' 'b')"}, ".write_filter: a comma is missing after 'a'"),
        ({"write_filter": f"maker in ('{ALICE[:-1]}7')"}, ".write_filter: .* fails its checksum"),
        ({"write_filter": f"base_asset = 'USD:{ALICE}'"}, ".write_filter: .* is not an asset"),
        ({"write_filter": f"tx_hash <> '{'AB' * 32}'"}, ".write_filter: .* is not a hash"),
        ({"write_filter": "operation_source = 'alice'"}, ".write_filter: 'alice' is not an address"),
        ({"filter": "sorce = 'sdex'"}, ".filter: .* Did you mean 'source'"),
        ({"filter": 'source = "sdex"'}, ".filter: the served table trades has no column 'sdex'"),
        ({"filter": "source ~ 'sdex'"}, ".filter: .* is not among the expressions"),
        ({"ledger": "leger"}, ".ledger: .* Did you mean 'ledger'"),
        ({"operation_id": "op_indx"}, ".operation_id: .* Did you mean 'op_index'"),
        ({"closed_at": "ledger > 1"}, ".closed_at: .* is no time"),
        ({"place": {"op_index": "op_index / 1024"}}, ".place.op_index: .*Write div"),
        (
            {"joins": {"pair": PAIRS | {"on": "pair.from_adr = maker"}}},
            ".joins.pair.on: .* Did you mean 'from_addr'",
        ),
        (
            {"joins": {"pair": PAIRS | {"on": "par.from_addr = maker"}}},
            ".joins.pair.on: .* Did you mean 'pair'",
        ),
        ({"joins": {"pair": {"table": "rozo_events"}}}, ".joins.pair.on: this key is required"),
    ],
)
def test_a_layout_mistake_gives_its_table_its_key_and_the_likely_fix(change, message):
    with pytest.raises(UserError, match=f"at tables.fills{message}"):
        plan(layout={"tables": {"fills": TABLE | change}})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sources": {"rozo": {"contracts": ["C" + "A" * 55]}}}, "fails its checksum"),
        ({"source_columns": {"trades": "source / 2"}}, "source_columns.*Write div"),
        (
            {"cursor": {"table": "trades", "ledger": "leger", "written_at": "ts"}},
            "at cursor.ledger.*Did you mean 'ledger'",
        ),
        (
            {"registries": {"trades": {"source": "source", "contract_id": "makr"}}},
            "at registries.trades.contract_id",
        ),
        (
            {
                "feeds": {
                    "fx": {"table": "trades", "observed_at": "ts", "written_at": "ts +", "max_age_minutes": 1}
                }
            },
            "at feeds.fx.written_at: .* is not one SQL expression",
        ),
    ],
)
def test_a_mistake_outside_the_tables_gives_its_key(change, message):
    with pytest.raises(UserError, match=message):
        plan(layout={"tables": {"fills": TABLE}} | change)


def test_65_a_repeated_key_is_a_mistake(tmp_path):
    (tmp_path / "my.yml").write_text("tables:\n  fills: {source: sdex}\n  fills: {source: rozo}\n")
    with pytest.raises(UserError, match="line 3 repeats the key 'fills'"):
        plan(layout=str(tmp_path / "my.yml"))


def test_a_layout_that_is_not_yaml_gives_its_line(tmp_path):
    (tmp_path / "my.yml").write_text("tables:\n  fills: [\n")
    with pytest.raises(UserError, match=r"(?s)not valid YAML.*line 3"):
        plan(layout=str(tmp_path / "my.yml"))


def test_an_extending_layout_changes_and_removes_keys_of_its_parent():
    changes = {"table": "fills", "columns": {"selling_offer_id": None}}
    layout = {"extends": "hubble", "tables": {"history_trades": changes}}

    targets = compiled_plan(layout=layout, served="absent", sources=["sdex"])["targets"]
    target = next(target for target in targets if target["entry"] == "history_trades")

    compared = [column["name"] for column in target["columns"]]
    assert (target["table"], "selling_amount" in compared, "selling_offer_id" in compared) == (
        "fills",
        True,
        False,
    )


def test_a_registry_is_read_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "pools.csv").write_text(f"Source;Contract_ID;is_excluded\r\naquarius; {POOL};TRUE\r\n;;\r\n")

    listed = plan(registry=str(tmp_path / "pools.csv"))["selects"]["listed_contracts"]

    assert duckdb.sql(f"select source, contract_id, is_excluded from ({listed})").fetchall() == [
        ("aquarius", POOL, True)
    ]
