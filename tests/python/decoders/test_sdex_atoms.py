from dataclasses import replace

import pyarrow as pa
import pytest
from stellar_sdk import xdr

from decoders.harness import named, raw, run
from fixtures.operations import Atom, Payment, Trade
from fixtures.values import BOB, GOLD, USD, XLM, address

POOL_ID = "ab" * 32
ATOM = Atom(5, 2**63 - 1, sold=GOLD, bought=XLM)
TRADE = {
    "kind": "trade",
    "base_asset": GOLD,
    "quote_asset": "native",
    "base_amount": "5",
    "quote_amount": str(2**63 - 1),
    "maker": BOB,
    "offer_id": "7",
    "is_pool": "false",
    "has_plain_codes": "true",
}


def trades(result):
    return named("sdex", run("decode_trades", [raw(result)])[0])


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
    atoms = [ATOM, replace(ATOM, kind="v0"), replace(ATOM, kind="liquidity_pool", maker=POOL_ID)]
    pool_trade = {column: cell for column, cell in TRADE.items() if column != "offer_id"}
    pool_trade |= {"maker": POOL_ID, "is_pool": "true", "item": 2}
    assert trades(Trade(atoms, kind).result()) == [TRADE, TRADE | {"item": 1}, pool_trade]


def test_atom_with_both_amounts_zero_gives_no_row_but_keeps_its_position():
    rows = trades(Trade([Atom(0, 0), Atom(0, 3), Atom(4, 0)]).result())
    assert [(row["item"], row["base_amount"], row["quote_amount"]) for row in rows] == [
        (1, "0", "3"),
        (2, "4", "0"),
    ]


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
    assert [row["taker_offer_id"] for row in trades(result)] == ["99", "99"]


@pytest.mark.parametrize(
    ("code", "text"), [(b"U$D\0", "U$D"), (b"U\0D\0", "U\\x00D"), (b"\xff\0\0\0", "\\xff"), (bytes(4), "")]
)
def test_odd_asset_code_decodes_and_is_flagged(code, text):
    (row,) = trades(raw(Trade([Atom(1, 1)]).result()).replace(b"USD\0", code))
    assert (row["quote_asset"], row["has_plain_codes"]) == (USD.replace("USD", text, 1), "false")


def test_results_without_atoms_give_no_rows():
    failed = xdr.OperationResult(xdr.OperationResultCode.opNO_ACCOUNT)
    assert run("decode_trades", [raw(Payment().result()), raw(Trade([]).result()), raw(failed)]) == [
        [],
        [],
        [],
    ]


def test_bad_results_are_problems_that_leave_their_neighbours_alone():
    good = raw(Trade([ATOM]).result())
    newer = good[:16] + (9).to_bytes(4) + good[20:]
    column = pa.array([b"", good, good[:-4], None, newer, good])[1:]
    first, cut, null, unknown, last = (named("sdex", rows) for rows in run("decode_trades", column))
    assert first == last == [TRADE]
    assert cut == null == [{"problem": "The XDR ends in the middle of a value."}]
    assert "ClaimAtom has no arm 9" in unknown[0]["problem"]
    assert "upgrade stellar-sdk" in unknown[0]["problem"]
