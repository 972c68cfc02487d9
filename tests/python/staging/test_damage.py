"""Whatever is changed in a ledger, a census row or a hash shows it."""

import os
from collections import defaultdict
from functools import partial
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from stellar_sdk import xdr

from fixtures.cells import BYTES, CELL_CHANGES, INTEGER, NOTHING, STRKEY
from fixtures.chain import TESTNET, Chain, write_ledgers
from fixtures.operations import Atom, Call, Event, Payment, Trade, emit
from fixtures.transactions import Tx
from fixtures.values import ALICE, GOLD, TOKEN_A, TOKEN_B, USD, boolean, digest, i128, string, symbol
from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED, corrupt
from oracles.sdk_lake import TABLES, read_lake
from staging.harness import FIRST, PAID, SYNCED, UPGRADED, edit_lake, loaded, staged, varied
from stellar_completeness.errors import UserError

SEED = int(os.environ.get("STELLAR_COMPLETENESS_SEED", "1"))
TRADE, TWO_EVENTS, FAILED_TRADE, BUMPED_CALL, FAILED_CALL, QUIET_CALL, PAYMENT = range(7)
BUSY = (
    Trade([Atom(4, 3)]),
    emit(PAID, SYNCED),
    Tx(Trade([Atom(2, 9)]), fails=True),
    Tx(Call(TOKEN_A, events=[SYNCED], returns=i128(5)), fee_bump=True),
    Tx(emit(PAID), fails=True),
    Call(TOKEN_B),
    Payment(),
)
PLACE = {"ledger_sequence": INTEGER, "tx_index": INTEGER, "tx_hash": BYTES, "contract_id": STRKEY}


def change_cell(table, column, change, rows, random):
    row = random.choice([row for row in rows[table] if row[column] is not None])
    row[column] = change(row[column], random)


def edit_row(table, index, edit, rows, random):
    rows[table][index] |= edit(rows[table][index])


def swap_indexes(table, column, rows, random):
    first, second = rows[table][:2]
    first[column], second[column] = second[column], first[column]


def add_an_event(tx_index, event_index, rows, random):
    place = {"tx_index": tx_index, "tx_hash": rows["transactions"][min(tx_index, PAYMENT)]["tx_hash"]}
    rows["contract_events"].append(rows["contract_events"][0] | place | {"event_index": event_index})


def another_header(row):
    header = xdr.LedgerHeader.from_xdr_bytes(row["header_xdr"])
    header.ledger_seq = xdr.Uint32(7)
    return {"header_xdr": header.to_xdr_bytes(), "ledger_hash": digest(header.to_xdr_bytes())}


def data_in_topic(row):
    return {"topics_xdr": [*row["topics_xdr"][:-1], row["topics_xdr"][-1] + row["data_xdr"]], "data_xdr": b""}


def result_in_hash(row):
    return {"tx_hash": row["tx_hash"] + row["result_xdr"][:4], "result_xdr": row["result_xdr"][4:]}


def damages():
    """A name, the subject that must fail if it is known, and the edit."""
    for table, columns in (CELL_CHANGES | {"fee_events": PLACE}).items():
        for column, changes in columns.items():
            for name, change in changes.items():
                yield f"{table}.{column}: {name}", None, partial(change_cell, table, column, change)
    for table, index, subject in (
        ("transactions", "tx_index", "results"),
        ("contract_events", "event_index", "call"),
    ):
        yield "first row lost", subject, lambda rows, _, table=table: rows[table].pop(0)
        yield "last row lost", subject, lambda rows, _, table=table: rows[table].pop()
        yield "every row lost", subject, lambda rows, _, table=table: rows[table].clear()
        yield "rows swapped", subject, partial(swap_indexes, table, index)
    added = {TWO_EVENTS: "call", QUIET_CALL: "call", PAYMENT: "asset_contract"}
    for index in (*added, FAILED_CALL, FAILED_TRADE, 99):
        event_index = 2 * (index == TWO_EVENTS)
        yield (
            f"event added to {index}",
            added.get(index, "event_owner"),
            partial(add_an_event, index, event_index),
        )
    for subject, *place in (
        ("ledger_sequence", "ledgers", 0, another_header),
        ("call", "contract_events", 0, data_in_topic),
        ("results", "transactions", FAILED_TRADE, result_in_hash),
        ("success", "transactions", PAYMENT, lambda row: {"return_value_xdr": NOTHING}),
        ("event_owner", "fee_events", 0, lambda row: {"stage": 3}),
    ):
        yield subject, subject, partial(edit_row, *place)


