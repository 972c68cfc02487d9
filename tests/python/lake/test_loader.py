import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow.parquet as pq
import pytest
import zstandard
from click.testing import CliRunner

from fixtures.chain import PUBNET, TESTNET, Chain, write_ledgers
from fixtures.operations import Payment
from oracles.sdk_lake import as_rows, lake_rows, read_lake
from stellar_completeness.cli import main
from stellar_completeness.errors import UserError
from stellar_completeness.lake import content, extract, inputs, loader, parts
from stellar_completeness.lake.holdings import held_ranges
from stellar_completeness.lake.inputs import RawObject, local_objects
from stellar_completeness.lake.loader import load
from stellar_completeness.lake.manifest import Manifest, read_manifest
from stellar_completeness.lake.tables import SCHEMAS

FIRST, LAST = 99_995, 100_004


def chain_of(count=10, amount=1, **settings):
    chain = Chain(**{"first": FIRST, **settings})
    for _ in range(count):
        chain.close(Payment(amount))
    return chain.ledgers


LEDGERS, FORK = chain_of(), chain_of(amount=2, name="fork")


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


def objects(ledgers):
    return [RawObject(f"ledger {ledger.sequence}", ledger.meta.to_xdr_bytes) for ledger in ledgers]


def stored(lake):
    return as_rows(read_lake(lake))


def rows_of(ledgers):
    return lake_rows([ledger.meta for ledger in ledgers], PUBNET)


