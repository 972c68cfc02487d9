import json

import pytest

from real.tables import FIRST, LAST, RUN, copy_to_postgres, edited, horizon_types, link_files, statuses
from stellar_completeness.runs.runner import verify

pytestmark = pytest.mark.xdist_group("real_horizon")
SOURCES = ("ledgers", "transactions", "operations", "payments", "sdex")


@pytest.fixture(scope="module")
def check(realdata, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("horizon")
    scope = {"lake": realdata / RUN, "layout": "horizon", "from_ledger": FIRST, "to_ledger": LAST}
    return lambda served, **changes: verify(scope | {"served": served} | changes, workdir)


def assert_complete(verdict):
    assert (statuses(verdict), verdict.findings) == (dict.fromkeys(SOURCES, "complete"), [])
    assert {row["evidence"] for row in verdict.sources if row["is_selected"]} == {"hashed"}


def test_its_csv_is_complete(realdata, check):
    assert_complete(check(realdata / "indexers/horizon"))


@pytest.mark.postgres
def test_its_postgres_tables_are_complete(realdata, check, postgres):
    folder = realdata / "indexers/horizon"

    assert_complete(check(copy_to_postgres(postgres, "real_horizon", folder, horizon_types(realdata))))


def test_a_row_lost_added_or_changed_in_any_table_is_named(realdata, check, tmp_path):
    served, wanted = link_files(realdata / "indexers/horizon", tmp_path / "served"), set()

    def damage(table, id_column, change, column, is_chosen=lambda row: True):
        with edited(served, table) as rows:
            chosen = [row for row in rows if FIRST <= int(row[id_column]) >> 32 <= LAST and is_chosen(row)]
            lost, repeated, changed = chosen[0], chosen[len(chosen) // 2], chosen[-1]
            rows.remove(lost)
            rows.append(repeated)
            changed.update(change(changed))
        kinds = {"missing_row": lost, "surplus_row": repeated, "changed_row": changed}
        for kind, row in kinds.items():
            wanted.add((table, kind, int(row[id_column]) >> 32, column if row is changed else None))

    def one_more(column):
        return lambda row: {column: int(row[column]) + 1}

    def other_amount(row):
        return {"details": json.dumps(json.loads(row["details"]) | {"amount": "12345.6789012"})}

    damage("history_ledgers", "id", one_more("fee_pool"), "fee_pool")
    damage("history_transactions", "id", one_more("fee_charged"), "fee_charged")
    damage("history_operations", "id", other_amount, "amount", is_offer)
    damage("history_effects", "history_operation_id", other_amount, "amount", lambda row: row["type"] == "2")
    is_sold = lambda row: (row["base_is_seller"], row["trade_type"]) == ("t", "1")  # noqa: E731
    damage("history_trades", "history_operation_id", one_more("base_amount"), "sold_amount", is_sold)

    findings = check(served).findings

    assert {
        (row["target"], row["kind"], row["first_ledger"], row["column_name"]) for row in findings
    } == wanted
    assert all(row["row_key"] for row in findings)


def is_offer(row):
    """One that was withdrawn, so that no effect is joined to it."""
    return row["type"] == "3" and json.loads(row["details"])["amount"] == "0.0000000"


def test_no_row_of_the_single_ledgers_of_protocols_2_to_24_differs(realdata, check):
    verdict = check(realdata / "indexers/horizon", lake=realdata / "ledger-meta/pubnet", from_ledger=None)

    assert {row["kind"] for row in verdict.findings} == {"missing_ledger"}
    counts = {row["source"]: row["served_row_count"] for row in verdict.sources}
    assert (counts["ledgers"], counts["transactions"]) == (28, 5500)
