import base64
import csv
import gzip
import json
from collections import Counter

import pyarrow as pa
import pytest
import zstandard
from stellar_sdk import StrKey, xdr

from oracles.sdk_lake import as_rows, claim_atoms, inner_transaction, lake_rows, operation_results, read_lake
from stellar_completeness.chain.networks import PASSPHRASES
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.loader import load
from stellar_completeness.lake.operations import split_operations
from stellar_completeness.lake.tables import SCHEMAS


@pytest.fixture(scope="module")
def manifest(realdata):
    with (realdata / "ledger-meta/MANIFEST.csv").open() as file:
        return list(csv.DictReader(file))


def content_of(realdata, entry):
    content = (realdata / entry["path"]).read_bytes()
    return content[4:] if entry["format"] == "4-byte prefix + raw" else content


def sdk_metas(entry, content):
    if entry["path"].endswith(".gz"):
        content = gzip.decompress(content)
    elif ".zst" in entry["path"]:
        content = zstandard.ZstdDecompressor().stream_reader(content).read()
    if entry["format"] == "batch":
        return xdr.LedgerCloseMetaBatch.from_xdr_bytes(content).ledger_close_metas
    if entry["format"] == "rpc":
        content = " ".join(ledger["metadataXdr"] for ledger in json.loads(content)["ledgers"])
    blobs = [content] if "raw" in entry["format"] else map(base64.b64decode, content.split())
    return [xdr.LedgerCloseMeta.from_xdr_bytes(blob) for blob in blobs]


@pytest.fixture(scope="module", params=["pubnet", "testnet"])
def loaded(request, realdata, manifest, tmp_path_factory):
    """One network's manifest entries, its lake's tables, and its ledgers as stellar-sdk reads them."""
    entries = [entry for entry in manifest if f"/{request.param}/" in entry["path"]]
    files = {entry["path"]: (entry, content_of(realdata, entry)) for entry in entries}
    lake, passphrase = tmp_path_factory.mktemp("lake"), PASSPHRASES[request.param]
    load([RawObject(path, content.__bytes__) for path, (_, content) in files.items()], lake, passphrase)
    metas = [meta for entry, content in files.values() for meta in sdk_metas(entry, content)]
    metas.sort(key=lambda meta: (meta.v0 or meta.v1 or meta.v2).ledger_header.header.ledger_seq.uint32)
    return entries, read_lake(lake), lake_rows(metas, passphrase)


def test_every_ledger_loads_with_the_counts_of_the_manifest(loaded):
    entries, tables, _ = loaded
    ledgers = {row["ledger_sequence"]: row for row in tables["ledgers"].to_pylist()}
    transactions = tables["transactions"].select(["ledger_sequence", "is_successful"]).to_pylist()
    outcomes = Counter(tuple(row.values()) for row in transactions)
    events = Counter(tables["contract_events"]["ledger_sequence"].to_pylist())
    assert len(ledgers) == len(entries) > 20
    for entry in entries:
        sequence = int(entry["ledger"])
        row = ledgers[sequence]
        assert (row["ledger_hash"].hex(), row["previous_hash"].hex()) == (entry["hash"], entry["prev_hash"])
        assert row["protocol_version"] == int(entry["protocol"])
        assert (
            row["transaction_count"]
            == outcomes[sequence, True] + outcomes[sequence, False]
            == int(entry["txs"])
        )
        assert outcomes[sequence, False] == int(entry["failed_txs"])
        assert row["trade_count"] == int(entry["atoms"]) - int(entry["atoms_both_zero"])
        assert events[sequence] == int(entry["op_events"])
        assert row["has_classic_events"] == (entry["txs"] == "0" or entry["tx_events"] != "0")


def test_every_stored_value_equals_what_the_sdk_reads(loaded):
    _, tables, expected = loaded
    assert {name: table.schema for name, table in tables.items()} == SCHEMAS
    assert as_rows(tables) == expected


def test_operations_are_split_as_the_sdk_reads_them(loaded):
    transactions = loaded[1]["transactions"]
    transactions = transactions.filter(transactions["is_successful"])
    envelopes, results = (transactions[name].combine_chunks() for name in ("envelope_xdr", "result_xdr"))
    expected = {"trades": [], "calls": []}
    for envelope, result in zip(envelopes.to_pylist(), results.to_pylist(), strict=True):
        transaction = inner_transaction(xdr.TransactionEnvelope.from_xdr_bytes(envelope))
        outcomes = operation_results(xdr.TransactionResult.from_xdr_bytes(result))
        trades, calls = [], []
        for index, (operation, outcome) in enumerate(zip(transaction.operations, outcomes, strict=True)):
            if claim_atoms(outcome):
                trades.append((index, source_of(transaction, operation), None, outcome.to_xdr_bytes(), None))
            if operation.body.invoke_host_function_op:
                calls.append(
                    (index, source_of(transaction, operation), operation.body.to_xdr_bytes(), None, None)
                )
        expected["trades"].append(trades)
        expected["calls"].append(calls)
    for family, rows in expected.items():
        assert any(rows)
        found = split_operations(pa.array([family] * len(results)), envelopes, results).to_pylist()
        assert [[tuple(row.values()) for row in rows] for rows in found] == rows


def source_of(transaction, operation):
    account = operation.source_account or getattr(transaction, "source_account", None)
    key = (account.ed25519 or account.med25519.ed25519) if account else transaction.source_account_ed25519
    return StrKey.encode_ed25519_public_key(key.uint256)