def busy_lake(folder, edits, random):
    """An edited ledger for each edit. The empty ones on either side take any row that is moved."""
    chain = Chain(classic_events=False, diagnostics=False)
    chain.idle(1)
    numbers = [(chain.close(*BUSY).sequence, chain.idle(2))[0] for _ in edits]
    tables, rows = read_lake(loaded(chain.ledgers, folder)), defaultdict(lambda: defaultdict(list))
    for name, table in tables.items():
        for row in table.to_pylist():
            rows[row["ledger_sequence"]][name].append(row)
    for ledger, edit in zip(numbers, edits, strict=True):
        edit(rows[ledger], random)
    for name, table in tables.items():
        for path in list((folder / name).glob("*/*")):
            path.unlink()
        held = [row for ledger in rows.values() for row in ledger[name]]
        pq.write_table(pa.Table.from_pylist(held, table.schema), folder / name / "all.parquet")
    return numbers


def test_every_change_to_the_lake_fails_a_hash_of_its_own_ledger(tmp_path):
    names, subjects, edits = zip(*damages(), ("intact", None, lambda rows, random: None), strict=True)
    numbers = busy_lake(tmp_path, edits, Random(SEED))
    found, failed = staged(tmp_path), defaultdict(set)
    for ledger, fault in found.faults:
        failed[ledger].add(fault)
    assert len(names) > 100
    for ledger, name, subject in zip(numbers[:-1], names, subjects, strict=False):
        # No hash covers a fee event, so one that leaves its place is missed only by the census.
        is_moved_fee = name.startswith(("fee_events.ledger_sequence", "fee_events.tx_index"))
        hashes = {fault for fault in failed.pop(ledger, ()) if is_moved_fee or " of " not in fault}
        assert subject in hashes if subject else hashes, name
        if ".ledger_sequence" in name:
            failed.pop(ledger + (1 if "plus" in name else -1), None)
    assert not failed
    assert {row["subject"] for row in found.failed_hashes} == set(found.column("hashes", "subject"))


