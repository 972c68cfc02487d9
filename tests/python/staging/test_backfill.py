"""Calls whose events stellar-core changed after they were hashed."""

from dataclasses import replace

import pytest
from stellar_sdk import xdr

from fixtures import transactions
from fixtures.backfill import BackfilledCall, asset_event
from fixtures.chain import Chain, write_ledgers
from fixtures.operations import Call, Event
from fixtures.values import ALICE, BOB, CAROL, GOLD, USD, XLM, account, address, asset, contract, i128, symbol
from staging.harness import PAID, staged, with_header

ISSUER, APP, ADMIN, STRANGER = asset(USD).issuer, contract("app"), contract("admin"), account("stranger")
PROVED, UNPROVED, FORGED = ("call", True), ("rewritten_call", False), ("call", False)


def closed(call, edit, version, is_upgrade=False):
    chain = Chain(protocol_version=version)
    applied = chain.close(call).transactions[0]
    applied.meta.v4.operations[0].events = [event.to_xdr() for event in edit(applied.events[0])]
    if is_upgrade:
        upgrade = xdr.LedgerUpgrade(xdr.LedgerUpgradeType.LEDGER_UPGRADE_VERSION, xdr.Uint32(version))
        with_header(
            chain, lambda header: header.scp_value.upgrades.append(xdr.UpgradeType(upgrade.to_xdr_bytes()))
        )
    return chain.ledgers


def outcome(found):
    subjects = ("call", "rewritten_call")
    rows = found.rows("hashes", "subject", "committed", "recomputed")
    [(subject, committed, recomputed)] = (row for row in rows if row[0] in subjects)
    assert {fault for _, fault in found.faults} <= {subject}
    return subject, committed == recomputed


@pytest.fixture
def undo(tmp_path, monkeypatch):
    """The outcome for a call by ALICE to APP, after backfill and then `edit`."""

    def run(*events, footprint=(), edit=list, version=22, is_upgrade=False):
        def with_footprint(*arguments):
            transaction = plain(*arguments)
            transaction.ext.soroban_data.resources.footprint.read_only.extend(footprint)
            return transaction

        monkeypatch.setattr(transactions, "_transaction", with_footprint)
        ledgers = closed(BackfilledCall(APP, events=events), edit, version, is_upgrade)
        return outcome(staged(write_ledgers(ledgers, tmp_path)))

    plain = transactions._transaction
    return run


def instance_key(owner):
    key = xdr.SCVal(xdr.SCValType.SCV_LEDGER_KEY_CONTRACT_INSTANCE)
    data = xdr.LedgerKeyContractData(address(owner).address, key, xdr.ContractDataDurability.PERSISTENT)
    return xdr.LedgerKey(xdr.LedgerEntryType.CONTRACT_DATA, contract_data=data)


def account_key(owner):
    key = xdr.LedgerKeyAccount(address(owner).address.account_id)
    return xdr.LedgerKey(xdr.LedgerEntryType.ACCOUNT, account=key)


@pytest.mark.parametrize("name", ["mint", "clawback", "set_authorized"])
@pytest.mark.parametrize("admin", [ISSUER, APP, ALICE], ids=["issuer", "called contract", "source"])
def test_an_admin_that_the_transaction_names_is_put_back(undo, name, admin):
    assert undo(asset_event(name, admin, BOB)) == PROVED


@pytest.mark.parametrize(("admin", "key"), [(ADMIN, instance_key), (STRANGER, account_key)])
def test_an_admin_is_found_only_where_the_footprint_has_it(undo, admin, key):
    mints = [asset_event("mint", admin, account(f"holder {number}")) for number in range(7)]
    assert undo(*mints, footprint=[instance_key(contract("other")), key(admin)]) == PROVED
    assert undo(*mints, footprint=[instance_key(contract("other"))]) == UNPROVED


def test_an_admin_is_found_in_another_event(undo):
    assert undo(Event(APP, [symbol("paid")], address(ADMIN)), asset_event("mint", ADMIN, BOB)) == PROVED


def test_real_mints_and_burns_mixed_with_rewritten_transfers_in_two_assets(undo):
    events = [
        asset_event("burn", BOB),
        asset_event("transfer", BOB, ISSUER),
        asset_event("mint", APP, CAROL),
        asset_event("transfer", ISSUER, CAROL),
        asset_event("transfer", BOB, CAROL),
        asset_event("mint", ALICE, BOB, of=GOLD),
    ]
    assert undo(*events) == PROVED


def test_a_changed_amount_is_not_undone(undo):
    assert (
        undo(asset_event("mint", APP, BOB), edit=lambda events: [replace(events[0], data=i128(6))])
        == UNPROVED
    )


def test_a_transfer_from_the_issuer_to_itself_is_never_a_mint(undo):
    assert (
        undo(asset_event("transfer", ISSUER, ISSUER), edit=lambda _: [asset_event("mint", ISSUER)])
        == UNPROVED
    )


def test_the_search_gives_up_on_a_call_with_too_many_readings(undo):
    assert undo(*[asset_event("mint", STRANGER, BOB, amount=amount) for amount in range(60)]) == UNPROVED


def test_events_that_backfill_never_writes_get_no_allowance(undo):
    assert undo(replace(asset_event("mint", APP, BOB), contract=APP)) == FORGED
    assert undo(asset_event("transfer", BOB, CAROL), edit=lambda events: events * 2) == FORGED
    assert undo(PAID, edit=lambda events: [asset_event("mint", BOB, of=XLM), *events]) == FORGED


@pytest.mark.parametrize(("version", "is_upgrade", "expected"), [(23, True, PROVED), (23, False, FORGED)])
def test_only_calls_that_ran_before_protocol_23_were_rewritten(undo, version, is_upgrade, expected):
    assert undo(asset_event("mint", APP, BOB), version=version, is_upgrade=is_upgrade) == expected


MINT, BURN = asset_event("mint", BOB, of=XLM), asset_event("burn", APP)


@pytest.mark.parametrize(("version", "is_upgrade"), [(23, False), (24, True)])
@pytest.mark.parametrize("own", [[], [BURN, PAID]], ids=["no event", "its own burn"])
def test_a_restoring_call_hashes_without_the_events_put_in_front(kept, version, is_upgrade, own):
    folder = kept(closed(Call(APP, events=own), lambda events: [MINT, BURN, *events], version, is_upgrade))
    assert outcome(staged(folder)) == PROVED
    array = len(own).to_bytes(4) + b"".join(event.to_xdr().to_xdr_bytes() for event in own)
    for has_hash_proof in (True, False):
        found = staged(folder, needs=["events", "transactions"], has_hash_proof=has_hash_proof)
        assert found.column("events", "origin") == ["classic"] * 2 + ["call"] * len(own)
        assert found.column("transactions", "events_xdr") == [array]


@pytest.mark.parametrize(
    ("edit", "version", "is_upgrade"),
    [
        (lambda events: [MINT, *events], 24, False),
        (lambda events: [MINT, *events], 23, True),
        (lambda events: [*events, MINT], 23, False),
        (lambda events: [MINT], 23, False),
        (lambda events: [replace(MINT, contract=APP), *events], 23, False),
        (lambda events: [replace(MINT, type=xdr.ContractEventType.SYSTEM), *events], 23, False),
        (lambda events: [asset_event("clawback", BOB), *events], 23, False),
    ],
)
def test_nothing_else_may_be_added_to_a_call(tmp_path, edit, version, is_upgrade):
    ledgers = closed(Call(APP, events=[PAID]), edit, version, is_upgrade)
    assert outcome(staged(write_ledgers(ledgers, tmp_path))) == FORGED
