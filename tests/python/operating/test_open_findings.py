"""A finding stays open, and failing, until a run that covers its ledger clears it."""

import shutil
from datetime import datetime, timedelta

import pytest

from faults.kinds import DUCKDB
from fixtures.deployment import deploy
from operating.indexer import (
    FINDINGS,
    FIRST,
    HEALTHY_TIP,
    LOST,
    SOURCES,
    TIP,
    accept,
    ago,
    healthy_chain,
    query,
    settings,
)
from operating.serving import client_of, headline_of, metrics_of, open_findings
from stellar_completeness.results import open_findings as module
from stellar_completeness.runs.runner import verify

pytestmark = pytest.mark.xdist_group("operating")


def failing(client):
    """The API and the metrics must agree."""
    names = client.get("/v1/coverage").json()["data"]["failing_sources"]
    assert names == [key[1] for key, value in metrics_of(client).items() if key[0] == "failing" and value]
    return names


def test_a_narrower_run_has_its_own_verdict_and_erases_nothing(narrowed):
    client = client_of(narrowed)
    assert open_findings(client) == [(2, *finding) for finding in FINDINGS]
    assert open_findings(client, "source=rozo&claim=projection") == [(2, *FINDINGS[0])]
    assert failing(client) == SOURCES

    data, metrics = client.get("/v1/coverage").json()["data"], metrics_of(client)
    (sdex,) = data["sources"]
    assert (sdex["complete"], sdex["finding_count"], metrics["incomplete", "sdex"]) == (True, 0, 0)
    assert (sdex["is_passing"], sdex["open_finding_count"]) == (False, 7)
    assert [metrics["open_findings", source] for source in SOURCES] == [1, 2, 7, 2]
    unchecked = {row["source"]: row["open_finding_count"] for row in data["unverified_sources"]}
    assert (unchecked["rozo"], unchecked["blend"]) == (2, 0)


def test_a_run_clears_just_the_ledgers_that_it_covers(narrowed, tmp_path):
    work, chain = shutil.copytree(narrowed, tmp_path / "work"), healthy_chain()
    chain.idle(TIP - HEALTHY_TIP)
    repaired, client = settings(**DUCKDB.install(deploy(chain), tmp_path, None)), client_of(work)

    verify(repaired | {"sources": ["sdex"], "from_ledger": LOST[0] + 1, "to_ledger": LOST[0] + 1}, work)
    ends = [(2, "sdex", "missing_ledger", ledger) for ledger in LOST]
    assert open_findings(client, "source=sdex&from_ledger=64000030")[1:] == ends
    view = "select found_in_run, source, kind, first_ledger from completeness.completeness_open_findings"
    assert sorted(open_findings(client)) == sorted(query(work, view))

    verify(repaired, work)
    assert (open_findings(client), failing(client), headline_of(client)[0]) == ([], [], "good")


def test_an_earlier_finding_is_excused_only_as_a_runs_own_would_be(indexer, narrowed, tmp_path, monkeypatch):
    assert "comet" in failing(client_of(narrowed))  # though its one finding is accepted

    expires = ago(days=-1).date()
    given = settings(**indexer.places, sources=["comet"], fail_on="new", feeds=False)
    given["accepted_findings"] = [accept("comet", "missing_ledger", *LOST, 3, expires=str(expires))]
    assert verify(given, tmp_path).passes and verify(given | {"to_ledger": FIRST + 9}, tmp_path).passes
    client = client_of(tmp_path)
    assert (open_findings(client), failing(client)) == ([(1, "comet", "missing_ledger", LOST[0])], [])
    assert headline_of(client) == ("unsure", "1 earlier finding is still open, and accepted")

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=2)

    monkeypatch.setattr(module, "datetime", Later)
    assert (failing(client), headline_of(client)[0]) == (["comet"], "bad")
