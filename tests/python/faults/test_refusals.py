"""What is absent, unknown or broken is named, loses nothing and shows no secret."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from faults.running import busy_chain, command, judge
from faults.stage import FIRST
from fixtures.archive import archive_files
from fixtures.chain import Chain, write_ledgers
from fixtures.damage import drop
from fixtures.deployment import deploy
from fixtures.folders import write_files, write_own_lake, write_served
from servers.ledger_sources import Server, serving
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE

SECRET = "hunter2hunter2"
TABLE = "  trades: {source: sdex, columns: {tx_hash: tx_hash}%s}\n"


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    indexer, folder = deploy(busy_chain(2)), tmp_path_factory.mktemp("refusals")
    lake, served = write_own_lake(indexer, folder / "lake"), write_served(indexer, folder / "served")
    return {"lake": lake, "served": served, "from_": FIRST}


def test_43_an_absent_table_fails_the_run_and_stops_only_its_own_source(places, tmp_path):
    indexer = deploy(busy_chain(2))
    drop(indexer, indexer.rows("sdex")[1])
    del indexer.served["rozo_events"]
    served = write_served(indexer, tmp_path / "served")
    outcome = judge(tmp_path / "work", source=["comet", "rozo", "sdex"], **places | {"served": served})

    seen = {
        name: (row["status"], row["is_passing"])
        for name, row in outcome.sources.items()
        if row["is_selected"]
    }
    assert seen == {"comet": ("complete", True), "rozo": ("unverified", False), "sdex": ("incomplete", False)}
    assert "rozo_events" in outcome.sources["rozo"]["detail"]
    assert (outcome.status, outcome.places("sdex")) == (1, [("missing_row", 1, 1)])


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        pytest.param("tables:\n" + TABLE % ", filter: 'true'" + TABLE % "", "trades", id="65-a repeated key"),
        pytest.param("tables:\n" + TABLE % ", sampled: 10", "sampled", id="an unknown key"),
        pytest.param(
            "sources: {sdex: {contracts: all}}\ntables:\n" + TABLE % "",
            "sdex",
            id="an option of another source",
        ),
    ],
)
def test_a_layout_that_no_check_understands_gives_no_verdict(places, tmp_path, layout, cause):
    (tmp_path / "layout.yml").write_text(layout)
    outcome = judge(tmp_path / "work", layout=tmp_path / "layout.yml", **places)
    assert (outcome.status, outcome.sources, cause in outcome.error) == (2, {}, True), outcome.error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            "reads='transactions', makes={'row': {'fee': 'integer'}}",
            "No check knows how to read the source mine",
        ),
        (
            "[event('a', body=address('it'), role='root', announces=Child('it', 'factory')),"
            " event('b', body=address('it'), role='factory', announces=Child('it'))],"
            f" contracts={{'{'CA4HEQTL2WPEUYKYKCDOHCDNIV4QHNJ7EL4J4NQ6VADP7SYHVRYZ7AW2'}': 'root'}}",
            "which announce others in turn",
        ),
    ],
    ids=["what it reads", "factories of factories"],
)
def test_a_kind_of_source_that_no_check_knows_gives_no_verdict(
    places, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.setenv(PLUGINS_VARIABLE, "")
    imports = "from stellar_completeness.decoders import Child, Source, address, event"
    (plugin := tmp_path / "mine.py").write_text(f"{imports}\nMINE = Source('mine', '', {arguments})")
    outcome = judge(tmp_path / "work", lake=places["lake"], source="mine", from_=FIRST, plugin=plugin)
    assert (outcome.status, cause in outcome.error) == (2, True), outcome.error


def test_a_lake_of_a_later_format_gives_no_verdict(places, tmp_path):
    manifest = json.loads((places["lake"] / "lake.json").read_text()) | {"format_version": 99}
    lake = write_files({"lake.json": json.dumps(manifest).encode()}, tmp_path / "lake")
    outcome = judge(tmp_path / "work", **places | {"lake": lake})
    assert (outcome.status, "99" in outcome.error) == (2, True), outcome.error


def rows_in(lake):
    files = lake.glob("*/*/*.parquet")
    return {
        (path.parents[1].name, repr(row)) for path in files for row in pq.ParquetFile(path).read().to_pylist()
    }


def test_84_a_load_after_two_files_were_merged_deletes_no_row(tmp_path):
    chain, lake = busy_chain(5), tmp_path / "lake"
    for name, ledgers in {"a": chain.ledgers[:2], "b": chain.ledgers[2:4]}.items():
        assert command("load", write_ledgers(ledgers, tmp_path / name), "--lake", lake).exit_code == 0
    before, (one, other) = rows_in(lake), sorted(lake.glob(f"ledgers/*={FIRST}/*.parquet"))
    merged = pa.concat_tables(pq.ParquetFile(path).read() for path in (one, other))
    one.unlink(), other.unlink()
    pq.write_table(merged, one.with_name(f"{FIRST:010}-{FIRST + 3:010}.parquet"))

    assert command("load", write_ledgers(chain.ledgers[4:], tmp_path / "c"), "--lake", lake).exit_code == 0
    assert before < rows_in(lake)


def test_84_replacing_whole_ledgers_by_their_soroban_part_is_refused(tmp_path):
    files, lake = write_ledgers(busy_chain(2).ledgers, tmp_path / "files"), tmp_path / "lake"
    assert command("load", files, "--lake", lake).exit_code == 0
    before = rows_in(lake)
    result = command("load", files, "--lake", lake, "--replace", "--only", "soroban")
    assert (result.exit_code, rows_in(lake) == before) == (2, True)
    assert "replace 2 that it held" in command("load", files, "--lake", lake, "--replace").stdout


def files_showing_the_secret(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "served", [f"host=127.0.0.1 port=1 password={SECRET}", f"postgresql:/u:{SECRET}@127.0.0.1:1/db"]
)
def test_85_a_password_in_a_mistyped_place_is_not_repeated(places, tmp_path, served):
    outcome = judge(tmp_path / "work", **places | {"served": served})
    assert (outcome.status, SECRET in outcome.error, files_showing_the_secret(tmp_path)) == (2, False, [])


@pytest.fixture(scope="module")
def anchored(tmp_path_factory):
    """The work folder of a run whose archive has a token in its path, and the outcome."""
    chain, folder = Chain(FIRST), tmp_path_factory.mktemp("anchored")
    chain.idle(64)
    lake = write_own_lake(deploy(chain), folder / "lake", 100)
    with Server(serving(archive_files(chain), f"/{SECRET}/")).running() as server:
        outcome = judge(
            folder / "work", lake=lake, source="sdex", from_=FIRST, archive=f"{server.url}/{SECRET}"
        )
    return folder / "work", outcome


@pytest.mark.xdist_group("anchored")
def test_85_a_token_in_the_path_of_an_archive_is_stored_nowhere(anchored):
    work, outcome = anchored
    for name in ("report", "record"):
        assert command(name, "--workdir", work, "--out", work / name).exit_code == 0
    assert outcome.sources["sdex"]["evidence"] == "anchored"
    assert (SECRET in repr(outcome), files_showing_the_secret(work)) == (False, [])


@pytest.mark.xdist_group("anchored")
def test_86_a_database_that_is_cut_short_exits_2(anchored, tmp_path):
    work, _ = anchored
    files = {path.name: path.read_bytes() for path in work.glob("verdicts.duckdb*")}
    write_files(files | {"verdicts.duckdb": files["verdicts.duckdb"][:20_000]}, tmp_path)
    result = command("record", "--run", 1, "--workdir", tmp_path, "--out", tmp_path / "record")
    assert (result.exit_code, "verdicts.duckdb" in result.stderr) == (2, True), result.stderr


CAPPED = """
import resource
from stellar_completeness.cli import main

resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
main()
"""


def test_86_small_files_that_unpack_to_gigabytes_exit_2_under_a_memory_cap(tmp_path):
    bomb = zstandard.compress(b"AAAA" * 2**22) * 32
    files = write_files({"1.zst": bomb, "2.zst": bomb}, tmp_path / "files")
    program = [sys.executable, "-c", CAPPED, "load", files, "--lake", tmp_path / "lake"]
    result = subprocess.run(program, capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False), result.stderr
    assert "1.zst" in result.stderr
    assert "MiB" in result.stderr
