"""The captured ledgers of one network, as stellar-sdk reads them."""

import base64
import csv
import gc
import gzip
import json
from functools import cache

import zstandard
from stellar_sdk import Network, xdr

from oracles.sdk_lake import lake_rows

PASSPHRASES = {"pubnet": Network.PUBLIC_NETWORK_PASSPHRASE, "testnet": Network.TESTNET_NETWORK_PASSPHRASE}


@cache
def real_ledgers(realdata, network):
    """Their entries in the manifest, and the lake's rows for them."""
    with (realdata / "ledger-meta/MANIFEST.csv").open() as file:
        entries = [entry for entry in csv.DictReader(file) if f"/{network}/" in entry["path"]]
    forms = {entry["path"]: entry["format"] for entry in entries}
    gc.disable()  # it would take half of the time, to look through millions of the SDK's objects
    try:
        metas = [meta for path, form in forms.items() for meta in _metas(realdata / path, form)]
    finally:
        gc.enable()
    metas.sort(key=lambda meta: (meta.v0 or meta.v1 or meta.v2).ledger_header.header.ledger_seq.uint32)
    return entries, lake_rows(metas, PASSPHRASES[network])


def _metas(path, form):
    content = path.read_bytes()[4 * form.startswith("4-byte") :]
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    elif ".zst" in path.name:
        content = zstandard.ZstdDecompressor().stream_reader(content).read()
    if form == "batch":
        return xdr.LedgerCloseMetaBatch.from_xdr_bytes(content).ledger_close_metas
    if form == "rpc":
        content = " ".join(ledger["metadataXdr"] for ledger in json.loads(content)["ledgers"])
    blobs = [content] if "raw" in form else map(base64.b64decode, content.split())
    return [xdr.LedgerCloseMeta.from_xdr_bytes(blob) for blob in blobs]
