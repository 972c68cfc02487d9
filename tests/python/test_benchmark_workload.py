"""The benchmark's ledgers are written without stellar-sdk's objects, so stellar-sdk can judge them."""

from hashlib import sha256

import pyarrow.parquet as pq
import pytest
import zstandard
from stellar_sdk import Network, TransactionBuilder, xdr

from benchmarks.workload.generate import workload


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return workload(tmp_path_factory.mktemp("workload"), "busy", 100, seed=1)


@pytest.fixture(scope="module")
def first_ledgers(made):
    files = sorted(made.galexie.rglob("*.zst"), reverse=True)[:3]
    batches = [zstandard.open(file).read() for file in files]
    return [xdr.LedgerCloseMetaBatch.from_xdr_bytes(batch).ledger_close_metas[0].v2 for batch in batches]


def envelopes(ledger):
    classic, soroban = ledger.tx_set.v1_tx_set.phases
    yield from classic.v0_components[0].txs_maybe_discounted_fee.txs
    for stage in soroban.parallel_txs_component.execution_stages:
        yield from stage.parallel_tx_execution_stage[0].dependent_tx_cluster


def test_headers_commit_to_the_previous_ledger_the_set_and_the_results(first_ledgers):
    previous = first_ledgers[0].ledger_header.header.previous_ledger_hash.hash
    for ledger in first_ledgers:
        header = ledger.ledger_header.header
        results = xdr.TransactionResultSet([applied.result for applied in ledger.tx_processing])
        assert header.previous_ledger_hash.hash == previous
        assert header.scp_value.tx_set_hash.hash == sha256(ledger.tx_set.to_xdr_bytes()).digest()
        assert header.tx_set_result_hash.hash == sha256(results.to_xdr_bytes()).digest()
        previous = sha256(header.to_xdr_bytes()).digest()
        assert ledger.ledger_header.hash.hash == previous


def test_every_result_names_the_hash_of_an_envelope(first_ledgers):
    ledger = first_ledgers[0]
    hashes = {
        TransactionBuilder.from_xdr(envelope.to_xdr(), Network.PUBLIC_NETWORK_PASSPHRASE).hash()
        for envelope in envelopes(ledger)
    }
    assert hashes == {applied.result.transaction_hash.hash for applied in ledger.tx_processing}


def test_the_mix_is_within_a_tenth_of_the_real_run(made):
    ledgers = pq.read_table(made.stellarindex_lake / "ledgers.parquet").to_pydict()
    real = {"tx_count": 240, "op_count": 660, "soroban_event_count": 370, "classic_trade_effect_count": 77}
    assert {name: sum(ledgers[name]) / 100 for name in real} == pytest.approx(real, rel=0.1)
    meta_bytes = sum(len(zstandard.open(file).read()) for file in made.galexie.rglob("*.zst"))
    assert meta_bytes / 100 == pytest.approx(900_000, rel=0.1)
