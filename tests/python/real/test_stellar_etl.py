import json
from collections import Counter

import pytest

from real.tables import FIRST, LAST, RUN, link_files, statuses, text_of
from stellar_completeness.runs.runner import verify

pytestmark = pytest.mark.xdist_group("real_stellar_etl")
# It takes the admin for the receiver of a mint, and drops mints that have no admin.
ADMIN_MINT = ("token_transfers_raw", "changed_row", 63_092_996, "to")
DROPPED_MINTS = {
    ("history_operations", "changed_row", 60_659_332, "asset_balance_changes"): 9,
    ("history_effects", "missing_row", 60_659_332, None): 13,
}


@pytest.fixture(scope="module")
def check(realdata, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("hubble")
    scope = {"lake": realdata / RUN, "layout": "hubble", "from_ledger": FIRST, "to_ledger": LAST}
    return lambda served, **changes: verify(scope | {"served": served} | changes, workdir)


def places(verdict):
    rows = (row for row in verdict.findings if row["kind"] != "missing_ledger")
    return Counter((row["target"], row["kind"], row["first_ledger"], row["column_name"]) for row in rows)


def test_its_only_findings_in_all_28_ledgers_are_its_known_faults(realdata, check):
    verdict = check(realdata / "indexers/stellar-etl", lake=realdata / "ledger-meta/pubnet", from_ledger=None)

    assert places(verdict) == {ADMIN_MINT: 1, **DROPPED_MINTS}
    counts = {
        row["source"]: (row["served_row_count"], row["served_left_out_count"]) for row in verdict.sources
    }
    assert counts["token_transfers"] == (10_890, 0)
    assert sum(counts["contract_events"]) == 16_766


def test_a_lost_fee_and_a_changed_event_are_named_under_its_own_file_names(realdata, check, tmp_path):
    served = link_files(realdata / "indexers/stellar-etl", tmp_path / "served")
    wanted = {ADMIN_MINT: 1}
    for table, name, column in (
        ("token_transfers_raw", "token_transfer", "amount_raw"),
        ("history_contract_events", "contract_events", "data"),
    ):
        link = served / f"{table}.jsonl.gz"
        rows = [row for row in map(json.loads, text_of(link).splitlines()) if row["ledger_sequence"] >= FIRST]
        fee, changed = rows.pop(0), next(row for row in reversed(rows) if row["operation_id"])
        changed[column] = "1"
        assert fee["operation_id"] is None
        link.unlink()
        (served / f"{FIRST}-{LAST}-{name}.txt").write_text("\n".join(map(json.dumps, rows)))
        wanted[table, "missing_row", FIRST, None] = 1
        wanted[table, "changed_row", changed["ledger_sequence"], column] = 1

    verdict = check(served)

    assert places(verdict) == wanted
    failing = {name for name, status in statuses(verdict).items() if status != "complete"}
    assert (failing, len(statuses(verdict))) == ({"token_transfers", "contract_events"}, 7)


def test_its_parquet_trades_are_complete(realdata, check):
    """They hold 0 and '' in place of null."""
    verdict = check(realdata / "indexers/stellar-etl-parquet", sources=["sdex"])

    assert (statuses(verdict), verdict.findings) == ({"sdex": "complete"}, [])
    assert "no table history_effects, history_operations, which was not compared" in verdict.text
