"""Bytes can be cut into columns in many ways that hash alike. Only the chain's own cut may pass."""

from hashlib import sha256

import pyarrow as pa
import pytest
from stellar_sdk import xdr

from fixtures.operations import Event
from fixtures.values import ALICE, TOKEN_A, VOID, boolean, i128, symbol, vec
from stellar_completeness.udfs import UDFS

NAME, AMOUNT, NOTHING = (value.to_xdr_bytes() for value in (symbol("swap"), i128(7), VOID))
BY_NAME = {udf.name: udf for udf in UDFS}


def run(name, *rows):
    """The UDF's one row for each input row. The columns are slices, as an engine may pass them."""
    udf = BY_NAME[name]
    cells = zip(rows[0], *rows, strict=True)
    columns = [pa.array(column, kind)[1:] for column, kind in zip(cells, udf.arguments.values(), strict=True)]
    result = udf(*columns)
    assert result.type == udf.returns
    return [only for (only,) in result.to_pylist()]


@pytest.mark.parametrize(
    "event",
    [
        Event(TOKEN_A, [symbol("swap"), vec(i128(1), vec())], i128(-7)),
        Event(TOKEN_A, []),
        Event(None, [symbol("upgraded")], type=xdr.ContractEventType.SYSTEM),
    ],
)
def test_an_event_is_encoded_as_stellar_sdk_encodes_it(event):
    topics = [topic.to_xdr_bytes() for topic in event.topics]
    (row,) = run("encode_event", (event.contract, int(event.type), topics, event.data.to_xdr_bytes()))
    assert row == {"event_xdr": event.to_xdr().to_xdr_bytes(), "problem": None}


@pytest.mark.parametrize(
    "bad",
    [
        (TOKEN_A, 1, [NAME + AMOUNT, b""], NOTHING),
        (TOKEN_A, 1, [NAME, b""], AMOUNT + NOTHING),
        (TOKEN_A, 1, [NAME[:8], NAME[8:] + AMOUNT], NOTHING),
        (TOKEN_A, 1, [NAME, AMOUNT + NOTHING], b""),
        (TOKEN_A, 1, [NAME, None], NOTHING),
        (TOKEN_A, 1, None, NOTHING),
        (TOKEN_A, 1, [NAME], None),
        (TOKEN_A, None, [NAME], NOTHING),
        (TOKEN_A, 2**32 + 1, [NAME], NOTHING),
        (TOKEN_A.lower(), 1, [NAME], NOTHING),
        (TOKEN_A[:-1] + "AB"[TOKEN_A.endswith("A")], 1, [NAME], NOTHING),
        (ALICE, 1, [NAME], NOTHING),
        ("", 1, [NAME], NOTHING),
        ("é" * 56, 1, [NAME], NOTHING),
    ],
)
def test_columns_that_are_not_an_event_spoil_only_their_own_row(bad):
    good = (TOKEN_A, 1, [NAME, AMOUNT], NOTHING)
    rows = run("encode_event", good, bad, good)
    assert [(row["event_xdr"] is None, bool(row["problem"])) for row in rows] == [
        (False, False),
        (True, True),
        (False, False),
    ]


def test_items_are_hashed_in_index_order_and_only_if_numbered_from_zero():
    items = [b"second", b"first"]
    numberings = ([1, 0], [2, 1], [0, 0], [2, 0], [None, 0], [-1, 0])
    rows = run("hash_result_set", *((indexes, items) for indexes in numberings), ([0], [None]))
    assert [row["digest"] for row in rows] == [sha256(b"\0\0\0\2firstsecond").digest(), *[None] * 6]


def test_a_return_value_cannot_swallow_the_events():
    event = Event(TOKEN_A, [symbol("paused")], boolean(False)).to_xdr()
    preimage = xdr.InvokeHostFunctionSuccessPreImage(VOID, [event]).to_xdr_bytes()
    assert preimage.endswith(bytes(4))
    rows = run("hash_call", (NOTHING, [0], [event.to_xdr_bytes()]), (preimage[:-4], None, None))
    assert [row["digest"] for row in rows] == [sha256(preimage).digest(), None]


@pytest.mark.parametrize("junk", [None, b"", b"\xff" * 400])
def test_junk_gives_a_problem_and_no_hash(junk):
    (header,) = run("hash_header", (junk,))
    (transaction,) = run("hash_transaction", ("passphrase", junk, junk))
    for row in (header, transaction):
        assert row.pop("problem")
        assert set(row.values()) == {None}
