"""The proof on ledgers captured from pubnet and testnet."""

import csv
import gzip
from collections import defaultdict

import pytest
from stellar_sdk import xdr
from xdrlib3 import Unpacker

from fixtures.chain import PUBNET, TESTNET
from fixtures.folders import write_files
from fixtures.values import TOKEN_A
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.loader import load

pytestmark = pytest.mark.xdist_group("proof")

FIRST, LAST = 63092987, 63093001


@pytest.fixture(scope="module")
def manifest(realdata):
    with (realdata / "ledger-meta/MANIFEST.csv").open() as file:
        return {int(entry["ledger"]): entry for entry in csv.DictReader(file)}


@pytest.fixture(scope="module")
def lakes(realdata, manifest, tmp_path_factory):
    """Every real ledger, by network, with pubnet's archive checkpoints as ledgers that have no meta."""
    folders = {}
    for network, passphrase in (("pubnet", PUBNET), ("testnet", TESTNET)):
        skips = {
            entry["path"]: 4 * entry["format"].startswith("4-byte")
            for entry in manifest.values()
            if f"/{network}/" in entry["path"]
        }
        contents = [(realdata / path).read_bytes()[skip:] for path, skip in skips.items()]
        for name in ("pubnet-genesis", "pubnet-archive-old-txset") if network == "pubnet" else ():
            contents += archived_ledgers(realdata / "history-archive" / name)
        folders[network] = tmp_path_factory.mktemp(network)
        load([RawObject(network, content.__bytes__) for content in contents], folders[network], passphrase)
    return folders


def entries(archive, category, kind):
    for path in sorted(archive.rglob(f"{category}-*.xdr.gz")):
        unpacker = Unpacker(gzip.decompress(path.read_bytes()))
        while unpacker.get_position() < len(unpacker.get_buffer()):
            unpacker.unpack_uint()
            yield kind.unpack(unpacker)


def archived_ledgers(archive):
    envelopes, pairs = defaultdict(list), defaultdict(list)
    for entry in entries(archive, "transactions", xdr.TransactionHistoryEntry):
        envelopes[entry.ledger_seq.uint32] = entry.tx_set.txs
    for entry in entries(archive, "results", xdr.TransactionHistoryResultEntry):
        pairs[entry.ledger_seq.uint32] = entry.tx_result_set.results
    no_changes, no_meta = xdr.LedgerEntryChanges([]), xdr.TransactionMeta(0, operations=[])
    for entry in entries(archive, "ledger", xdr.LedgerHeaderHistoryEntry):
        number = entry.header.ledger_seq.uint32
        tx_set = xdr.TransactionSet(entry.header.previous_ledger_hash, envelopes[number])
        steps = [xdr.TransactionResultMeta(pair, no_changes, no_meta) for pair in pairs[number]]
        yield xdr.LedgerCloseMeta(0, v0=xdr.LedgerCloseMetaV0(entry, tx_set, steps, [], [])).to_xdr_bytes()


def test_the_pubnet_run_is_anchored_by_its_last_hash(judge, lakes, manifest):
    outcome = judge(
        lakes["pubnet"],
        sources=["sdex", "aquarius", "sep41_transfers"],
        from_ledger=FIRST,
        trusted_hashes=[f"{LAST}:{manifest[LAST]['hash']}"],
        require_evidence="anchored",
    )
    assert set(outcome.column("lake_watermark_ledger").values()) == {LAST}
    assert outcome.column("evidence") == {
        "sdex": "anchored",
        "aquarius": "anchored",
        "sep41_transfers": "counted",
    }
    assert outcome.column("is_passing") == {"sdex": True, "aquarius": True, "sep41_transfers": False}


def test_a_hash_below_the_tip_leaves_the_pubnet_run_hashed(judge, lakes, manifest):
    trusted = [f"{LAST - 1}:{manifest[LAST - 1]['hash']}"]
    outcome = judge(
        lakes["pubnet"], ["sdex"], from_ledger=FIRST, trusted_hashes=trusted, require_evidence="hashed"
    )
    assert outcome.column("evidence") == {"sdex": "hashed"}
    assert outcome.verdict.passes


def test_pubnets_first_ledgers_are_anchored_by_its_archive(judge, lakes, realdata, tmp_path):
    """They include ledger 1, which has no result set, and the first protocol upgrade."""
    paths = (realdata / "history-archive/pubnet-genesis").glob("ledger-*")
    archive = write_files({f"ledger/00/00/00/{path.name}": path.read_bytes() for path in paths}, tmp_path)
    outcome = judge(lakes["pubnet"], ["sdex"], genesis={"sdex": 1}, to_ledger=127, archive=archive)
    assert outcome.column("genesis_ledger") == {"sdex": 1}
    assert outcome.column("evidence") == {"sdex": "anchored"}


@pytest.mark.parametrize("network", ["pubnet", "testnet"])
def test_no_real_ledger_fails_the_proof(judge, lakes, network):
    outcome = judge(
        lakes[network],
        ["sdex", "contract_events"],
        genesis={"sdex": 2, "contract_events": 2},
        registry=[{"source": "contract_events", "contract_id": TOKEN_A}],
    )
    for source in ("sdex", "contract_events"):
        assert outcome.findings(source, "missing_ledger")
        assert not outcome.findings(source, "hash_mismatch", "census_mismatch", "broken_link")
    assert set(outcome.column("unproved_call_count").values()) == {0}
