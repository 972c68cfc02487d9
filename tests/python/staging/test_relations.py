"""Sound ledgers stage as stellar-sdk reads them, wherever they are kept."""

import shutil
from pathlib import Path

import pytest
import zstandard
from stellar_sdk import xdr

from fixtures.chain import PUBNET, Chain
from fixtures.operations import Payment
from fixtures.values import ALICE, address
from oracles.real_ledgers import PASSPHRASES, real_ledgers
from oracles.sdk_lake import lake_rows
from oracles.sdk_relations import relations
from staging.harness import FIRST, as_bag, expected, loaded, staged, varied, with_header
from stellar_completeness.lake.inputs import RawObject, local_objects
from stellar_completeness.lake.loader import load
from stellar_completeness.staging.relations import NEEDS

CHAIN = varied()
EXPECTED = expected(CHAIN.ledgers)
# A lake that release 0.1.0 wrote, and the generated ledgers that it was given, as base64 lines.
FORMAT_1 = Path(__file__).parent / "format_1"


def test_every_relation_is_what_the_sdk_reads(kept):
    assert all(EXPECTED.values())
    staged(kept(CHAIN.ledgers)).assert_holds(EXPECTED)


def test_without_the_proof_only_the_hashes_are_left_out(kept):
    folder = kept(CHAIN.ledgers)
    plain, proved = staged(folder, has_hash_proof=False), staged(folder)
    assert plain.tables == proved.tables | {"hashes": proved.tables["hashes"][:0]}


@pytest.mark.parametrize("need", NEEDS)
def test_only_what_is_needed_is_staged(kept, need):
    found = staged(kept(CHAIN.ledgers), needs=[need])
    relation, is_kept = {
        "trades": ("operations", lambda row: row[6]),
        "calls": ("operations", lambda row: row[5]),
        "events": ("events", lambda row: row[6] != "fee"),
        "fee_events": ("events", lambda row: row[6] == "fee"),
    }.get(need, (need, bool))
    nothing = {name: [] for name in EXPECTED}
    found.assert_holds(
        nothing | {"ledgers": EXPECTED["ledgers"], relation: filter(is_kept, EXPECTED[relation])}
    )
    reads_events = need in ("events", "changed_keys", "transactions")
    counted = {"transactions", *["contract_events"] * reads_events, *["fee_events"] * (need == "fee_events")}
    assert set(found.column("census", "lake_table", is_absent=False)) == counted
    assert ("call" in found.column("hashes", "subject")) == reads_events


def test_each_transaction_and_call_has_its_hash(kept):
    found = staged(kept(CHAIN.ledgers))
    applied = [tx for ledger in CHAIN.ledgers for tx in ledger.transactions]
    assert found.column("hashes", "recomputed", subject="envelope") == [
        bytes.fromhex(tx.hash) for tx in applied
    ]
    calls = [tx.tx.operations[0] for tx in applied if tx.tx.is_soroban and tx.tx.is_successful]
    assert found.column("hashes", "recomputed", subject="call") == [
        call.result().tr.invoke_host_function_result.success.hash for call in calls
    ]


def test_the_census_counts_every_event_and_marks_what_the_meta_lacks(kept):
    found = staged(kept(CHAIN.ledgers))
    assert found.column("census", "counted", lake_table="transactions") == [5, 9, 0, 9, 4]
    assert found.column("census", "counted", lake_table="contract_events") == [0, 6, 0, 17, 6]
    assert found.column("census", "counted", lake_table="fee_events", is_absent=False) == [0, 9, 13]
    assert set(found.rows("census", "ledger_sequence", "lake_table", is_absent=True)) == {
        (ledger, name) for ledger in (FIRST, FIRST + 1) for name in ("classic_events", "fee_events")
    }


