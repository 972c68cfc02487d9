"""With no cursor and no --to, the newest ledgers are left to settle, and no more than those."""

import time

import pytest

from faults.running import busy_chain, judge
from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.damage import drop, drop_log_row, drop_served_ledgers, lose_ledgers
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake, write_served, write_stellarindex_lake

LENGTH = 24


def live_indexer():
    """Its last ledger has just closed. It keeps no ingest log."""
    indexer = deploy(
        busy_chain(LENGTH, FIRST + int(time.time() - Chain(FIRST).next_close_time) // 5 - LENGTH)
    )
    del indexer.served["ledger_ingest_log"]
    return indexer


def copied_indexer():
    """Its last ledger closed long ago."""
    return deploy(busy_chain(LENGTH, 60_000_000))


def ahead(indexer):
    lose_ledgers(indexer, indexer.last - 2, indexer.last)


def behind(indexer):
    drop_served_ledgers(indexer, indexer.last - 2, indexer.last)
    for ledger in range(indexer.last - 2, indexer.last + 1) if "ledger_ingest_log" in indexer.served else ():
        drop_log_row(indexer, ledger)


def judged(indexer, folder, write_lake=write_stellarindex_lake):
    places = {
        "lake": write_lake(indexer, folder / "lake"),
        "served": write_served(indexer, folder / "served"),
    }
    outcome = judge(folder / "work", source="sdex", from_=indexer.first, **places)
    findings = [(row["kind"], row["first_ledger"], row["last_ledger"]) for row in outcome.findings]
    return outcome.status, outcome.sources["sdex"], findings


@pytest.mark.parametrize("drift", [ahead, behind])
@pytest.mark.parametrize(("make", "settled"), [(live_indexer, (LENGTH - 1) // 2), (copied_indexer, 3)])
def test_77_a_healthy_indexer_is_a_few_ledgers_from_its_lake(tmp_path, make, settled, drift):
    """A live one is given half of a short window. A copy shows how far it was."""
    drift(indexer := make())
    status, row, findings = judged(indexer, tmp_path)
    assert (status, findings) == (0, [])
    assert (row["watermark_ledger"], row["settle_count"]) == (indexer.last - settled, settled)


def test_26_a_live_indexer_still_fails_on_rows_of_an_old_chain_and_on_what_has_settled(tmp_path):
    indexer = live_indexer()
    indexer.served["trades"].rows.append(old := indexer.rows("sdex")[0].copy())
    old["ledger"] = indexer.last + 500
    drop(indexer, indexer.rows("sdex", ledger=indexer.last)[0])
    status, row, findings = judged(indexer, tmp_path)
    assert findings == [
        ("missing_row", indexer.last, indexer.last),
        ("missing_ledger", indexer.last + 1, indexer.last + 400),
    ]
    assert (status, row["settle_count"], row["coverage_pct"] < 0.1) == (1, 100, True)


def test_02_a_lake_that_has_lost_the_tail_that_it_loaded_is_not_taken_for_one_that_lags(tmp_path):
    ahead(indexer := copied_indexer())
    status, row, findings = judged(indexer, tmp_path, write_own_lake)
    assert (status, row["settle_count"]) == (1, 0)
    assert findings == [("missing_ledger", indexer.last - 2, indexer.last)]
