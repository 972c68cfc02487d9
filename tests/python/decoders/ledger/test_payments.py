"""What counts as a payment, and who is paid what."""

from dataclasses import replace

import pytest
import stellar_sdk as sdk

from decoders.ledger.calling import decode, inputs_of
from fixtures.backfill import BackfilledCall, asset_event
from fixtures.chain import PUBNET, TESTNET, Chain
from fixtures.operations import Atom, Payment, Trade, emit
from fixtures.rare_shapes import BALANCE, BANK, BOB_0, BOB_MAX, Plain, close, having, path_payment
from fixtures.transactions import Tx
from fixtures.values import ALICE, BOB, CAROL, GOLD, TOKEN_A, USD, XLM, asset, i128, struct, u64
from oracles.sdk_rows import applied_in

MOVED = ("from_address", "to_address", "asset", "amount")


def payments(transaction, *columns, passphrase=PUBNET):
    chain = Chain()
    close(chain, transaction)
    inputs = inputs_of(list(applied_in(chain.ledgers[0].meta, PUBNET)))
    (rows,) = decode("payments", *inputs, passphrase, columns=columns)
    return [tuple(map(row.get, columns)) for row in rows]


def test_muxed_deposit_is_on_the_base_account_and_its_memo_is_not_an_id():
    tx = Tx(Payment(destination=BOB_0), Payment(destination=BOB_MAX), Payment(), fee_bump=True)
    deposits = having(tx, memo=sdk.IdMemo(42).to_xdr_object())
    assert payments(deposits, "from_address", "to_address", "to_muxed_id", "memo") == [
        (ALICE, BOB, "0", "42"),
        (ALICE, BOB, "18446744073709551615", "42"),
        (ALICE, BOB, None, "42"),
    ]


def test_path_payment_gives_what_moved_and_not_its_limits():
    xlm, usd, gold = map(asset, (XLM, USD, GOLD))
    hops = [Atom(4, 10, USD, XLM), Atom(2, 5, USD, XLM), Atom(16, 6, XLM, USD), Atom(3, 16, GOLD, XLM)]
    receive = path_payment(
        sdk.PathPaymentStrictReceive(BOB, xlm, "9", gold, "0.0000003", [usd, xlm]), hops, 3
    )
    send = path_payment(sdk.PathPaymentStrictSend(BOB, usd, "0.0000006", xlm, "0.0000001", []), hops[2:3], 16)
    assert payments(Tx(receive, send), "source_asset", "source_amount", "asset", "amount") == [
        (XLM, "15", GOLD, "3"),
        (USD, "6", XLM, "16"),
    ]


def test_merge_delivers_the_balance_in_its_result():
    assert payments(Plain(sdk.AccountMerge(BOB_0), (77).to_bytes(8)), *MOVED) == [(ALICE, BOB, XLM, "77")]


@pytest.mark.parametrize(
    "transaction",
    [
        Tx(Payment(), fails=True),
        Tx(Payment(), is_rejected=True),
        Tx(emit(asset_event("transfer", ALICE, BOB)), fails=True),
        Trade([Atom(1, 2)]),
        Plain(sdk.ClaimClaimableBalance(BALANCE)),
        emit(replace(asset_event("transfer", ALICE, BOB), contract=TOKEN_A)),
    ],
    ids=["undone", "rejected", "trapped", "trade", "claim", "spoofed asset"],
)
def test_no_payment(transaction):
    assert payments(transaction, *MOVED) == []


def test_asset_contract_of_another_network_claims_nothing():
    assert payments(emit(asset_event("transfer", ALICE, BOB)), *MOVED, passphrase=TESTNET) == []


def test_backfill_changes_no_party():
    events = [asset_event("transfer", BANK, BOB), asset_event("transfer", BOB, BANK)]
    events += [asset_event("mint", CAROL, BOB), asset_event("clawback", CAROL, BOB)]
    moved = [(BANK, BOB, USD, "5"), (BOB, BANK, USD, "5"), (BANK, BOB, USD, "5"), (BOB, None, USD, "5")]
    assert (
        payments(emit(*events), *MOVED) == payments(BackfilledCall(TOKEN_A, events=events), *MOVED) == moved
    )


def test_muxed_transfer_keeps_its_place_among_the_calls_events():
    muxed = replace(
        asset_event("transfer", TOKEN_A, BOB), data=struct(amount=i128(2**100), to_muxed_id=u64(0))
    )
    call = emit(asset_event("approve", ALICE, BOB), muxed)
    assert payments(call, "event_index", "item_index", "to_address", "to_muxed", "to_muxed_id", "amount") == [
        (1, 0, BOB, BOB_0, "0", str(2**100))
    ]


@pytest.mark.parametrize(
    "event",
    [
        asset_event("airdrop", BOB),
        asset_event("transfer", BOB),
        asset_event("burn", ALICE, BOB),
        asset_event("mint", BOB, amount=-1),
        replace(asset_event("mint", BOB), data=u64(5)),
        replace(asset_event("mint", BOB), data=struct(to_muxed_id=u64(5))),
    ],
    ids=["new name", "one party", "two parties", "negative", "no i128", "no amount"],
)
def test_asset_contracts_event_of_an_unknown_form_is_a_problem(event):
    ((problem, amount),) = payments(emit(asset_event("transfer", ALICE, BOB), event), "problem", "amount")
    assert "unknown form" in problem
    assert amount is None
