import base64
import gzip
import json
import subprocess
import sys
from random import Random

import pytest
import zstandard
from stellar_sdk import scval

from fixtures.chain import PUBNET, Chain
from fixtures.folders import write_files
from fixtures.operations import Atom, Call, Event, Payment, Trade, Write
from fixtures.transactions import Tx
from fixtures.values import TOKEN_A
from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED, corrupt, parsed, word
from oracles.sdk_lake import Unpaired, lake_rows
from stellar_completeness.errors import UserError
from stellar_completeness.lake.extract import Extractor, Reader
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.tables import SCHEMAS


def metas_from(first, count, **settings):
    chain = Chain(first=first, **settings)
    return [chain.close(Payment()).meta.to_xdr_bytes() for _ in range(count)]


def batch(first, last, metas):
    return word(first) + word(last) + word(len(metas)) + b"".join(metas)


def marked(metas):
    return b"".join(word(2**31 + len(meta)) + meta for meta in metas)


def lines(metas, ending=b"\n"):
    return b"".join(base64.b64encode(meta) + ending for meta in metas)


def rpc_result(metas):
    return {"ledgers": [{"metadataXdr": base64.b64encode(meta).decode()} for meta in metas]}


def two_frames(content):
    return zstandard.compress(content[:50]) + zstandard.compress(content[50:])


EXTRACTOR = Extractor(PUBNET)


def rows_in(content):
    reader = Reader(RawObject("input", lambda: content))
    try:
        while reader.read(EXTRACTOR):
            pass
    finally:
        tables, heap = EXTRACTOR.take()
    batches = {name: heap.batch(tables[name], schema) for name, schema in SCHEMAS.items()}
    return {name: [tuple(row.values()) for row in batch.to_pylist()] for name, batch in batches.items()}


def sequences_in(content):
    return [row[0] for row in rows_in(content)["ledgers"]]


METAS = metas_from(7, 2)
FORMATS = {
    "batch": batch(7, 8, METAS),
    "batches back to back": batch(7, 7, METAS[:1]) + batch(8, 8, METAS[1:]),
    "back to back": b"".join(METAS),
    "record marks": marked(METAS),
    "tagged meta V0": b"".join(word(0) + meta for meta in metas_from(7, 2, meta_version=2)),
    "base64 lines": lines(METAS),
    "base64 with blank lines": b"\n" + lines(METAS, b"\r\n\r\n"),
    "getLedgers result": json.dumps(rpc_result(METAS), indent=1).encode(),
    "getLedgers response": json.dumps({"jsonrpc": "2.0", "result": rpc_result(METAS)}).encode(),
}


@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstandard.compress, two_frames])
@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_is_recognised_under_each_compression(kind, compress):
    assert sequences_in(compress(FORMATS[kind])) == [7, 8]


@pytest.mark.parametrize("meta_version", [2, 3, 4])
@pytest.mark.parametrize("first", [1, 2, 3])
def test_the_earliest_batches_are_not_mistaken_for_bare_meta(first, meta_version):
    [meta] = metas_from(first, 1, meta_version=meta_version)
    assert sequences_in(meta) == sequences_in(batch(first, first, [meta])) == [first]


def test_an_input_larger_than_the_buffer_is_read_whole():
    assert sequences_in(zstandard.compress(lines(METAS, b"\n" * 5 * 2**20))) == [7, 8]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "It is not a Galexie batch"),
        (b"<html>Not found</html>", "It is not a Galexie batch"),
        (METAS[0][:-8], "ends in the middle"),
        (METAS[0] + METAS[1][:-8], "ends in the middle"),
        (marked(METAS)[:-8], "ends in the middle"),
        (marked([METAS[0][:-8], METAS[1]]), "ends in the middle"),
        (marked([METAS[0] + METAS[1]]), "bytes left over"),
        (word(9) + METAS[0][4:], "LedgerCloseMeta has no arm 9.*upgrade stellar-sdk"),
        (batch(7, 8, METAS)[:-8], "ends in the middle"),
        (batch(7, 8, METAS) + word(0), "ends in the middle"),
        (batch(7, 8, METAS[::-1]), "holds ledger 8 in the place of ledger 7"),
        (batch(7, 9, METAS), "batch of ledgers 7 to 9, but holds 2"),
        (word(7) + word(8) + word(2) + METAS[0], "ends in the middle"),
        (gzip.compress(METAS[0])[:-9], "does not decompress"),
        (zstandard.compress(METAS[0])[:4] + b"\xff" * 20, "does not decompress"),
        (two_frames(b"\n" * 50 + lines(METAS))[:-3], "does not decompress"),
        (lines(METAS[:1]) + b"AAAA!", "Entry 2 is not base64"),
        (b"\n" + lines([METAS[0], METAS[1][:-4]]), "The XDR ends"),
        (b'{"ledgers": [', "not valid JSON"),
        (b'{"a":' * 100_000, "not valid JSON"),
        (b'{"error": {"code": -32600}}', "not a getLedgers result"),
        (b'{"ledgers": [{"metadataXdr": 5}]}', "not a getLedgers result"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_content_is_refused_with_its_cause(content, message):
    with pytest.raises(UserError, match=message):
        rows_in(content)


@pytest.mark.parametrize("has_checksum", [False, True])
def test_a_zstd_frame_cut_anywhere_is_refused_even_after_a_whole_line(has_checksum):
    writer = zstandard.ZstdCompressor(write_checksum=has_checksum).compressobj()
    blocks = [
        writer.compress(lines([meta])) + writer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) for meta in METAS
    ]
    content = b"".join(blocks) + writer.flush()
    assert sequences_in(content) == [7, 8]
    for size in range(4, len(content)):
        with pytest.raises(UserError, match="does not decompress"):
            rows_in(content[:size])


