"""`publish`, into a table shaped like StellarIndex's."""

import re

import pytest

from operating.first_release import unpack
from operating.indexer import DROPPED, FIRST, HEALTHY_TIP, SOURCES, TIP
from usage.running import cli

pytestmark = [pytest.mark.postgres, pytest.mark.xdist_group("operating")]

TABLE = """
    drop schema if exists published cascade;
    create schema published;
    create table published.completeness_snapshots (
        source text primary key, genesis_ledger bigint not null, tip_ledger bigint not null,
        watermark_ledger bigint not null, coverage_pct double precision not null, complete boolean not null,
        lake_complete boolean not null, substrate_ok boolean not null, recognition_ok boolean not null,
        projection_ok boolean not null, first_problem_ledger bigint not null,
        projection_verified_from bigint not null, projection_reconciled_from bigint not null,
        projection_evidenced_at timestamptz, absent_by_design boolean not null,
        absent_declared_but_present boolean not null, detail text not null, computed_at timestamptz not null
    )
"""


@pytest.fixture
def stored(postgres):
    postgres.execute(TABLE)
    return lambda statement: postgres.execute("set search_path = published", statement)


@pytest.fixture
def publish(postgres, stored):
    url = postgres.url(schema="published")
    return lambda work: cli("publish", url, "--allow-partial-history", "--workdir", work)


def test_verdicts_are_upserted_and_an_older_one_never_replaces_a_newer(indexer, stored, publish):
    sdex = "select complete, watermark_ledger, tip_ledger from completeness_snapshots where source = 'sdex'"
    assert publish(indexer.healthy_work).exit_code == 0
    assert stored(sdex) == [(True, HEALTHY_TIP, HEALTHY_TIP)]

    stored("update completeness_snapshots set tip_ledger = 99999999, absent_by_design = true")
    assert "sdex" in publish(indexer.healthy_work).stdout.partition("Kept as stored")[2]
    assert publish(indexer.work).exit_code == 0
    assert stored(sdex) == [(False, DROPPED[0] - 1, TIP)]
    details = dict(stored("select source, detail from completeness_snapshots where not absent_by_design"))
    assert sorted(details) == sorted([*SOURCES, "recognition"])
    backlog = r"\d+ unrecognized shape\(s\) on \d+ unowned contract\(s\) \(earliest ledger \d+\)"
    assert re.match(backlog, details["recognition"])

    stored("update completeness_snapshots set tip_ledger = 1")
    assert publish(indexer.healthy_work).exit_code == 1
    assert stored("select count(*) from completeness_snapshots where complete") == [(0,)]


def test_the_detail_says_what_was_left_out_and_what_is_still_open(narrowed, omitting, stored, publish):
    sdex = "delete from completeness_snapshots where source = 'sdex' returning detail"
    assert publish(narrowed).exit_code == 0
    assert stored(sdex)[0][0].endswith("7 earlier finding(s) are still open.")
    publish(omitting)
    assert f"Not compared: the rows of ledgers {FIRST}..{FIRST + 4}; 1 served row(s)" in stored(sdex)[0][0]


def test_a_verdict_of_the_first_release(tmp_path, stored, publish):
    assert publish(unpack(tmp_path) / "work").exit_code == 0
    incomplete = "select source, watermark_ledger from completeness_snapshots where not complete order by 1"
    assert stored(incomplete) == [("rozo", FIRST + 1), ("sdex", FIRST + 11)]


def test_a_table_from_before_the_later_migrations(indexer, stored, publish):
    stored("alter table completeness_snapshots drop absent_by_design, drop projection_evidenced_at")
    assert publish(indexer.work).exit_code == 0
    stored("alter table completeness_snapshots drop lake_complete")
    result = publish(indexer.work)
    assert (result.exit_code, "lacks lake_complete" in result.stderr) == (2, True)


def test_a_refused_row_leaves_none_written(indexer, stored, publish):
    stored("alter table completeness_snapshots add check (source <> 'soroswap')")
    assert publish(indexer.work).exit_code == 2
    assert stored("select count(*) from completeness_snapshots") == [(0,)]


def test_partial_history_is_published_only_on_request(indexer, postgres, stored):
    result = cli("publish", postgres.url(schema="published"), "--workdir", indexer.work)
    assert (result.exit_code, "--allow-partial-history" in result.stderr) == (2, True)
    assert stored("select count(*) from completeness_snapshots") == [(0,)]
