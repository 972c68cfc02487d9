"""An auditor repeats a recorded run on a copy of the data."""

import json
import os
import shutil
from pathlib import Path

import pytest

from faults.kinds import DUCKDB
from fixtures.chain import write_ledgers
from fixtures.damage import drop, overwrite
from fixtures.deployment import deploy, register
from fixtures.folders import write_served
from fixtures.scenarios import play_round
from fixtures.values import TOKEN_A, TOKEN_B, contract, u32
from operating.indexer import FIRST, HEALTHY_TIP, MARKED, SOURCES, TIP, healthy_chain, settings
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")


@pytest.fixture
def record(indexer, tmp_path):
    assert cli("record", "--out", tmp_path / "run.json", "--workdir", indexer.work).exit_code == 0
    return tmp_path / "run.json"


def rerun(record, deployment, folder):
    places = DUCKDB.install(deployment, folder, None)
    return cli("rerun", record, "--lake", places["lake"], "--served", places["served"], "--workdir", folder)


def test_an_earlier_run_is_reproduced_on_a_longer_copy_in_other_forms(indexer, tmp_path):
    """It read our lake and CSV files. The copy is ledger files and Parquet."""
    cli("record", "--run", 1, "--out", tmp_path / "first.json", "--workdir", indexer.work)
    chain = healthy_chain()
    play_round(chain, SOURCES)
    lake = write_ledgers(chain.ledgers, tmp_path / "ledgers")
    served = write_served(deploy(chain), tmp_path / "served", "parquet")
    result = cli("rerun", tmp_path / "first.json", "--lake", lake, "--served", served, "--workdir", tmp_path)
    reproduced = f"Reproduced: the same data, 4 verdict(s) and 0 finding(s), to ledger {HEALTHY_TIP}.\n"
    assert (result.exit_code, result.stdout) == (0, reproduced)


def test_a_run_that_reused_spans_cut_by_other_runs_is_reproduced(indexer, tmp_path):
    """Its ledgers were read by a run that ended within a range, and by one that started within it."""
    given = settings(**indexer.places, feeds=False)
    verify(given | {"to_ledger": FIRST + 26}, tmp_path / "work")
    verify(given | {"from_ledger": FIRST + 33}, tmp_path / "work")
    verify(given, tmp_path / "work")
    assert Results(Location(tmp_path / "work")).reuse["spans"]["reused"] >= 3
    cli("record", "--out", tmp_path / "run.json", "--workdir", tmp_path / "work")
    result = rerun(tmp_path / "run.json", indexer.deployment, tmp_path)
    reproduced = f"Reproduced: the same data, 4 verdict(s) and 12 finding(s), to ledger {TIP}.\n"
    assert (result.exit_code, result.stdout) == (0, reproduced)


def test_a_record_can_be_read(record):
    lines = record.read_text().splitlines()
    assert max(map(len, lines)) < 200
    assert '    "from_ledger": 64000000,' in lines


def test_each_changed_input_is_named_with_its_range(indexer, record, tmp_path):
    deployment, pair = indexer.deployment.copy(), contract("another pair")
    drop(deployment, deployment.rows("sdex", ledger=FIRST + 35)[0])
    overwrite(deployment, "contract_events", MARKED, "data_xdr", u32(1).to_xdr_bytes())
    register(deployment, "soroswap", pair, (TOKEN_A, TOKEN_B))
    document = json.loads(record.read_text())
    document["versions"]["stellar-sdk"] = "0.1"
    record.write_text(json.dumps(document))

    result = rerun(record, deployment, tmp_path)
    lines = result.stdout.splitlines()
    assert (result.exit_code, lines[-1]) == (1, "Not reproduced.")
    assert lines[0].startswith("version of stellar-sdk: recorded 0.1, now ")
    assert lines[1].startswith(f"contracts, soroswap {pair}: recorded absent")
    assert [line for line in lines if line.startswith("served")] == [
        f"served, trades of sdex: changed in ledgers {FIRST + 20}..{FIRST + 39}"
    ]
    assert f"lake, contract events: changed in ledgers {FIRST + 40}..{TIP}" in lines
    assert all(line.endswith(f"{FIRST + 40}..{TIP}") for line in lines if line.startswith("lake"))
    assert any(line.startswith(f"findings, sdex: changed in ledgers {FIRST + 20}..") for line in lines)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document, "Give --served too"),
        (lambda document: [], "is not a run record"),
        (lambda document: document | {"format_version": 3}, "has record format 3"),
        (lambda document: document | {"tip_ledger": "soon"}, "at tip_ledger"),
        (lambda document: document | {"settings": {"registry": "pools.csv"}}, "at settings.registry"),
        (lambda document: document | {"settings": {"hubble": "totals.csv"}}, "at settings.hubble"),
    ],
)
def test_a_record_that_cannot_be_repeated_is_refused(indexer, record, tmp_path, edit, message):
    record.write_text(json.dumps(edit(json.loads(record.read_text()))))
    result = cli("rerun", record, "--lake", indexer.places["lake"], "--workdir", tmp_path)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_run_that_never_was(indexer, tmp_path):
    for work in (indexer.work, tmp_path / "absent"):
        result = cli("record", "--run", 9, "--out", tmp_path / "run.json", "--workdir", work)
        assert (result.exit_code, "There is no run 9" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kept", [0, 0.001, 0.5])
@pytest.mark.parametrize(("name", "flags"), [("duckdb", ["--run", 1]), ("duckdb.verdict.parquet", [])])
def test_a_cut_store_gives_no_record_and_says_why(indexer, tmp_path, name, flags, kept):
    path = shutil.copy(indexer.work / f"verdicts.{name}", tmp_path)
    os.truncate(path, int(Path(path).stat().st_size * kept))
    result = cli("record", *flags, "--out", tmp_path / "run.json", "--workdir", tmp_path)
    assert (result.exit_code, (tmp_path / "run.json").exists()) == (2, False)
    (message,) = result.stderr.splitlines()
    assert message.startswith(f"Error: The results in {tmp_path} cannot be read: ")
