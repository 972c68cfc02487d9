"""A Postgres with no lake: `ledger_ingest_log` is the chain, and `soroban_events` holds the events."""

import pytest

from engines.sites import snapshot
from faults.expectations import (
    EVERY_SOURCE,
    OPERATION_READERS,
    about,
    change,
    check,
    complete,
    incomplete,
)
from faults.stage import Stage
from fixtures.damage import drop, drop_log_row
from servers.tables import put_in_postgres
from stellar_completeness.runs.runner import verify

pytestmark = [pytest.mark.postgres, pytest.mark.xdist_group("ingest_log")]

NEED_OPERATIONS = sorted(OPERATION_READERS)
TOKENS = ["sep41_supply", "sep41_transfers"]


def raw_events(stage, ledger):
    return [row for row in stage.deployment.served["soroban_events"].rows if row["ledger"] == ledger]


def a_log_row_is_absent(stage, source):
    ledger = stage.play(source)
    drop_log_row(stage.deployment, ledger)
    stage.declare("missing_ledger", ledger)
    return incomplete(ledger - 1)


def a_link_is_broken(stage, source):
    ledger = stage.play(source)
    stage.deployment.served["ledger_ingest_log"].rows[-1]["prev_ledger_hash"] = bytes(32)
    stage.declare("broken_link", ledger)
    return incomplete(ledger - 1)


def an_event_is_lost_with_its_rows(stage, source):
    ledger = stage.play(source)
    stage.deployment.served["soroban_events"].rows.remove(raw_events(stage, ledger)[-1])
    drop(stage.deployment, *stage.rows(source, ledger=ledger))
    stage.declare("census_mismatch", ledger)
    return incomplete(ledger - 1)


def an_older_row_has_lost_its_fifth_topic(stage, source):
    ledger = stage.play(source)
    next(row for row in raw_events(stage, ledger) if row["topic_count"] == 5)["topics_xdr"] = []
    stage.declare("census_mismatch", ledger)
    return incomplete(ledger - 1)


def older_rows_have_their_topics_in_columns(stage, source):
    for row in raw_events(stage, stage.play(source)):
        row["topics_xdr"] = []
    return complete(evidence="counted")


def a_served_row_is_lost(stage, source):
    ledger = stage.play(source)
    row = stage.rows(source, ledger=ledger)[0]
    drop(stage.deployment, row)
    return incomplete(ledger - 1, about("missing_row", row))


def a_served_amount_is_wrong(stage, source):
    ledger, row = stage.play(source), stage.rows(source)[0]
    return incomplete(ledger - 1, change(row, "amount", row["amount"] + 1))


# Faults of the lake come first, below the genesis of the later sources.
CASES = {
    "cctp": a_log_row_is_absent,
    "comet": a_link_is_broken,
    "upshift": an_event_is_lost_with_its_rows,
    "contract_events": an_older_row_has_lost_its_fifth_topic,
    "soroswap": older_rows_have_their_topics_in_columns,
    "blend": a_served_row_is_lost,
    "rozo": a_served_amount_is_wrong,
}


@pytest.fixture(scope="module")
def outcome(postgres, tmp_path_factory):
    stage, expectations = Stage("ingest_log", EVERY_SOURCE, {}), {}
    for source, case in CASES.items():
        stage.begin(source)
        expectations[source] = case(stage, source)
    stage.begin(*stage.sources)
    stage.play(*stage.sources, length=4)
    put_in_postgres(postgres, "lake", "log_only", stage.deployment.served)
    url = postgres.url("lake", "verifier", schema="log_only", work_schema="log_only_work")
    verdict = verify(stage.settings | {"lake": url, "served": url}, tmp_path_factory.mktemp("log_only"))
    return verdict, stage.freeze(), expectations


@pytest.mark.parametrize("source", CASES, ids=[case.__name__ for case in CASES.values()])
def test_case(outcome, source):
    verdict, run, expectations = outcome
    check(verdict, run, source, expectations[source])


def test_the_other_sources_of_events_are_complete(outcome):
    verdict, run, _ = outcome
    for source in EVERY_SOURCE - {*CASES, *NEED_OPERATIONS, *TOKENS}:
        check(verdict, run, source, complete())


@pytest.mark.parametrize(
    ("sources", "reason"), [(NEED_OPERATIONS, "does not hold operations"), (TOKENS, "classic")]
)
def test_sources_that_need_more_are_unverified(outcome, sources, reason):
    for source in sources:
        row = snapshot(outcome[0], source)
        assert (row["status"], reason in row["detail"]) == ("unverified", True), row["detail"]
