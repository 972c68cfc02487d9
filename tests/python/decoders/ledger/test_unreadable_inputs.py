"""An input that cannot be read gives one problem, and leaves the others alone."""

from random import Random

import pyarrow as pa
import pytest
from stellar_sdk import Claimant, CreateClaimableBalance

from decoders.ledger.calling import BY_TRANSACTION, binary, call, decode, decode_headers, inputs_of
from fixtures.backfill import asset_event
from fixtures.chain import PUBNET, Chain
from fixtures.operations import Payment, Trade, emit
from fixtures.rare_shapes import Plain, rare_chain
from fixtures.transactions import Tx
from fixtures.values import ALICE, BOB, USD, asset
from oracles import sdk_rows
from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED, corrupt, parsed, word
from oracles.sdk_lake import claim_atoms, operation_results
from stellar_completeness.decoders.ledger.trades import decode_trades
from stellar_completeness.decoders.protocols import sdex

VOID = word(1)


@pytest.fixture(scope="module")
def metas():
    return [ledger.meta for ledger in rare_chain().ledgers]


@pytest.fixture(scope="module")
def applied(metas):
    return [each for meta in metas for each in sdk_rows.applied_in(meta, PUBNET)]


def bytes_of(transaction):
    """Its envelope, result and events."""
    ledger = Chain().close(transaction)
    return next(zip(*inputs_of(list(sdk_rows.applied_in(ledger.meta, PUBNET))), strict=True))


def is_problem(rows):
    assert all(row.keys() == {"problem"} and len(rows) == 1 for row in rows if "problem" in row)
    return any("problem" in row for row in rows)


PAYMENT, CALL = (
    bytes_of(Payment()),
    bytes_of(emit(asset_event("transfer", ALICE, BOB))),
)
UNDERFUNDED = bytes_of(Payment(is_underfunded=True))


@pytest.mark.parametrize(
    ("sources", "damaged", "words"),
    [
        (BY_TRANSACTION, (None, PAYMENT[1], None), "envelope is missing"),
        (BY_TRANSACTION, (PAYMENT[0], None, None), "result is missing"),
        (BY_TRANSACTION, (PAYMENT[0][:-4], PAYMENT[1], None), "envelope cannot be read. The XDR ends"),
        (BY_TRANSACTION, (PAYMENT[0], bytes_of(Tx(Payment(), Payment()))[1], None), "one result for each"),
        (["operations", "payments"], (*CALL[:2], None), "events is missing"),
        (["operations", "payments"], (*CALL[:2], CALL[2] + VOID), "events cannot be read"),
        (["payments"], UNDERFUNDED, "not its success"),
        (["payments"], (PAYMENT[0], bytes_of(Trade([]))[1], None), "not its success"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_problem_leaves_its_neighbours_alone(sources, damaged, words):
    for source in sources:
        first, broken, last = decode(source, *zip(CALL, damaged, PAYMENT, strict=True))
        assert [first, last] == decode(source, *zip(CALL, PAYMENT, strict=True))
        assert is_problem(broken)
        assert words in broken[0]["problem"]


def test_ledger_with_an_unreadable_transaction_has_no_counts(metas):
    header, (envelope, result, _) = sdk_rows.header_of(metas[0]), PAYMENT
    envelopes = [[envelope] * 2, [envelope, None], [envelope], [envelope], [envelope]]
    results = [[result], [result] * 2, None, [result], [result]]
    *broken, (sound,) = decode_headers([header, header, header, None, header], envelopes, results)
    assert all(map(is_problem, broken))
    assert (sound["transaction_count"], sound["operation_count"]) == (1, 1)


def test_deepest_predicate_that_parses_is_decoded():
    envelope, result, _ = bytes_of(Plain(CreateClaimableBalance(asset(USD), "1", [Claimant(BOB)]), bytes(36)))
    # The envelope ends with the predicate, an empty extension and no signatures.
    deep = envelope[:-12] + (word(3) + word(1)) * 500 + envelope[-12:]
    ((row,),) = decode("operations", [deep], [result], [None], columns=["claimants"])
    assert row["claimants"].count('{"not": ') == 500


def test_no_inputs_give_no_rows():
    assert decode_headers([], [], []) == []
    assert [decode(source, [], [], []) for source in BY_TRANSACTION] == [[], [], []]


@pytest.mark.parametrize("source", BY_TRANSACTION)
def test_a_slice_of_the_inputs_and_any_one_column_decode_as_in_the_whole(applied, source):
    decoder, declared = BY_TRANSACTION[source]
    whole = decode(source, *inputs_of(applied))[3:]
    arguments = [pa.array([PUBNET] * len(applied)), *map(binary, inputs_of(applied))]
    arguments = [column[3:] for column in (arguments[1:3] if source == "transactions" else arguments)]
    for name in declared:
        kept = ("op_index", "event_index", "item_index", name)
        expected = [[{key: row[key] for key in kept if key in row} for row in rows] for rows in whole]
        assert call(decoder, declared, *arguments, columns=[name]) == expected


def test_corrupted_transactions_are_problems_where_the_sdk_cannot_read_them(applied):
    random, sound = Random(FUZZ_SEED), list(zip(*inputs_of(applied), strict=True))
    inputs, is_invalid = [], []
    for parts in map(list, random.choices(sound, k=FUZZ_INPUTS // 2)):
        part = random.randrange(3 if parts[2] else 2)
        parts[part] = corrupt(random, parts[part])
        kind = ("TransactionEnvelope", "TransactionResult", "InvokeHostFunctionSuccessPreImage")[part]
        inputs.append(parts)
        is_invalid.append(parsed(kind, VOID * (part == 2) + parts[part]) is None)
    for source in BY_TRANSACTION:
        refused = map(is_problem, decode(source, *zip(*inputs, strict=True)))
        for parts, invalid, is_refused in zip(inputs, is_invalid, refused, strict=True):
            assert is_refused or not invalid or (source == "transactions" and parts[2] is not None)


def test_corrupted_headers_and_trades_are_problems_where_the_sdk_cannot_read_them(metas, applied):
    random = Random(FUZZ_SEED)

    def damaged(values):
        return [
            corrupt(random, value.to_xdr_bytes()) for value in random.choices(values, k=FUZZ_INPUTS // 10)
        ]

    headers = damaged([*map(sdk_rows.header_of, metas)])
    decoded = decode_headers(headers, *[[None] * len(headers)] * 2)
    assert [*map(is_problem, decoded)] == [parsed("LedgerHeader", header) is None for header in headers]

    results = damaged(
        [result for each in applied for result in operation_results(each.result) if claim_atoms(result)]
    )
    decoded = call(decode_trades, sdex.COLUMNS, binary(results))
    assert [*map(is_problem, decoded)] == [parsed("OperationResult", result) is None for result in results]
