"""Every column of every source, against stellar-sdk's reading of the same ledgers."""

import csv
import gc
import gzip
import json
from base64 import b64decode
from random import Random

import pytest
import zstandard
from stellar_sdk import xdr

from decoders.ledger.calling import BY_TRANSACTION, binary, call, decode, decode_headers, inputs_of
from fixtures.chain import PUBNET, TESTNET
from fixtures.rare_shapes import rare_chain
from oracles import sdk_rows
from oracles.random_xdr import FUZZ_SEED, generate, word
from oracles.sdk_lake import claim_atoms, inner_transaction, operation_results
from stellar_completeness.decoders.ledger.trades import decode_trades
from stellar_completeness.decoders.protocols import ledger, sdex
from stellar_completeness.xdr.schema import definition

ORACLES = {
    "transactions": sdk_rows.transaction_rows,
    "operations": sdk_rows.operation_rows,
    "payments": sdk_rows.payment_rows,
}
ADDED_BY_SQL = ("ledger_sequence", "closed_at", "tx_hash", "tx_index")


def real_metas(realdata, network):
    with (realdata / "ledger-meta/MANIFEST.csv").open() as file:
        forms = {
            entry["path"]: entry["format"]
            for entry in csv.DictReader(file)
            if f"/{network}/" in entry["path"]
        }
    for path, form in forms.items():
        content = (realdata / path).read_bytes()[4 * form.startswith("4-byte") :]
        if path.endswith(".gz"):
            content = gzip.decompress(content)
        elif ".zst" in path:
            content = zstandard.ZstdDecompressor().stream_reader(content).read()
        if form == "batch":
            yield from xdr.LedgerCloseMetaBatch.from_xdr_bytes(content).ledger_close_metas
        elif form == "rpc":
            yield from (
                xdr.LedgerCloseMeta.from_xdr(each["metadataXdr"]) for each in json.loads(content)["ledgers"]
            )
        else:
            blobs = [content] if "raw" in form else map(b64decode, content.split())
            yield from map(xdr.LedgerCloseMeta.from_xdr_bytes, blobs)


@pytest.fixture(scope="module", autouse=True)
def no_garbage_collection():
    """Searching the SDK's millions of objects for cycles would take most of these tests' time."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture(scope="module", params=["generated", "pubnet", "testnet"])
def ledgers(request):
    """The passphrase, and each ledger's meta with its transactions."""
    passphrase = TESTNET if request.param == "testnet" else PUBNET
    if request.param == "generated":
        metas = [each.meta for each in rare_chain().ledgers]
    else:
        metas = list(real_metas(request.getfixturevalue("realdata"), request.param))
    return passphrase, [(meta, list(sdk_rows.applied_in(meta, passphrase))) for meta in metas]


def assert_same(decoded, expected):
    assert any(expected)
    for found, rows in zip(decoded, expected, strict=True):
        assert found == [{name: row[name] for name in row if name not in ADDED_BY_SQL} for row in rows]


def assert_transactions_agree(source, applied, passphrase):
    expected = [list(ORACLES[source](each, passphrase)) for each in applied]
    assert_same(decode(source, *inputs_of(applied), passphrase), expected)


def assert_trades_agree(applied):
    results = [result for each in applied for result in operation_results(each.result)]
    expected = [list(sdk_rows.trade_rows(result)) for result in results]
    assert_same(call(decode_trades, sdex.COLUMNS, binary(results)), expected)


def test_ledgers_agree(ledgers):
    passphrase, both = ledgers
    envelopes, results, _ = zip(*(inputs_of(applied[::-1]) for _, applied in both), strict=True)
    lists = ([each or None for each in column] for column in (envelopes, results))
    decoded = decode_headers([sdk_rows.header_of(meta) for meta, _ in both], *lists)
    assert_same(decoded, [sdk_rows.ledgers(meta, passphrase) for meta, _ in both])


@pytest.mark.parametrize("source", BY_TRANSACTION)
def test_transactions_operations_and_payments_agree(ledgers, source):
    passphrase, both = ledgers
    assert_transactions_agree(source, [each for _, applied in both for each in applied], passphrase)


def test_trades_agree(ledgers):
    assert_trades_agree([each for _, applied in ledgers[1] for each in applied])


def test_generated_ledgers_fill_every_column_and_have_every_type_of_operation():
    metas = [each.meta for each in rare_chain().ledgers]
    for source in ledger.SOURCES:
        rows = [row for meta in metas for row in getattr(sdk_rows, source.name)(meta, PUBNET)]
        (declared,) = source.row_kinds.values()
        assert declared.keys() <= {name for row in rows for name in row}
    types = {row["type_number"] for meta in metas for row in sdk_rows.operations(meta, PUBNET)}
    assert types == set(xdr.OperationType)


def random_transaction(random):
    """Any envelope that parses, with a result that fits it."""
    while True:
        envelope = xdr.TransactionEnvelope.from_xdr_bytes(generate(random, "TransactionEnvelope", 4))
        bodies = [operation.body for operation in inner_transaction(envelope).operations]
        is_call = any(body.invoke_host_function_op for body in bodies)
        if bodies and not (is_call and len(bodies) > 1):
            break
    is_successful, results = random.random() < 0.7, []
    for body in bodies:
        for claimant in getattr(body.create_claimable_balance_op, "claimants", ()):
            make_plausible(claimant.v0.predicate)
        results.append(random_result(random, body.type, is_successful))
    outcome = xdr.TransactionResultResult(xdr.TransactionResultCode(is_successful - 1), results=results)
    result = xdr.TransactionResult(xdr.Int64(100), outcome, xdr.TransactionResultExt(0))
    return sdk_rows.Applied({}, envelope, result, [] if is_call and is_successful else None)


def make_plausible(predicate):
    """The network refuses a deadline before 1970."""
    if predicate.abs_before:
        predicate.abs_before.int64 %= 2**63
    for inner in (
        predicate.and_predicates or predicate.or_predicates or filter(None, [predicate.not_predicate])
    ):
        make_plausible(inner)


def random_result(random, kind, is_successful):
    arm = dict(definition("OperationResultTr").arms)[kind.value].type
    codes = definition(arm.name).arms
    code, holds = codes[0] if is_successful else random.choice(codes)
    outcome = word(0) + word(kind.value) + word(code) + generate(random, holds.type)
    result = xdr.OperationResult.from_xdr_bytes(outcome)
    # What one hop buys in all is an amount too, so it fits 63 bits.
    for atom in claim_atoms(result):
        atom.amount_bought.int64 %= 2**61
    return result


def test_fuzzed_transactions_agree():
    random = Random(FUZZ_SEED)
    applied = [random_transaction(random) for _ in range(1500)]
    for source in BY_TRANSACTION:
        assert_transactions_agree(source, applied, PUBNET)
    assert_trades_agree(applied)
