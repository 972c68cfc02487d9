"""An auditor repeats a recorded run on a copy of the data."""

import json

import pytest

from faults.kinds import DUCKDB
from fixtures.damage import drop, overwrite
from fixtures.deployment import deploy, register
from fixtures.scenarios import play_round
from fixtures.values import TOKEN_A, TOKEN_B, contract, u32
from operating.indexer import FIRST, HEALTHY_TIP, MARKED, SOURCES, TIP, healthy_chain
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")


@pytest.fixture
def record(indexer, tmp_path):
    assert cli("record", "--out", tmp_path / "run.json", "--workdir", indexer.work).exit_code == 0
    return tmp_path / "run.json"


def rerun(record, deployment, folder):
    places = DUCKDB.install(deployment, folder, None)
    return cli("rerun", record, "--lake", places["lake"], "--served", places["served"], "--workdir", folder)


def test_an_earlier_run_is_reproduced_after_the_chain_has_grown(indexer, tmp_path):
    cli("record", "--run", 1, "--out", tmp_path / "first.json", "--workdir", indexer.work)
    chain = healthy_chain()
    play_round(chain, SOURCES)
    result = rerun(tmp_path / "first.json", deploy(chain), tmp_path)
    assert (
        result.stdout
        == f"Reproduced: the same data, 4 verdict(s) and 0 finding(s), to ledger {HEALTHY_TIP}.\n"
    )
    assert result.exit_code == 0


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
    assert lines[1].startswith(f"gate, soroswap {pair}: recorded absent")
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
        (lambda document: document | {"format_version": 2}, "has record format 2"),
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
    result = cli("record", "--run", 9, "--out", tmp_path / "run.json", "--workdir", indexer.work)
    assert (result.exit_code, "There is no run 9" in result.stderr) == (2, True)
