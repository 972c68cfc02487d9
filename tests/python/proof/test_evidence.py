"""Verdicts on generated chains: forgeries, forks, backfill and thin lakes."""

from dataclasses import replace
from hashlib import sha256

import pytest
from stellar_sdk import xdr

from fixtures.archive import archive_files
from fixtures.backfill import BackfilledCall, asset_event
from fixtures.chain import PUBNET, TESTNET, Chain
from fixtures.deployment import deploy
from fixtures.folders import write_files, write_served
from fixtures.lake_rows import LakeRows, load_ledgers
from fixtures.operations import Atom, Payment, Trade, emit
from fixtures.scenarios.soroswap import PAIR, new_pair, swap, sync
from fixtures.values import BOB, USD, account, asset, contract
from stellar_completeness.errors import UserError

pytestmark = pytest.mark.xdist_group("proof")

FIRST = Chain.first
APP, ISSUER = contract("app"), asset(USD).issuer


def rehashed(ledger):
    """The ledger with the hash of its edited header."""
    new_hash = sha256(ledger.header.to_xdr_bytes()).digest()
    ledger.meta.v2.ledger_header.hash = xdr.Hash(new_hash)
    return replace(ledger, hash=new_hash)


def test_29_a_forgery_in_lake_census_and_served_rows_alike_is_a_hash_mismatch(judge, tmp_path):
    def chain_with(amount):
        chain = Chain(classic_events=False)
        chain.close(new_pair())
        chain.close(emit(sync(), swap(10, 20)), Trade([Atom(1, 2)]))
        chain.close(emit(sync(), swap(10, amount)))
        chain.close(emit(sync(), swap(10, 20), *([sync(), swap(5, 5)] if amount == 30 else [])))
        chain.close(Trade([Atom(7, amount)]))
        return chain

    honest, forged = chain_with(30), chain_with(31)
    lake = LakeRows(load_ledgers(honest.ledgers, tmp_path / "lake", PUBNET))
    lies = LakeRows(load_ledgers(forged.ledgers, tmp_path / "lies", PUBNET))
    lake.rows["contract_events"] = lies.rows["contract_events"]
    lake.rows["transactions"][FIRST + 4] = lies.rows["transactions"][FIRST + 4]
    indexer = deploy(forged)
    for row, ledger in zip(indexer.served["ledger_ingest_log"].rows, honest.ledgers, strict=True):
        row["ledger_hash"] = ledger.hash
    outcome = judge(lake.save(), served=write_served(indexer, tmp_path / "served"), from_ledger=FIRST)

    assert {row["kind"] for row in outcome.verdict.findings} == {"hash_mismatch"}
    assert outcome.column("watermark_ledger") == {"soroswap": FIRST + 1, "sdex": FIRST + 3}
    assert [
        (row["first_ledger"], row["tx_hash"]) for row in outcome.findings("soroswap", "hash_mismatch")
    ] == [
        (FIRST + 2, honest[FIRST + 2].transactions[0].hash),
        (FIRST + 3, honest[FIRST + 3].transactions[0].hash),
        (FIRST + 4, None),
    ]


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    """The true chain, and a lake that leaves it at FIRST + 70 and is flawless in itself."""
    true, forged = Chain(), Chain()
    for chain in (true, forged):
        chain.idle(70)
        chain.close(Trade([Atom(1, 2 if chain is true else 3)]))
        chain.idle(185)
    return true, load_ledgers(forged.ledgers, tmp_path_factory.mktemp("fork"), PUBNET)


def test_30_a_forged_chain_fails_from_the_last_trusted_hash_that_it_has(judge, fork):
    true, lake = fork
    trusted = [f"{number}:{true[number].hash.hex()}" for number in (FIRST + 20, true.last)]
    outcome = judge(lake, ["sdex"], from_ledger=FIRST, to_ledger=FIRST + 200, trusted_hashes=trusted)
    assert outcome.spans("sdex", "anchor_mismatch") == [(FIRST + 21, FIRST + 200)]
    assert outcome.findings("sdex", "anchor_mismatch")[0]["expected"] == true[true.last].hash.hex()
    assert outcome.column("lake_watermark_ledger") == {"sdex": FIRST + 20}


def test_an_archive_places_the_fork_exactly(judge, fork, tmp_path):
    true, lake = fork
    outcome = judge(lake, ["sdex"], from_ledger=FIRST, archive=write_files(archive_files(true), tmp_path))
    (finding,) = outcome.verdict.findings
    assert (finding["kind"], finding["first_ledger"]) == ("anchor_mismatch", FIRST + 70)
    assert finding["expected"] == true[FIRST + 70].hash.hex()