def test_fuzzed_cells_are_a_fault_of_their_ledger(tmp_path):
    def damage(rows, random):
        table = random.choice(TABLES[:3])
        row = random.choice(rows[table])
        column = random.choice([name for name, value in row.items() if isinstance(value, bytes | list)])
        value, before = row[column], repr(row[column])
        while repr(row[column]) == before:
            is_list = isinstance(value, list)
            row[column] = [corrupt(random, item) for item in value] if is_list else corrupt(random, value)

    numbers = busy_lake(tmp_path, [damage] * (FUZZ_INPUTS // 50), Random(FUZZ_SEED))
    assert {row["ledger_sequence"] for row in staged(tmp_path).failed_hashes} == set(numbers)


def test_fuzzed_meta_is_refused_or_staged(tmp_path):
    random, metas = Random(FUZZ_SEED), [ledger.meta.to_xdr_bytes() for ledger in varied().ledgers]
    outcomes = set()
    for number in range(FUZZ_INPUTS // 50):
        (path := tmp_path / str(number)).write_bytes(corrupt(random, random.choice(metas)))
        try:
            outcomes.add(bool(staged(path).faults))
        except UserError:
            outcomes.add(None)
    assert outcomes == {None, False, True}


@pytest.fixture
def lake(tmp_path):
    return loaded([Chain().close(*BUSY, emit(UPGRADED, Event(TOKEN_A, [])))], tmp_path)


def where(change, **cells):
    """An edit that changes the rows with these cells, or with None drops them."""
    return lambda row: [row] if not cells.items() <= row.items() else [] if change is None else [row | change]


@pytest.mark.parametrize(
    ("table", "edit", "counted", "held"),
    [
        ("transactions", where(None, tx_index=FAILED_TRADE), 8, 7),
        ("transactions", where({"envelope_xdr": None}, tx_index=PAYMENT), 8, 7),
        ("transactions", where({"result_xdr": None}, tx_index=PAYMENT), 8, 7),
        ("transactions", lambda row: {0: [], 1: [row, row]}.get(row["tx_index"], [row]), 8, 7),
        ("contract_events", where(None, tx_index=PAYMENT), 6, 5),
        ("contract_events", where(None, event_type=0), 8, 7),
        ("contract_events", where(None, topics_xdr=[]), 8, 7),
        ("contract_events", where({"event_type": 0}, tx_index=PAYMENT), 6, 5),
        ("fee_events", where(None, tx_index=FAILED_TRADE), 8, 7),
    ],
)
def test_without_the_proof_the_census_misses_a_lost_row(lake, table, edit, counted, held):
    found = staged(edit_lake(lake, table, edit), has_hash_proof=False)
    assert found.faults == {(FIRST, f"census of {table}")}
    assert found.rows("census", "counted", "held", lake_table=table) == [(counted, held)]


@pytest.mark.parametrize("column", ["transaction_count", "event_count"])
def test_a_census_that_is_null_agrees_with_nothing(lake, column):
    assert len(staged(edit_lake(lake, "ledgers", where({column: None}))).faults) == 1


def test_a_result_tells_whether_its_transaction_succeeded_whatever_the_column_says(lake):
    before = staged(lake, has_hash_proof=False)
    edit_lake(lake, "transactions", lambda row: [row | {"is_successful": not row["is_successful"]}])
    assert staged(lake, has_hash_proof=False).tables == before.tables


TWO_TRADES = Chain().close(Tx(BUSY[TRADE], BUSY[TRADE])).transactions[0]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"envelope_xdr": TWO_TRADES.envelope.to_xdr_bytes()}, "has 2 operations but 1 results"),
        ({"result_xdr": TWO_TRADES.pair.result.to_xdr_bytes()}, "has 1 operations but 2 results"),
        ({"envelope_xdr": bytes(8)}, "envelope cannot be read. The XDR ends"),
        ({"result_xdr": TWO_TRADES.pair.result.to_xdr_bytes() + b"x"}, "result cannot be read. The XDR has"),
        ({"result_xdr": None}, "result cannot be read"),
    ],
)
def test_a_transaction_that_cannot_be_read_is_one_operation_with_a_problem(lake, change, problem):
    edit_lake(lake, "transactions", where(change, tx_index=TRADE))
    found = staged(lake, needs=["trades"], has_hash_proof=False)
    [(index, op_index, sentence)] = found.rows("operations", "tx_index", "op_index", "problem")
    assert (index, op_index, problem in sentence) == (TRADE, None, True)
    assert set(staged(lake, needs=["calls"]).column("operations", "problem")) == {None}


def test_in_meta_too_a_result_needs_an_operation_for_each_of_its_own(tmp_path):
    ledger = Chain().close(Tx(Payment(), Payment()))
    ledger.transactions[0].pair.result.result.results.pop()
    found = staged(write_ledgers([ledger], tmp_path), needs=["trades"], has_hash_proof=False)
    assert found.column("operations", "problem") == ["The transaction has 2 operations but 1 results."]


def label(text):
    return {"topics_xdr": [symbol("transfer").to_xdr_bytes(), string(text).to_xdr_bytes()]}