def snapshot(lake):
    files = (path for path in lake.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def run(*arguments):
    return CliRunner().invoke(main, ["load", *map(str, arguments)])


def test_files_are_named_for_their_ledgers_and_split_at_multiples_of_1000(lake):
    load(objects([*chain_of(3, first=999), *LEDGERS]), lake, PUBNET)
    assert sorted(str(path.relative_to(lake / "ledgers")) for path in lake.glob("ledgers/*/*")) == [
        "ledger_range=0/0000000000-0000000000.parquet",
        "ledger_range=0/0000000999-0000000999.parquet",
        "ledger_range=0/0000001000-0000001001.parquet",
        "ledger_range=0/0000099995-0000099999.parquet",
        "ledger_range=100000/0000100000-0000100004.parquet",
    ]
    assert held_ranges(lake) == [(999, 1001), (FIRST, LAST)]
    assert json.loads((lake / "lake.json").read_text()) == {
        "format_version": 2,
        "network_passphrase": PUBNET,
        "loaded_from": 999,
        "loaded_to": LAST,
    }


def test_duckdb_reads_every_table_even_if_it_has_no_rows(lake):
    load(objects(LEDGERS), lake, PUBNET)
    counts = [len(duckdb.read_parquet(f"{lake}/{name}/*/*.parquet").fetchall()) for name in SCHEMAS]
    assert counts == [10, 10, 10, 10, 0]


def test_small_tasks_and_row_groups_store_the_same_rows(lake, monkeypatch):
    monkeypatch.setattr(loader, "_TASK_BYTES", 1)
    monkeypatch.setattr(parts, "_ROW_GROUP_BYTES", 1)
    load(objects(LEDGERS), lake, PUBNET)
    assert stored(lake) == rows_of(LEDGERS)
    assert pq.ParquetFile(max(lake.glob("transactions/*/*"))).num_row_groups == 5


def test_objects_that_suddenly_grow_are_handed_on_in_order(lake, monkeypatch):
    monkeypatch.setattr(extract, "FULL_BYTES", 4000)
    chain = Chain(first=1000)
    chain.idle(60)
    for _ in range(12):
        chain.close(*[Payment()] * 12)
    load(objects(chain.ledgers), lake, PUBNET)
    assert stored(lake) == rows_of(chain.ledgers)


def test_loading_twice_changes_nothing(lake):
    load(objects(LEDGERS), lake, PUBNET)
    before = snapshot(lake)
    report = load(objects(LEDGERS), lake, PUBNET)
    assert (report.written, report.already_held) == (0, 10)
    assert snapshot(lake) == before


def test_overlapping_repeated_and_unordered_inputs_store_each_ledger_once(lake):
    load(objects(LEDGERS[2:4]), lake, PUBNET)
    report = load(objects([*LEDGERS[6:], LEDGERS[9], *LEDGERS[:8], *LEDGERS[::-1]]), lake, PUBNET)
    assert report.written == 8
    assert stored(lake) == rows_of(LEDGERS)


def test_the_range_asked_for_is_recorded_even_where_the_inputs_fall_short(lake):
    load(objects(LEDGERS), lake, PUBNET, first=FIRST + 2, last=LAST + 50)
    assert stored(lake) == rows_of(LEDGERS[2:])
    assert read_manifest(lake) == Manifest(PUBNET, FIRST + 2, LAST + 50)
    load(objects(LEDGERS), lake, PUBNET, last=FIRST)
    assert read_manifest(lake) == Manifest(PUBNET, FIRST, LAST + 50)


@pytest.mark.parametrize(
    ("first", "last", "message"), [(5, 9, "no ledger in that range"), (9, 5, "is above")]
)
def test_a_range_that_selects_nothing_is_refused_and_makes_no_lake(lake, first, last, message):
    with pytest.raises(UserError, match=message):
        load(objects(LEDGERS), lake, PUBNET, first, last)
    assert not (lake / "lake.json").exists()


def test_a_ledger_with_another_hash_is_kept_beside_the_first_and_reported(lake, tmp_path):
    load(objects(LEDGERS[:1]), lake, PUBNET)
    result = run(write_ledgers(FORK[:1], tmp_path / "fork"), "--lake", lake)
    assert "another hash" in result.stderr
    assert sorted(stored(lake)["ledgers"]) == sorted(rows_of([LEDGERS[0], FORK[0]])["ledgers"])


def test_replace_rewrites_the_ledgers_given_and_keeps_their_neighbours(lake):
    load(objects(LEDGERS), lake, PUBNET)
    load(objects(FORK[2:3]), lake, PUBNET)
    load(objects(FORK[2:7]), lake, PUBNET, replace=True)
    load(objects(LEDGERS[3:4]), lake, PUBNET, replace=True)
    assert stored(lake) == rows_of([*LEDGERS[:2], FORK[2], LEDGERS[3], *FORK[4:7], *LEDGERS[7:]])


def test_a_damaged_lake_file_is_named_and_replace_mends_it(lake):
    load(objects(LEDGERS), lake, PUBNET)
    max(lake.glob("ledgers/*/*")).write_bytes(b"torn")
    with pytest.raises(
        UserError, match=r"0000100004.parquet is damaged.*100000 to 100004 again with --replace"
    ):
        load(objects(LEDGERS), lake, PUBNET)
    load(objects(LEDGERS[5:]), lake, PUBNET, replace=True)
    assert stored(lake) == rows_of(LEDGERS)


def merge_files(lake, table):
    """As a user might, under the name of the first."""
    first, *others = sorted(lake.glob(f"{table}/*/*[!0-]*"))
    pq.write_table(read_lake(lake)[table], first)
    for path in others:
        path.unlink()


def in_order(tables):
    return {name: sorted(rows, key=lambda row: row[0]) for name, rows in tables.items()}


@pytest.mark.parametrize("table", ["ledgers", "transactions"])
def test_merged_and_renamed_files_lose_no_row_and_are_not_loaded_again(lake, table):
    load(objects(LEDGERS[:3] + LEDGERS[4:8]), lake, PUBNET)
    merge_files(lake, table)
    min(lake.glob("fee_events/*/*[!0-]*")).rename(lake / "fee_events/ledger_range=0/mine.parquet")
    assert held_ranges(lake) == [(FIRST, FIRST + 2), (FIRST + 4, FIRST + 7)]
    assert load(objects(LEDGERS), lake, PUBNET).written == 3
    assert in_order(stored(lake)) == rows_of(LEDGERS)
    load(objects(FORK[1:2] + FORK[6:7]), lake, PUBNET, replace=True)
    assert in_order(stored(lake)) == rows_of([LEDGERS[0], FORK[1], *LEDGERS[2:6], FORK[6], *LEDGERS[7:]])


def test_rows_whose_ledgers_file_is_gone_are_neither_deleted_nor_overwritten(lake):
    load(objects(LEDGERS), lake, PUBNET)
    max(lake.glob("ledgers/*/*")).unlink()
    before = snapshot(lake)
    load(objects(FORK[5:]), lake, PUBNET)
    assert before.items() <= snapshot(lake).items()


def test_replace_leaves_a_damaged_file_that_holds_other_ledgers_too(lake):
    load(objects(LEDGERS), lake, PUBNET)
    max(lake.glob("transactions/*/*")).write_bytes(b"torn")
    before = snapshot(lake)
    with pytest.raises(UserError, match="100000 to 100004 again with --replace"):
        load(objects(LEDGERS[6:]), lake, PUBNET, replace=True)
    assert snapshot(lake) == before


def test_replace_says_what_it_replaced_and_never_thins_a_full_ledger(lake, tmp_path):
    load(objects(LEDGERS[:2]), lake, PUBNET, soroban_only=True)
    load(objects(FORK[2:3]), lake, PUBNET)
    folder, before = write_ledgers(LEDGERS[:4], tmp_path / "in"), snapshot(lake)
    refused = run(folder, "--lake", lake, "--replace", "--only", "soroban", "--from", FIRST + 2)
    assert (refused.exit_code, f"holds ledger {FIRST + 2} in full" in refused.stderr) == (2, True)
    assert snapshot(lake) == before
    output = run(folder, "--lake", lake, "--replace").stdout
    assert output == f"Loaded 4 ledgers into {lake}. They replace 3 that it held, 1 with another hash.\n"
    assert stored(lake) == rows_of(LEDGERS[:4])


@pytest.mark.parametrize("compress", [bytes, zstandard.compress])
def test_a_stream_is_loaded_in_buffers_and_kept_up_to_its_fault(lake, tmp_path, monkeypatch, compress):
    monkeypatch.setattr(inputs, "_READ_WHOLE", 0)
    monkeypatch.setattr(extract, "FULL_BYTES", 1)
    monkeypatch.setattr(content, "_BUFFER_BYTES", 2000)
    monkeypatch.setattr(content, "MAX_OBJECT_BYTES", 1999)
    metas = [ledger.meta.to_xdr_bytes() for ledger in LEDGERS]
    stream = b"".join((2**31 + len(meta)).to_bytes(4) + meta for meta in metas)
    (tmp_path / "meta").write_bytes(compress(stream[:-4]))
    assert "meta: The XDR ends in the middle" in run(tmp_path / "meta", "--lake", lake).stderr
    assert held_ranges(lake)[0][1] >= LAST - 2
    (tmp_path / "meta").write_bytes(compress(stream))
    assert run(tmp_path / "meta", "--lake", lake).exit_code == 0
    assert stored(lake) == rows_of(LEDGERS)


def test_a_bad_file_is_named_and_the_ledgers_before_it_are_kept(lake, tmp_path):
    folder = write_ledgers(LEDGERS, tmp_path / "in")
    bad = next(folder.glob("*--100002.*"))
    bad.write_bytes(bad.read_bytes()[:-20])
    result = run(folder, "--lake", lake)
    assert result.exit_code == 2
    assert bad.name in result.stderr
    assert stored(lake) == rows_of(LEDGERS[:7])


def test_no_ledger_of_a_file_that_turns_out_bad_is_kept(lake):
    text = "\n".join([LEDGERS[1].meta.to_xdr(), "AAAA"])
    with pytest.raises(UserError, match="lines: The XDR ends"):
        load([*objects(LEDGERS[:1]), RawObject("lines", text.encode)], lake, PUBNET)
    assert stored(lake) == rows_of(LEDGERS[:1])


def test_the_wrong_network_leaves_the_folder_free_for_the_right_one(lake):
    chain = Chain(passphrase=TESTNET)
    chain.idle(2)
    chain.close(Payment())
    with pytest.raises(UserError, match="Use --network testnet"):
        load(objects(chain.ledgers), lake, PUBNET)
    assert load(objects(chain.ledgers), lake, TESTNET).written == 3
    with pytest.raises(UserError, match="is a lake of testnet, not pubnet"):
        load(objects(LEDGERS), lake, PUBNET)


def test_a_galexie_config_of_another_network_is_refused(tmp_path):
    (tmp_path / ".config.json").write_text(json.dumps({"networkPassphrase": TESTNET}))
    with pytest.raises(UserError, match="network 'testnet', not 'pubnet'"):
        list(local_objects([tmp_path], PUBNET))


def test_folders_are_read_oldest_first_without_hidden_files_or_ledgers_out_of_range(tmp_path):
    write_ledgers(LEDGERS[:5], tmp_path / "FFFFFFFF--0-99999")
    write_ledgers(LEDGERS[5:], tmp_path / "FFFE795F--100000-199999")
    (tmp_path / ".config.json").write_text(json.dumps({"networkPassphrase": PUBNET}))
    names = [name.rpartition("--")[2] for name, _ in local_objects([tmp_path], PUBNET, 99_998, 100_001)]
    assert names == [f"{sequence}.xdr.zst" for sequence in range(99_998, 100_002)]


def test_a_folder_of_someone_elses_tables_is_left_alone(lake):
    theirs = lake / "transactions/ledger_range=0/0000000001-0000000002.parquet"
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(b"theirs")
    with pytest.raises(UserError, match="has table folders but no lake"):
        load(objects(LEDGERS), lake, PUBNET)
    assert theirs.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "is not a lake"),
        ("[", "is damaged"),
        ('{"format_version": 1}', "is damaged"),
        ('{"format_version": 3}', "has format version 3, and this release reads up to version 2"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "lake.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_manifest(tmp_path)


def test_the_format_can_be_read_without_numba():
    modules = ", ".join(f"stellar_completeness.lake.{name}" for name in ("tables", "manifest", "store"))
    code = f"import sys, {modules}; print('numba' in sys.modules, 'stellar_sdk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False False\n"


def test_loads_at_the_same_time_store_each_ledger_once(lake):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda start: load(objects(LEDGERS[start:]), lake, PUBNET), (4, 0, 2)))
    assert sum(report.written for report in reports) == 10
    assert stored(lake) == rows_of(LEDGERS)


