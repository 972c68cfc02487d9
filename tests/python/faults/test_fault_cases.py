"""Every case, on every kind of deployment."""

import pytest

from faults.builds import rehearse
from faults.cases import BUILDS
from faults.expectations import EVERY_SOURCE, check
from faults.kinds import DUCKDB, DUCKDB_ON_EXPORT, KINDS
from faults.verdicts import on

PROVENANCE = {"run_id", "computed_at", "projection_evidenced_at", "lake", "served", "evidence", "tip_source"}


@pytest.mark.parametrize(
    ("kind", "build", "case"),
    [on(kind, build, case, name=case.name) for kind in KINDS for build in BUILDS for case in build.cases],
)
def test_case(verdicts, kind, build, case):
    for verdict, run, expectations in verdicts.of(kind, build):
        check(verdict, run, case.source, expectations[case])


@pytest.mark.parametrize(
    ("kind", "build"), [on(kind, build) for kind in KINDS for build in BUILDS if build.bystanders]
)
def test_other_sources_are_untouched(verdicts, kind, build):
    for verdict, run, _ in verdicts.of(kind, build):
        for source in build.bystanders:
            check(verdict, run, source, run.untouched(source))


def comparable(rows, left_out):
    return sorted(({name: row[name] for name in sorted(row.keys() - left_out)} for row in rows), key=repr)


@pytest.mark.parametrize(
    ("kind", "build"),
    [on(kind, build) for kind in KINDS for build in BUILDS if kind not in (DUCKDB, DUCKDB_ON_EXPORT)],
)
def test_a_server_gives_the_same_rows_as_duckdb_on_files(verdicts, kind, build):
    reference = DUCKDB if kind.lake_format == DUCKDB.lake_format else DUCKDB_ON_EXPORT
    for (verdict, *_), (wanted, *_) in zip(
        verdicts.of(kind, build), verdicts.of(reference, build), strict=True
    ):
        assert comparable(verdict.sources, PROVENANCE) == comparable(wanted.sources, PROVENANCE)
        assert comparable(verdict.findings, {"run_id"}) == comparable(wanted.findings, {"run_id"})


def whole_transaction(row):
    """Our lake holds a transaction's results as one value, and cannot name an unreadable operation."""
    if "ClaimAtom has no arm" not in row["detail"]:
        return row
    detail = row["detail"].replace("The transaction's result cannot be read. ", "")
    return row | {"detail": detail, "op_index": None}


@pytest.mark.parametrize(
    ("kind", "build"), [on(DUCKDB_ON_EXPORT, build) for build in BUILDS if build.name != "lake"]
)
def test_both_lake_formats_give_the_same_rows(verdicts, kind, build):
    """Faults inside the lake are left out: they name its tables, and only ours has hashes to recompute."""
    for (verdict, *_), (wanted, *_) in zip(verdicts.of(kind, build), verdicts.of(DUCKDB, build), strict=True):
        for table, left_out in (("sources", {*PROVENANCE, "ungated_event_count"}), ("findings", {"run_id"})):
            rows, wanted_rows = (map(whole_transaction, getattr(side, table)) for side in (verdict, wanted))
            assert comparable(rows, left_out) == comparable(wanted_rows, left_out)


def test_every_source_has_a_damaged_case():
    damaged = {
        case.source
        for build in BUILDS
        for _, expectations in rehearse(build, DUCKDB.lake_format)
        for case, expected in expectations.items()
        if expected.findings
    }
    assert damaged == EVERY_SOURCE
