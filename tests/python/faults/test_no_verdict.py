"""Runs that must give no verdict, name the cause, and leave earlier results as they were."""

from dataclasses import replace

import pytest

from faults.builds import Build, rehearse
from faults.cases import BUILDS
from faults.cases.lake_ends import RESET
from faults.kinds import FILE_KINDS, KINDS, LAKELESS, USES_EVERY_KIND
from faults.verdicts import on
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import open_store, verify


def a_served_table_is_absent(run):
    del run.deployment.served["trades"]
    return "trades"


def a_served_column_is_absent(run):
    del run.deployment.served["trades"].columns["quote_amount"]
    return "quote_amount"


def a_source_name_is_unknown(run):
    run.settings["sources"] = ["sdexx"]
    return "sdexx"


def from_is_above_to(run):
    run.settings.update(from_ledger=run.tip, to_ledger=run.tip - 1)
    return f"--from {run.tip} is above"


def the_lake_is_from_another_network(run):
    run.settings["network"] = "pubnet"
    return "testnet"


CASES = [
    (43, a_served_table_is_absent),
    (43, a_served_column_is_absent),
    (43, a_source_name_is_unknown),
    (43, from_is_above_to),
    (45, the_lake_is_from_another_network),
]


@pytest.mark.parametrize(
    ("kind", "build", "spoil"),
    [
        on(kind, RESET, spoil, name=f"{number}-{spoil.__name__}")
        for kind in (KINDS if USES_EVERY_KIND else FILE_KINDS)
        for number, spoil in CASES
    ],
)
def test_no_verdict(verdicts, kind, build, spoil):
    ((earlier, run, _),) = verdicts.of(kind, build)
    spoiled = replace(run, deployment=run.deployment.copy(), settings=dict(run.settings))
    cause = spoil(spoiled)
    folder = verdicts.folders[kind.name, build.name]
    settings = spoiled.settings | kind.install(spoiled.deployment, folder, verdicts.fixture)

    with pytest.raises(UserError, match=cause):
        verify(settings, folder / "work")

    store = open_store(settings["lake"], folder / "work")
    for table, rows in (
        ("completeness_snapshots", earlier.sources),
        ("completeness_findings", earlier.findings),
    ):
        kept = store.query(f"select run_id from {store.schema}.{table}")
        assert [row["run_id"] for row in kept] == [row["run_id"] for row in rows] != []


@pytest.mark.parametrize(
    "case",
    [case for build in BUILDS for case in build.cases if case.stops_ledger_files],
    ids=lambda case: case.name,
)
def test_meta_of_a_newer_protocol_names_its_file_and_the_upgrade(verdicts, case):
    """No part of such a ledger can be found, so none of it can be put down to one source."""
    ((run, expectations),) = rehearse(Build(case.name, [case.source], cases=[case]), "parquet")
    ledger = expectations[case].watermark + 1
    with pytest.raises(UserError, match=rf"--{ledger}.xdr.zst.*stellar-sdk"):
        verdicts.verify(LAKELESS, run, verdicts.new_folder(LAKELESS, "newer"))