# Forks a load for each rename in turn, which is killed just before it makes that rename.
KILLED_LOADS = """
import itertools, os, signal, sys
from pathlib import Path
from stellar_completeness.lake.inputs import local_objects
from stellar_completeness.lake.loader import load

folder, passphrase = Path(sys.argv[1]), sys.argv[2]
load(local_objects([folder / "in"], passphrase), folder / "warm", passphrase)
for fatal in itertools.count():
    if os.fork() == 0:
        renames = itertools.count()
        def hook(event, _):
            if event == "os.rename" and next(renames) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(hook)
        load(local_objects([folder / "in"], passphrase), folder / f"lake-{fatal}", passphrase)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    print(status, flush=True)
    if status != -signal.SIGKILL:
        break
"""


def test_a_load_killed_at_any_rename_resumes_to_the_same_lake(tmp_path):
    write_ledgers(LEDGERS, tmp_path / "in")
    output = subprocess.check_output([sys.executable, "-c", KILLED_LOADS, tmp_path, PUBNET], timeout=300)
    *killed, finished = map(int, output.split())
    assert (set(killed), finished) == ({-signal.SIGKILL}, 0)
    held = set()
    for lake in tmp_path.glob("lake-*"):
        # Another split of the same ledgers, so that leftovers are not simply overwritten.
        reports = [
            load(objects(ledgers), lake, PUBNET) for ledgers in (LEDGERS[:3], LEDGERS[3:8], LEDGERS[8:])
        ]
        held.add(sum(report.already_held for report in reports))
        assert stored(lake) == rows_of(LEDGERS)
    assert held == {0, 5, 10}


def test_the_command_reports_what_it_loaded_and_what_is_missing(lake, tmp_path):
    folder = write_ledgers(LEDGERS[:3] + LEDGERS[4:], tmp_path / "in")
    result = run(folder, "--lake", lake, "--only", "soroban", "--to", LAST + 1)
    assert result.exit_code == 0
    assert "Loaded 9 ledgers" in result.stdout
    assert f"lacks 2 of the ledgers from {FIRST} to {LAST + 1}" in result.stderr
    assert stored(lake)["contract_events"] == []


def test_the_command_refuses_an_empty_folder(lake, tmp_path):
    (tmp_path / "in").mkdir()
    result = run(tmp_path / "in", "--lake", lake)
    assert (result.exit_code, "no ledger" in result.stderr) == (2, True)
