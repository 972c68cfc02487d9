"""Every case on both formats of lake, and those of some builds on the other kinds of deployment."""

import re

import pytest

from faults import kinds
from faults.builds import rehearse
from faults.cases import BUILDS
from faults.expectations import EVERY_SOURCE, check, differences
from faults.kinds import DUCKDB, DUCKDB_ON_EXPORT, KINDS, LAKELESS, SERVER_KINDS, USES_EVERY_KIND
from faults.verdicts import on

PROVENANCE = {"run_id", "computed_at", "projection_evidenced_at", "lake", "served", "evidence", "tip_source"}
# A server that runs the models gets each claim. One that holds served rows gets each column type.
USUAL_BUILDS = {
    LAKELESS.name: ["served", "released", "unsure"],
    kinds.DUCKDB_WITH_POSTGRES.name: ["served"],
    kinds.DUCKDB_WITH_CLICKHOUSE.name: ["served"],
    kinds.CLICKHOUSE.name: ["released"],
    kinds.CLICKHOUSE_WITH_POSTGRES.name: [],
    kinds.POSTGRES.name: ["released"],
}
PAIRS = [
    (kind, build)
    for kind in KINDS
    for build in BUILDS
    if USES_EVERY_KIND or build.name in USUAL_BUILDS.get(kind.name, [build.name])
]


@pytest.mark.parametrize(
    ("kind", "build", "case"),
    [
        on(kind, build, case, name=case.name)
        for kind, build in PAIRS
        for case in build.cases_on(kind.lake_format)
    ],
)
def test_case(verdicts, kind, build, case):
    for verdict, run, expectations in verdicts.of(kind, build):
        check(verdict, run, case.source, expectations[case])


@pytest.mark.parametrize(
    ("kind", "build"), [on(kind, build) for kind, build in PAIRS if build.bystanders(kind.lake_format)]
)
def test_other_sources_are_untouched(verdicts, kind, build):
    for verdict, run, _ in verdicts.of(kind, build):
        for source in build.bystanders(kind.lake_format):
            check(verdict, run, source, run.untouched(source))


def assert_same_rows(verdicts, kind, reference, build, left_out=(), seen_as=dict):
    for (verdict, *_), (wanted, *_) in zip(
        verdicts.of(kind, build), verdicts.of(reference, build), strict=True
    ):
        for table, ignored in (("sources", {*PROVENANCE, *left_out}), ("findings", {"run_id"})):
            rows, wanted_rows = ([*map(seen_as, getattr(side, table))] for side in (verdict, wanted))
            assert differences(rows, wanted_rows, ignored) == []


@pytest.mark.parametrize(
    ("kind", "build"), [on(kind, build) for kind, build in PAIRS if kind in SERVER_KINDS]
)
def test_a_server_gives_the_same_rows_as_duckdb_on_files(verdicts, kind, build):
    reference = DUCKDB if kind.lake_format == DUCKDB.lake_format else DUCKDB_ON_EXPORT
    assert_same_rows(verdicts, kind, reference, build)


def whole_transaction(row):
    """Our lake holds a transaction's results as one value, and cannot name an unreadable operation."""
    if "ClaimAtom has no arm" not in row["detail"]:
        return row
    detail = re.sub(
        r"^.*result cannot be read. |(?<=undecodable. ).*result cannot be read. ", "", row["detail"]
    )
    return row | {"detail": detail, "op_index": None}


@pytest.mark.parametrize(
    ("kind", "build"),
    [
        *(on(DUCKDB_ON_EXPORT, build) for build in BUILDS if build.name not in ("lake", "released")),
        *(
            on(LAKELESS, build)
            for build in BUILDS
            if build.name not in ("lake", "decoding", "empty", "released", "reruns")
            and (LAKELESS, build) in PAIRS
        ),
    ],
)
def test_every_format_of_lake_gives_the_same_rows(verdicts, kind, build):
    """Builds are left out whose findings name a lake's tables, or rest on what only one format holds."""
    assert_same_rows(verdicts, kind, DUCKDB, build, {"ungated_event_count"}, whole_transaction)


def test_every_source_has_a_damaged_case():
    damaged = {
        case.source
        for build in BUILDS
        for _, expectations in rehearse(build, DUCKDB.lake_format)
        for case, expected in expectations.items()
        if expected.findings
    }
    assert damaged == EVERY_SOURCE