def test_fuzzed_inputs_are_refused_or_stored_as_the_sdk_reads_them():
    random, key = Random(FUZZ_SEED), scval.to_string("key")
    call = Call(TOKEN_A, "run", events=[Event(TOKEN_A, [key])], writes=[Write(TOKEN_A, key, key)])
    seeds = [
        Chain(first=7, meta_version=version, diagnostics=False).close(tx).meta.to_xdr_bytes()
        for version, tx in [(2, Trade([Atom(1, 0)])), (3, call), (4, call), (4, Tx(Payment(), fee_bump=True))]
    ]
    stored = 0
    for _ in range(FUZZ_INPUTS // 4):
        meta = corrupt(random, random.choice(seeds))
        is_batch = random.random() < 0.3
        content = batch(7, 7, [meta]) if is_batch else random.choice([meta, lines([meta])])
        try:
            found = rows_in(random.choice([bytes, zstandard.compress])(content))
        except UserError:
            found = None
        assert found == expected_rows(meta, is_batch), meta.hex()
        stored += found is not None
    assert stored > FUZZ_INPUTS // 40


def expected_rows(meta, is_batch):
    if (value := parsed("LedgerCloseMeta", meta)) is None:
        return None
    try:
        rows = lake_rows([value], PUBNET)
    except Unpaired:
        return None
    sequence = rows["ledgers"][0][0]
    return rows if sequence == 7 or (sequence and not is_batch) else None


def test_fuzzed_wrappers_are_refused_or_give_only_whole_ledgers():
    random = Random(FUZZ_SEED)
    checked = zstandard.ZstdCompressor(write_checksum=True).compress
    seeds = [
        compress(content)
        for kind, content in FORMATS.items()
        if "V0" not in kind
        for compress in (gzip.compress, checked)
    ]
    whole, refused = rows_in(FORMATS["batch"]), 0
    for _ in range(FUZZ_INPUTS // 4):
        try:
            assert rows_in(corrupt(random, random.choice(seeds))) == whole
        except UserError:
            refused += 1
    assert refused > FUZZ_INPUTS // 8


CAPPED_LOAD = """
import resource, sys, time
from pathlib import Path
from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import local_objects
from stellar_completeness.lake.loader import load

folder, passphrase = Path(sys.argv[1]), sys.argv[2]
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sorted(folder.glob("*.input")):
    started = time.process_time()
    try:
        load(local_objects([path], passphrase), folder / "lake", passphrase)
    except UserError as error:
        print(time.process_time() - started, error)
"""


def test_inputs_beyond_the_limits_are_refused_quickly_under_a_memory_cap(tmp_path):
    [meta], marker = metas_from(7, 1), scval.to_symbol("transfer").to_xdr_bytes()
    before, _, after = meta.partition(word(4) + marker)
    zeros = bytes(2**24)
    endless = before + word(4) + word(13) + word(2**32 - 4)
    (tmp_path / "1.input").write_bytes(zstandard.compress(endless) + zstandard.compress(zeros) * 4096)
    (tmp_path / "2.input").write_bytes(gzip.compress(endless) + gzip.compress(zeros) * 1024)
    with (tmp_path / "3.input").open("wb") as sparse:
        sparse.write(endless)
        sparse.truncate(2**36)
    (tmp_path / "4.input").write_bytes(
        before + word(4) + (word(16) + word(1) + word(1)) * 10**6 + marker + after
    )
    (tmp_path / "5.input").write_bytes(before + word(4 + 5 * 10**6) + word(1) * 5 * 10**6 + marker + after)
    (tmp_path / "6.input").write_bytes(before + word(2**32 - 1) + marker + after)
    (tmp_path / "7.input").write_bytes(word(7) + word(2**32 - 1) + word(2**32 - 7) + meta)
    (tmp_path / "8.input").write_bytes(
        zstandard.compress(b'{"ledgers": [') + zstandard.compress(b"{}," * 2**22) * 5
    )

    command = [sys.executable, "-c", CAPPED_LOAD, tmp_path, PUBNET]
    refusals = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    causes = ["over 256 MiB"] * 3 + [
        "more than 512 levels",
        "over 4,194,304 parts",
        "ends in the middle",
        "ends in the middle",
        "over 1,000,000 values",
    ]
    for number, (refusal, cause) in enumerate(zip(refusals, causes, strict=True), 1):
        assert f"{number}.input" in refusal
        assert cause in refusal
        assert float(refusal.split()[0]) < 15


BOMBS_AT_ONCE = """
import resource, sys
from pathlib import Path
import pyarrow
pyarrow.set_cpu_count(8)
from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import local_objects
from stellar_completeness.lake.loader import load
from stellar_completeness.staging.stores import open_ledgers

folder, passphrase = Path(sys.argv[1]), sys.argv[2]
for read in (
    lambda: load(local_objects([folder / "in"], passphrase), folder / "lake", passphrase),
    lambda: open_ledgers(str(folder / "in"), passphrase).pieces(),
):
    try:
        read()
    except UserError as error:
        print(error)
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory from /proc")
def test_the_size_limit_holds_in_total_across_threads(tmp_path):
    bomb = zstandard.compress(b"AAAA" * 2**22) * 32
    write_files({f"{number}.zst": bomb for number in range(8)}, tmp_path / "in")
    output = subprocess.check_output([sys.executable, "-c", BOMBS_AT_ONCE, tmp_path, PUBNET], text=True)
    *refusals, peak_kilobytes = output.splitlines()
    assert ["0.zst: It holds a ledger, line" in refusal for refusal in refusals] == [True, True]
    assert int(peak_kilobytes) < 1.5 * 2**20
