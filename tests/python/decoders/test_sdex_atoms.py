from dataclasses import replace

import pyarrow as pa
import pytest
from stellar_sdk import StrKey, xdr

from decoders.ledger.calling import call
from fixtures.operations import Atom, Payment, Trade
from fixtures.values import BOB, GOLD, USD, XLM, address
from stellar_completeness.decoders.ledger.trades import decode_trades
from stellar_completeness.decoders.protocols.sdex import COLUMNS

POOL_ID = "ab" * 32
ATOM = Atom(5, 2**63 - 1, sold=GOLD, bought=XLM)
TRADE = {
    "item_index": 0,
    "base_asset": GOLD,
    "base_asset_type": "credit_alphanum12",
    "base_asset_code": "GOLDOUNCE",
    "base_asset_issuer": GOLD[-56:],
    "quote_asset": "native",
    "quote_asset_type": "native",
    "base_amount": 5,
    "quote_amount": 2**63 - 1,
    "maker": BOB,
    "offer_id": 7,
    "is_pool": False,
    "has_plain_codes": True,
    "result_type": "manage_sell_offer",
    "offers_before": 0,
    "pools_before": 0,
}


def raw(result):
    return result if isinstance(result, bytes) else result.to_xdr_bytes()


def decode(results, **options):
    return call(decode_trades, COLUMNS, pa.array(results, pa.binary()), **options)


def trades(result):
    return decode([raw(result)])[0]


@pytest.mark.parametrize(
    "kind",
    [
        "manage_sell_offer",
        "manage_buy_offer",
        "create_passive_sell_offer",
        "path_payment_strict_receive",
        "path_payment_strict_send",
    ],
)
def test_every_kind_of_atom_decodes_in_every_kind_of_result(kind):
    atoms = [ATOM, replace(ATOM, kind="liquidity_pool", maker=POOL_ID), replace(ATOM, kind="v0")]
    first = TRADE | {"result_type": kind}
    pool = {column: cell for column, cell in first.items() if column != "offer_id"}
    pool |= {"maker": POOL_ID, "pool_address": StrKey.encode_liquidity_pool(bytes.fromhex(POOL_ID))}
    assert trades(Trade(atoms, kind).result()) == [
        first,
        pool | {"is_pool": True, "item_index": 1, "offers_before": 1},
        first | {"item_index": 2, "offers_before": 1, "pools_before": 1},
    ]


def test_atom_with_both_amounts_zero_gives_no_row_but_keeps_its_position():
    rows = trades(Trade([Atom(0, 0), Atom(0, 3), Atom(4, 0)]).result())
    assert [(row["item_index"], row["offers_before"]) for row in rows] == [(1, 0), (2, 1)]
    assert [(row["base_amount"], row["quote_amount"]) for row in rows] == [(0, 3), (4, 0)]


def test_offer_left_on_the_book_is_the_takers_offer():
    result, native = Trade([ATOM, ATOM]).result(), xdr.Asset(xdr.AssetType.ASSET_TYPE_NATIVE)
    terms = (
        native,
        native,
        xdr.Int64(1),
        xdr.Price(xdr.Int32(1), xdr.Int32(1)),
        xdr.Uint32(0),
        xdr.OfferEntryExt(0),
    )
    offer = xdr.OfferEntry(address(BOB).address.account_id, xdr.Int64(99), *terms)
    left = xdr.ManageOfferSuccessResultOffer(xdr.ManageOfferEffect.MANAGE_OFFER_CREATED, offer)
    result.tr.manage_sell_offer_result.success.offer = left
    assert [row["taker_offer_id"] for row in trades(result)] == [99, 99]


@pytest.mark.parametrize(
    ("code", "text"), [(b"U$D\0", "U$D"), (b"U\0D\0", "U\\x00D"), (b"\xff\0\0\0", "\\xff"), (bytes(4), "")]
)
def test_odd_asset_code_decodes_and_is_flagged(code, text):
    (row,) = trades(raw(Trade([Atom(1, 1)]).result()).replace(b"USD\0", code))
    assert (row["quote_asset"], row["has_plain_codes"]) == (USD.replace("USD", text, 1), False)


def test_results_without_atoms_give_no_rows():
    failed = xdr.OperationResult(xdr.OperationResultCode.opNO_ACCOUNT)
    assert decode([raw(Payment().result()), raw(Trade([]).result()), raw(failed)]) == [[], [], []]
    assert decode([]) == []


def test_only_the_columns_that_are_asked_for_are_filled():
    assert decode([raw(Trade([ATOM]).result())], columns=["maker"]) == [[{"item_index": 0, "maker": BOB}]]


def test_bad_results_are_problems_that_leave_their_neighbours_alone():
    good = raw(Trade([ATOM]).result())
    newer = good[:16] + (9).to_bytes(4) + good[20:]
    column = pa.array([b"", good, good[:-4], None, newer, good])[1:]
    first, cut, null, unknown, last = call(decode_trades, COLUMNS, column)
    assert first == last == [TRADE]
    assert cut == [{"problem": "The result cannot be read. The XDR ends in the middle of a value."}]
    assert null == [{"problem": "The result is missing."}]
    assert "ClaimAtom has no arm 9" in unknown[0]["problem"]
    assert "upgrade stellar-sdk" in unknown[0]["problem"]
