"""Known defects open the gate for a time, and never change a verdict."""

import json
from datetime import timedelta

import pytest

from operating.indexer import (
    CHANGED,
    DROPPED,
    FIRST,
    LOST,
    MARKED,
    REPEATED,
    SOURCES,
    TIP,
    accept,
    ago,
    by_source,
    settings,
)
from operating.serving import client_of, headline_of
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import verify
from stellar_completeness.settings.accepted import read_acceptances
from usage.running import cli, write_csv

pytestmark = pytest.mark.xdist_group("operating")

TODAY = ago(days=0).date()
EVERYTHING = [
    *(accept(source, "missing_ledger", *LOST, 3) for source in SOURCES),
    accept("sdex", "missing_row", DROPPED[0], DROPPED[-1], 4, "trades"),
    accept("sdex", "changed_row", CHANGED, CHANGED, 1, "trades"),
    accept("sdex", "surplus_row", REPEATED, REPEATED, 1, "trades"),
    accept("rozo", "changed_row", FIRST, TIP, 1, "rozo_events"),
    accept("soroswap", "unrecognized_shape", MARKED, MARKED, 1, expires=str(TODAY + timedelta(days=1))),
]
VERDICT = ("status", "complete", "lake_complete", "watermark_ledger", "coverage_pct", "finding_count")


def test_with_every_finding_accepted_the_run_passes_and_no_verdict_changes(indexer, tmp_path):
    write_csv(tmp_path / "accepted.csv", EVERYTHING)
    result = cli(
        *("verify", *(f"--{name}={place}" for name, place in indexer.places.items()), "--from", FIRST),
        *(f"--source={source}" for source in SOURCES),
        *("--accepted-findings", tmp_path / "accepted.csv", "--fail-on", "new"),
        *("--workdir", tmp_path, "--json"),
    )
    assert result.exit_code == 0
    printed = json.loads(result.stdout)
    assert {finding["accepted_reason"] for finding in printed["findings"]} == {"Known."}
    for row, unexcused in zip(printed["sources"], indexer.damaged.sources, strict=True):
        assert [row[name] for name in VERDICT] == [unexcused[name] for name in VERDICT]
    accepted = "All 4 sources are incomplete, with every finding accepted"
    assert headline_of(client_of(tmp_path)) == ("unsure", accepted)


def test_by_default_an_accepted_finding_still_fails(indexer):
    comet = by_source(indexer.damaged)["comet"]
    assert (comet["finding_count"], comet["accepted_finding_count"], comet["is_passing"]) == (1, 1, False)


def test_an_entry_covers_only_its_own_range_count_table_and_time(indexer, tmp_path):
    yesterday = str(TODAY - timedelta(days=1))
    entries = [
        accept("comet", "missing_ledger", *LOST, 3),
        accept("rozo", "missing_ledger", *LOST, 2),
        accept("rozo", "changed_row", FIRST, TIP, 1, "trades"),
        accept("soroswap", "missing_ledger", LOST[0], LOST[1] - 1, 3),
        accept("soroswap", "unrecognized_shape", MARKED, MARKED, 1, expires=yesterday),
        accept("sdex", "missing_row", DROPPED[0], DROPPED[2], 2, "trades"),
        accept("sdex", "missing_row", DROPPED[3], REPEATED, 9, "trades"),
    ]
    given = settings(**indexer.places, accepted_findings=entries, fail_on="new")
    verdict = verify(given, indexer.copy_of_work(tmp_path))

    covered = {(row["source"], row["first_ledger"]) for row in verdict.findings if row["accepted_reason"]}
    assert covered == {("comet", LOST[0]), ("sdex", DROPPED[3])}
    assert [source for source in SOURCES if by_source(verdict)[source]["is_passing"]] == ["comet"]
    assert f"expired on {yesterday}" in verdict.text
    assert not any(row["has_moved_back"] for row in verdict.sources)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "sdx"}, "Did you mean 'sdex'"),
        ({"table": None}, "name the table"),
        ({"first_ledger": TIP}, "is above last_ledger"),
        ({"last_ledger": None}, "last_ledger"),
        ({"expires": "never"}, "expires"),
        ({"count": 0}, "count"),
        ({"reason": ""}, "reason"),
    ],
)
def test_an_open_ended_or_mistaken_entry_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        read_acceptances([accept("sdex", "missing_row", FIRST, FIRST, 1, "trades") | change], SOURCES)


def test_an_entry_holds_through_its_last_day():
    days = [TODAY - timedelta(days=1), ago(days=0).date()]
    entries = [accept("sdex", "missing_ledger", FIRST, FIRST, 1, expires=str(day)) for day in days]
    assert [entry["is_expired"] for entry in read_acceptances(entries, SOURCES)] == [True, False]