@pytest.mark.parametrize(
    ("change", "subject"),
    [
        ({"contract_id": TOKEN_A}, "asset_contract"),
        ({"contract_id": None}, "asset_contract"),
        ({"topics_xdr": []}, "asset_contract"),
        ({"topics_xdr": [symbol("native").to_xdr_bytes()]}, "asset_contract"),
        (label("native"), "asset_contract"),
        (label(GOLD.replace("-", ":")), "asset_contract"),
        (label(USD.replace("-", "\0:")), "asset_contract"),
        (label(USD), "asset_contract"),
        (label(USD.replace("-", ":")[:-1] + "a"), "asset_contract"),
        (label(f"THIRTEENCHARS:{ALICE}"), "asset_contract"),
        ({"op_index": 1}, "event_owner"),
        ({"event_index": None}, "event_owner"),
    ],
)
def test_a_classic_event_must_be_of_its_assets_contract_and_of_an_operation(tmp_path, change, subject):
    chain = Chain()
    for _ in range(3):
        chain.close(Payment(asset=USD))
    loaded(chain.ledgers, tmp_path)
    edit_lake(
        tmp_path, "contract_events", lambda row: [row | (change if row["ledger_sequence"] > FIRST else {})]
    )
    found = staged(tmp_path)
    emitter = change.get("contract_id", chain.ledgers[0].transactions[0].events[0][0].contract)
    assert [tuple(row.values())[:4] for row in found.failed_hashes] == [
        (ledger.sequence, bytes.fromhex(ledger.transactions[0].hash), emitter, subject)
        for ledger in chain.ledgers[1:]
    ]


def test_a_return_value_cannot_swallow_the_events(tmp_path):
    call = emit(Event(TOKEN_A, [symbol("paused")], boolean(False)))
    preimage = xdr.InvokeHostFunctionSuccessPreImage(call.returns, [call.events[0].to_xdr()]).to_xdr_bytes()
    assert preimage.endswith(bytes(4))
    edit_lake(loaded([Chain().close(call)], tmp_path), "contract_events", where(None))
    edit_lake(tmp_path, "transactions", where({"return_value_xdr": preimage[:-4]}))
    assert (FIRST, "call") in staged(tmp_path).faults


def alter_an_envelope(ledger, steps):
    ledger.transactions[PAYMENT].envelope.v1.tx.fee = xdr.Uint32(1)


def alter_a_result(ledger, steps):
    steps[TRADE].result.result.fee_charged = xdr.Int64(1)


def hang_an_event_on_a_payment(ledger, steps):
    steps[PAYMENT].tx_apply_processing.v4.operations[0].events.append(SYNCED.to_xdr())


def hang_an_event_on_a_fee(ledger, steps):
    steps[PAYMENT].tx_apply_processing.v4.events[0].event = SYNCED.to_xdr()


def lose_a_return_value(ledger, steps):
    steps[QUIET_CALL].tx_apply_processing.v4.soroban_meta = None


@pytest.mark.parametrize(
    ("edit", "faults"),
    [
        (lambda ledger, steps: setattr(ledger.header, "base_fee", xdr.Uint32(1)), {"header"}),
        (alter_an_envelope, {"envelope", "census of transactions"}),
        (alter_a_result, {"results"}),
        (lambda ledger, steps: steps.pop(), {"results", "census of transactions"}),
        (lambda ledger, steps: steps.clear(), {"results", "census of transactions"}),
        (lambda ledger, steps: steps.reverse(), {"results"}),
        (lambda ledger, steps: steps[TWO_EVENTS].tx_apply_processing.v4.operations[0].events.pop(), {"call"}),
        (hang_an_event_on_a_payment, {"asset_contract"}),
        (hang_an_event_on_a_fee, {"asset_contract"}),
        (lose_a_return_value, {"success", "call"}),
    ],
)
def test_forged_meta_is_a_fault_and_no_error(tmp_path, edit, faults):
    ledger = Chain().close(*BUSY)
    edit(ledger, ledger.meta.v2.tx_processing)
    assert staged(write_ledgers([ledger], tmp_path)).faults == {(FIRST, fault) for fault in faults}


def test_meta_of_another_network_is_an_error(tmp_path):
    write_ledgers([Chain(passphrase=TESTNET).close(*BUSY)], tmp_path)
    with pytest.raises(UserError, match="is from testnet, not pubnet"):
        staged(tmp_path)
