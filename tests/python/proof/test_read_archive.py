import gzip
import re

import pyarrow as pa
import pytest
from stellar_sdk import xdr
from werkzeug import Response

from fixtures.archive import archive_files
from fixtures.chain import PUBNET, TESTNET, Chain
from fixtures.folders import write_files
from servers.ledger_sources import Server, serving
from stellar_completeness.errors import UserError
from stellar_completeness.proof.archive import read_archive
from stellar_completeness.settings.host_limits import READABLE_VARIABLE

FIRST = 6400


@pytest.fixture(scope="module")
def chain():
    chain = Chain(first=FIRST)
    chain.idle(64 * 32)
    return chain


@pytest.fixture
def files(chain):
    return archive_files(chain)


@pytest.fixture
def archive(files):
    with Server(serving(files)).running() as server:
        yield server


def read(location, lake, passphrase=PUBNET):
    columns = [pa.array([cell]) for cell in (str(location), passphrase, list(lake), list(lake.values()))]
    return {row["ledger_sequence"]: row["archive_hash"] for row in read_archive(*columns)[0].as_py()}


def checkpoints(chain, first=FIRST + 63, last=None, fork=2**32):
    """What the model passes: the hashes at checkpoints and at the tip. They are wrong from `fork` on."""
    last = last or chain.last
    return {
        number: chain[number].hash.hex() if chain.first <= number < min(fork, chain.last + 1) else "00" * 32
        for number in [*range(first, last, 64), last]
    }


def test_a_lake_that_agrees_at_its_tip_needs_one_checkpoint(chain, archive):
    found = read(archive.url, checkpoints(chain, last=FIRST + 1000))
    assert found == {number: chain[number].hash.hex() for number in range(FIRST + 960, FIRST + 1024)}
    assert len(archive.requests) == 2


@pytest.mark.parametrize("fork", [FIRST + 1, FIRST + 640, FIRST + 703, FIRST + 2047])
def test_both_sides_of_a_fork_are_read_in_a_few_requests(chain, archive, fork):
    assert {fork - 1, fork} <= set(read(archive.url, checkpoints(chain, fork=fork)))
    assert len(archive.requests) <= 8


def test_nothing_above_an_archives_stated_ledger_is_asked_for(chain, archive):
    assert max(read(archive.url, checkpoints(chain, last=chain.last + 1000))) == chain.last
    assert len(archive.requests) == 2


def test_a_mirror_with_no_state_file_is_searched_for_its_newest_checkpoint(chain, files, archive):
    del files[".well-known/stellar-history.json"]
    assert max(read(archive.url, checkpoints(chain, last=chain.last + 100_000))) == chain.last
    assert len(archive.requests) < 30


def test_a_lake_newer_than_the_whole_archive_gets_no_anchor(chain, archive):
    assert read(archive.url, {chain.last + 5: "00" * 32}) == {}


def test_a_place_that_is_no_archive_is_an_error(chain, archive, tmp_path):
    for location in (tmp_path, f"{archive.url}/typo"):
        with pytest.raises(UserError, match="no checkpoint in the lake's range"):
            read(location, checkpoints(chain))


def test_an_archive_of_another_network_is_an_error(chain, archive):
    with pytest.raises(UserError, match="network 'pubnet', not 'testnet'"):
        read(archive.url, checkpoints(chain), TESTNET)


def test_a_refusal_is_an_error_and_not_an_absent_checkpoint(chain, archive):
    archive.fail(1, Response(status=403), when=lambda request: request.path.endswith(".gz"))
    with pytest.raises(UserError, match="403"):
        read(archive.url, checkpoints(chain))


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_mirror_may_end_in_a_slash_and_refuse_what_it_lacks(chain, files, archive, is_chunked):
    del files[".well-known/stellar-history.json"]
    archive.application = serving(files, "/mirror/", absent=403, is_chunked=is_chunked)
    assert max(read(f"{archive.url}/mirror/", checkpoints(chain, last=chain.last + 1000))) == chain.last


@pytest.mark.parametrize("status", [403, 404, 401])
def test_no_error_shows_a_token_in_the_url(chain, archive, status, monkeypatch):
    archive.application = serving({}, absent=status)
    for variable in ("UNUSED", READABLE_VARIABLE):
        monkeypatch.setenv(variable, "[]")
        with pytest.raises(UserError, match=archive.url) as refusal:
            read(f"{archive.url}/t0k3n?key=s3cr3t", checkpoints(chain))
        assert not re.search("t0k3n|s3cr3t", str(refusal.value))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda content: content[:-20], "cut short"),
        (lambda content: b"<html>", "header check"),
        (lambda content: gzip.compress(bytes(2**21)), "above the limit"),
        (lambda content: gzip.compress(b""), "does not hold the ledgers"),
        (
            lambda content: gzip.compress(gzip.decompress(content).replace(b"\x03\xe8", b"\x03\xe9")),
            "its hash",
        ),
    ],
)
def test_a_damaged_checkpoint_is_an_error(chain, files, archive, damage, reason):
    key = max(files)
    files[key] = damage(files[key])
    with pytest.raises(UserError, match=f"{re.escape(key)} .* is damaged: .*{reason}"):
        read(archive.url, checkpoints(chain))


@pytest.mark.parametrize(
    ("name", "count"),
    [("pubnet-genesis", 127), ("pubnet-archive-old-txset", 832), ("testnet-archive-small", 2303)],
)
def test_every_real_checkpoint_reads_as_stellar_sdk_reads_it(realdata, tmp_path, name, count):
    folder, total = realdata / "history-archive" / name, 0
    paths = list(folder.rglob("ledger-*.xdr.gz"))
    if not (folder / "ledger").is_dir():
        folder = write_files({f"ledger/00/00/00/{path.name}": path.read_bytes() for path in paths}, tmp_path)
    for path in paths:
        records, expected = gzip.decompress(path.read_bytes()), {}
        while records:
            end = 4 + int.from_bytes(records[1:4])
            entry, records = xdr.LedgerHeaderHistoryEntry.from_xdr_bytes(records[4:end]), records[end:]
            expected[entry.header.ledger_seq.uint32] = entry.hash.hash.hex()
        assert read(folder, expected) == expected
        total += len(expected)
    assert total == count
