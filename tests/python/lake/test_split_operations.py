from random import Random

import pyarrow as pa
import pytest
from stellar_sdk import MuxedAccount

from fixtures.chain import Chain
from fixtures.operations import Atom, Call, Payment, Trade
from fixtures.transactions import Tx
from fixtures.values import ALICE, BOB, CAROL, TOKEN_A
from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED, corrupt, parsed
from stellar_completeness.udfs import UDFS

UDF = next(udf for udf in UDFS if udf.name == "split_operations")
TRADE, CALL = Trade([Atom(1, 2)]), Call(TOKEN_A, "run")


def blobs(tx):
    applied = Chain().close(tx).transactions[0]
    return applied.envelope.to_xdr_bytes(), applied.pair.result.to_xdr_bytes()


def split(*rows):
    """Each row is a family, an envelope and a result. The columns are slices, as an engine may send."""
    columns = zip(("calls", b"junk", b"junk"), *rows, strict=True)
    found = UDF(*(pa.array(column)[1:] for column in columns))
    found.validate(full=True)
    assert found.type == UDF.returns
    return found.to_pylist()


@pytest.mark.parametrize("fee_bump", [False, True])
def test_a_trade_is_by_its_own_source_or_else_that_of_the_inner_transaction(fee_bump):
    by_bob = Trade([Atom(3, 4)], source=MuxedAccount(BOB, 5).account_muxed)
    source = MuxedAccount(ALICE, 9).account_muxed
    [rows] = split(
        ("trades", *blobs(Tx(Payment(), TRADE, Trade([]), by_bob, source=source, fee_bump=fee_bump)))
    )
    assert [tuple(row.values()) for row in rows] == [
        (1, ALICE, None, TRADE.result().to_xdr_bytes(), None),
        (3, BOB, None, by_bob.result().to_xdr_bytes(), None),
    ]


def test_each_row_is_split_for_its_own_family():
    call, trade = blobs(Tx(CALL, source=CAROL)), blobs(TRADE)
    calls, *nothing = split(("calls", *call), ("trades", *call), ("calls", *trade))
    assert [tuple(row.values()) for row in calls] == [(0, CAROL, CALL.body().to_xdr_bytes(), None, None)]
    assert nothing == [[], []]


def test_a_failed_transaction_has_no_operations_although_it_has_atoms():
    assert split(("trades", *blobs(Tx(TRADE, fails=True)))) == [[]]


def test_an_absent_envelope_is_no_problem_if_nothing_in_it_is_needed():
    assert split(("calls", None, blobs(TRADE)[1])) == [[]]


def test_no_rows_give_no_rows():
    assert split() == []


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (("trades", blobs(Tx(TRADE, TRADE))[0], blobs(TRADE)[1]), "has 2 operations but 1 results"),
        (("trades", blobs(TRADE)[0], blobs(Tx(Payment(), Payment()))[1]), "has 1 operations but 2 results"),
        (("trades", blobs(TRADE)[0][:-4], blobs(TRADE)[1]), "envelope cannot be read. The XDR ends"),
        (
            ("trades", blobs(TRADE)[0], blobs(TRADE)[1] + b"x"),
            "result cannot be read. The XDR has bytes left",
        ),
        (("trades", None, blobs(TRADE)[1]), "has no envelope"),
        (("calls", blobs(CALL)[0], None), "has no result"),
        (("events", *blobs(TRADE)), "neither 'trades' nor 'calls'"),
        ((None, *blobs(TRADE)), "neither 'trades' nor 'calls'"),
    ],
)
def test_a_transaction_that_cannot_be_split_is_one_problem_row(row, problem):
    [found], [neighbour] = split(row, ("trades", *blobs(TRADE)))
    assert problem in found.pop("problem")
    assert set(found.values()) == {None}
    assert (neighbour["operation_source"], neighbour["problem"]) == (ALICE, None)


def test_fuzzed_envelopes_are_a_problem_exactly_when_the_sdk_refuses_them():
    random = Random(FUZZ_SEED)
    envelope, result = blobs(Tx(TRADE, Payment(source=BOB)))
    damaged = [corrupt(random, envelope) for _ in range(FUZZ_INPUTS // 20)]
    for data, rows in zip(damaged, split(*(("trades", data, result) for data in damaged)), strict=True):
        assert ("cannot be read" in (rows[0]["problem"] or "")) == (
            parsed("TransactionEnvelope", data) is None
        )
