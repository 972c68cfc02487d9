from dataclasses import replace

import pyarrow as pa
import pytest
from stellar_sdk import xdr

from fixtures.backfill import BackfilledCall, asset_event
from fixtures.chain import PUBNET, Chain
from fixtures.operations import Event
from fixtures.values import (
    ALICE,
    BOB,
    CAROL,
    GOLD,
    USD,
    VOID,
    XLM,
    account,
    address,
    asset,
    contract,
    i128,
    symbol,
)
from stellar_completeness.proof.backfill import undo_backfill

ISSUER, APP, ADMIN, STRANGER = asset(USD).issuer, contract("app"), contract("admin"), account("stranger")


def undo(*events, footprint=(), edit=lambda events: events):
    """(is_rewritable, is_undone) for a call by ALICE to APP, after backfill and then `edit`."""
    call = BackfilledCall(APP, events=events)
    applied = Chain(protocol_version=22).close(call).transactions[0]
    applied.envelope.v1.tx.ext.soroban_data.resources.footprint.read_only.extend(footprint)
    stored = [event.to_xdr().to_xdr_bytes() for event in edit(applied.events[0])]
    call_hash = call.result().tr.invoke_host_function_result.success.hash
    cells = (PUBNET, applied.envelope.to_xdr_bytes(), call_hash, VOID.to_xdr_bytes())
    columns = [pa.array([cell]) for cell in (*cells, list(range(len(stored))), stored)]
    return tuple(undo_backfill(*columns)[0].as_py()[0].values())


def instance_key(owner):
    key = xdr.SCVal(xdr.SCValType.SCV_LEDGER_KEY_CONTRACT_INSTANCE)
    data = xdr.LedgerKeyContractData(address(owner).address, key, xdr.ContractDataDurability.PERSISTENT)
    return xdr.LedgerKey(xdr.LedgerEntryType.CONTRACT_DATA, contract_data=data)


def account_key(owner):
    key = xdr.LedgerKeyAccount(address(owner).address.account_id)
    return xdr.LedgerKey(xdr.LedgerEntryType.ACCOUNT, account=key)


@pytest.mark.parametrize("name", ["mint", "clawback", "set_authorized"])
@pytest.mark.parametrize("admin", [ISSUER, APP, ALICE], ids=["issuer", "called contract", "source"])
def test_an_admin_that_the_transaction_names_is_put_back(name, admin):
    assert undo(asset_event(name, admin, BOB)) == (True, True)


@pytest.mark.parametrize(("admin", "key"), [(ADMIN, instance_key), (STRANGER, account_key)])
def test_an_admin_is_found_only_where_the_footprint_has_it(admin, key):
    mints = [asset_event("mint", admin, account(f"holder {number}")) for number in range(7)]
    assert undo(*mints, footprint=[instance_key(contract("other")), key(admin)]) == (True, True)
    assert undo(*mints, footprint=[instance_key(contract("other"))]) == (True, False)


def test_an_admin_is_found_in_another_event():
    assert undo(Event(APP, [symbol("paid")], address(ADMIN)), asset_event("mint", ADMIN, BOB)) == (True, True)


@pytest.mark.parametrize("parties", [(ISSUER, BOB), (BOB, ISSUER)], ids=["from", "to"])
def test_a_transfer_with_the_issuer_is_put_back(parties):
    assert undo(asset_event("transfer", *parties)) == (True, True)


def test_real_mints_and_burns_mixed_with_rewritten_transfers_in_two_assets():
    events = [
        asset_event("burn", BOB),
        asset_event("transfer", BOB, ISSUER),
        asset_event("mint", APP, CAROL),
        asset_event("transfer", ISSUER, CAROL),
        asset_event("transfer", BOB, CAROL),
        asset_event("mint", ALICE, BOB, of=GOLD),
    ]
    assert undo(*events) == (True, True)


def test_a_changed_amount_is_not_undone():
    def inflate(events):
        return [replace(events[0], data=i128(6))]

    assert undo(asset_event("mint", APP, BOB), edit=inflate) == (True, False)


def test_a_transfer_from_the_issuer_to_itself_is_never_a_mint():
    def as_mint(_):
        return [asset_event("mint", ISSUER)]

    assert undo(asset_event("transfer", ISSUER, ISSUER), edit=as_mint) == (True, False)


def test_a_mint_put_in_front_of_the_hashed_events_stays_unproved():
    def prepend(events):
        return [asset_event("mint", BOB, of=XLM), *events]

    assert undo(Event(APP, [symbol("restored")]), edit=prepend) == (True, False)


def test_a_contract_that_imitates_an_asset_gets_no_allowance():
    assert undo(replace(asset_event("mint", APP, BOB), contract=APP)) == (False, False)


def test_an_ordinary_transfer_gets_no_allowance():
    assert undo(asset_event("transfer", BOB, CAROL), edit=lambda events: events * 2) == (False, False)


def test_the_search_gives_up_on_a_call_with_too_many_readings():
    assert undo(*[asset_event("mint", STRANGER, BOB, amount=amount) for amount in range(60)]) == (True, False)