def test_a_lake_of_only_soroban_proves_its_calls_and_marks_the_rest_absent(tmp_path):
    found = staged(loaded(CHAIN.ledgers[2:], tmp_path, soroban_only=True))
    whole = expected(CHAIN.ledgers[2:])
    calls = [row for row in whole["operations"] if row[5]]
    found.assert_holds({"operations": calls, "events": [row for row in whole["events"] if row[6] == "call"]})
    assert found.column("ledgers", "event_count") == [None] * 3
    assert set(found.rows("census", "ledger_sequence", "lake_table", is_absent=True)) == {
        (ledger, name)
        for ledger in (FIRST + 3, FIRST + 4)
        for name in ("classic_transactions", "classic_events", "fee_events")
    }


def test_a_close_time_keeps_its_milliseconds(kept):
    chain = Chain()
    milliseconds = 1000 * chain.close(Payment()).close_time + 789
    signature = xdr.LedgerCloseValueSignature(
        xdr.NodeID(address(ALICE).address.account_id.account_id), xdr.Signature(bytes(64))
    )
    value = xdr.StellarValueSignedMsValue(xdr.TimePointMs(xdr.Uint64(milliseconds)), signature)
    extension = xdr.StellarValueExt(xdr.StellarValueType.STELLAR_VALUE_SIGNED_MS, signed_ms_value=value)
    with_header(chain, lambda header: setattr(header.scp_value, "ext", extension))
    found = staged(kept(chain.ledgers))
    assert (found.column("ledgers", "closed_at"), found.faults) == ([milliseconds], set())


@pytest.mark.parametrize(("first", "faults"), [(1, set()), (2, {(2, "results")})])
def test_only_ledger_1_has_no_result_set(kept, first, faults):
    chain = Chain(first=first)
    chain.close()
    with_header(chain, lambda header: setattr(header, "tx_set_result_hash", xdr.Hash(bytes(32))))
    assert staged(kept(chain.ledgers)).faults == faults


def test_a_lake_of_format_1_stages_whole_and_takes_new_parts(tmp_path):
    lake = shutil.copytree(FORMAT_1 / "lake", tmp_path / "lake")
    lines = zstandard.decompress((FORMAT_1 / "ledgers.b64.zst").read_bytes()).split()
    whole = relations(lake_rows([xdr.LedgerCloseMeta.from_xdr(line.decode()) for line in lines], PUBNET))

    def check(last, with_fees):
        found = staged(lake)
        rows = {name: [row for row in rows if row[0] <= last] for name, rows in whole.items()}
        rows["events"] = [row for row in rows["events"] if row[6] != "fee" or row[0] in with_fees]
        found.assert_holds(rows)
        absent = found.column("census", "ledger_sequence", lake_table="fee_events", is_absent=True)
        assert absent == [ledger for ledger in found.ledgers if ledger not in {*with_fees, FIRST + 1}]

    check(FIRST + 3, [])
    report = load([RawObject("lines", lambda: b"\n".join(lines))], lake, PUBNET)
    assert (report.written, report.already_held) == (1, 4)
    check(FIRST + 4, [FIRST + 4])
    load([RawObject("line", lambda: lines[2])], lake, PUBNET, replace=True)
    check(FIRST + 4, [FIRST + 2, FIRST + 4])
    # A replacing load that is killed leaves the old part beside the new one.
    shutil.copytree(FORMAT_1 / "lake", lake, dirs_exist_ok=True)
    check(FIRST + 4, [FIRST + 2, FIRST + 4])


@pytest.mark.xdist_group("real ledgers")
@pytest.mark.parametrize("network", PASSPHRASES)
def test_real_ledgers_stage_as_the_sdk_reads_them_and_every_hash_recomputes(realdata, tmp_path, network):
    folder, passphrase = realdata / "ledger-meta" / network, PASSPHRASES[network]
    found = staged(folder, passphrase=passphrase)
    found.assert_holds(relations(real_ledgers(realdata, network)[1]))
    load(local_objects([folder], passphrase), tmp_path, passphrase)
    from_lake = staged(tmp_path, passphrase=passphrase)
    assert from_lake.faults == set()
    for name in ("ledgers", "transactions", "operations", "events", "changed_keys", "census"):
        assert as_bag(from_lake.rows(name)) == as_bag(found.rows(name))