def test_an_archive_or_a_lake_of_another_network_gives_no_verdict(judge, fork, tmp_path):
    _, lake = fork
    with pytest.raises(UserError, match=r"pubnet.*testnet"):
        judge(lake, ["sdex"], network="testnet")
    with pytest.raises(UserError, match=r"^The archive .* is of the network 'testnet', not 'pubnet'\.$"):
        judge(
            lake,
            ["sdex"],
            from_ledger=FIRST,
            archive=write_files(archive_files(Chain(passphrase=TESTNET)), tmp_path),
        )


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Honest oddities up to FIRST + 5, then a call that cannot be undone, then forgeries."""
    chain = Chain(protocol_version=22)
    chain.close(new_pair(), Payment(), Trade([Atom(1, 2)]))
    chain.close(BackfilledCall(APP, events=[asset_event("mint", APP, BOB), sync(), swap(1, 2)]))
    chain.close(BackfilledCall(APP, events=[asset_event("transfer", BOB, ISSUER), asset_event("burn", BOB)]))

    empty = chain.close()
    empty.header.scp_value.tx_set_hash = xdr.Hash(bytes(32))
    chain.ledgers[-1] = rehashed(empty)

    # An upgrade ledger shows the new version, and its transactions ran under the old one.
    chain.protocol_version = 23
    upgrade = chain.close(BackfilledCall(APP, events=[asset_event("clawback", ISSUER, BOB)]))
    step = xdr.LedgerUpgrade(xdr.LedgerUpgradeType.LEDGER_UPGRADE_VERSION, xdr.Uint32(23))
    upgrade.header.scp_value.upgrades = [xdr.UpgradeType(step.to_xdr_bytes())]
    chain.ledgers[-1] = rehashed(upgrade)
    chain.close(emit(sync(), swap(3, 4)))

    chain.protocol_version = 22
    chain.close(BackfilledCall(APP, events=[asset_event("mint", account("unnamed admin"), BOB)]))
    chain.close(BackfilledCall(APP, events=[replace(asset_event("mint", APP, BOB), contract=APP)]))
    chain.protocol_version = 23
    chain.close(BackfilledCall(APP, events=[asset_event("mint", APP, BOB)]))
    return load_ledgers(chain.ledgers, tmp_path_factory.mktemp("history"), PUBNET)


def test_41_backfill_an_upgrade_and_an_empty_set_are_proved(judge, history):
    outcome = judge(history, from_ledger=FIRST, to_ledger=FIRST + 5, require_evidence="hashed")
    assert outcome.column("evidence") == {"sdex": "hashed", "soroswap": "hashed"}
    assert outcome.verdict.passes


def test_a_rewrite_that_is_not_undone_is_tallied_and_lowers_event_evidence(judge, history):
    outcome = judge(history, from_ledger=FIRST, to_ledger=FIRST + 6, require_evidence="hashed")
    assert outcome.column("lake_complete") == {"sdex": True, "soroswap": True}
    assert outcome.column("evidence") == {"sdex": "hashed", "soroswap": "counted"}
    assert outcome.column("unproved_call_count") == {"sdex": 0, "soroswap": 1}
    assert outcome.column("is_passing") == {"sdex": True, "soroswap": False}


def test_an_imitation_or_a_rewrite_in_protocol_23_is_a_hash_mismatch(judge, history):
    outcome = judge(history, from_ledger=FIRST)
    assert outcome.spans("soroswap", "hash_mismatch") == [(FIRST + 7, FIRST + 7), (FIRST + 8, FIRST + 8)]
    assert outcome.column("lake_watermark_ledger") == {"sdex": FIRST + 8, "soroswap": FIRST + 6}


def test_a_soroban_only_lake_proves_events_and_nothing_classic(judge, tmp_path):
    chain = Chain()
    chain.close(new_pair(), Payment())
    chain.close(Trade([Atom(1, 2)]), emit(sync(), swap(1, 2)))
    lake = load_ledgers(chain.ledgers, tmp_path, PUBNET, soroban_only=True)
    outcome = judge(lake, ["sdex", "soroswap", "sep41_transfers"], from_ledger=FIRST)
    assert not outcome.verdict.findings
    assert outcome.column("lake_complete") == {"soroswap": True, "sdex": False, "sep41_transfers": False}
    assert outcome.column("status")["sdex"] == "unverified"
    assert outcome.column("evidence")["soroswap"] == "hashed"


def test_an_event_slipped_into_a_classic_operation_is_a_hash_mismatch(judge, tmp_path):
    chain = Chain()
    chain.close(new_pair(), Payment())
    lake = LakeRows(load_ledgers(chain.ledgers, tmp_path, PUBNET))
    topics = [topic.to_xdr_bytes() for topic in sync().topics]
    forged = {"contract_id": PAIR, "topics_xdr": topics, "data_xdr": sync().data.to_xdr_bytes()}
    lake.rows["contract_events"][FIRST][-1].update(forged)
    outcome = judge(lake.save(), from_ledger=FIRST)
    assert outcome.spans("soroswap", "hash_mismatch") == [(FIRST, FIRST)]
    assert outcome.column("evidence") == {"soroswap": "counted", "sdex": "hashed"}
