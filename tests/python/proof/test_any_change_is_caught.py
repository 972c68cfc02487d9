"""Hundreds of ledgers, each damaged once and given a census to match, are judged in one build."""

import os
from functools import partial
from random import Random
from shutil import copytree

import pytest
from stellar_sdk import xdr

from fixtures.cells import CELL_CHANGES, NOTHING
from fixtures.chain import PUBNET, Chain
from fixtures.lake_rows import LakeRows, load_ledgers
from fixtures.operations import Atom, Call, Event, Payment, Trade, emit
from fixtures.transactions import Tx
from fixtures.values import ALICE, TOKEN_A, TOKEN_B, address, digest, i128, string, struct, symbol

pytestmark = pytest.mark.xdist_group("proof")

SEED = int(os.environ.get("STELLAR_COMPLETENESS_SEED", "1"))
# The empty ledgers on either side of a damaged one take any row that is moved.
STRIDE = 3
CHECKS_IN_THE_MODEL = 23
TRADE, TWO_EVENTS, FAILED_TRADE, BUMPED_CALL, FAILED_CALL, QUIET_CALL, PAYMENT = range(7)


def busy_ledger(random):
    amount = random.randrange(10, 2**60)
    first = Event(TOKEN_A, [symbol("paid"), address(ALICE), i128(amount)], struct(amount=i128(amount)))
    second = Event(TOKEN_B, [string("Pool"), symbol("synced")], i128(amount))
    return (
        Trade([Atom(amount, 3), Atom(5, 7)]),
        emit(first, second),
        Tx(Trade([Atom(2, amount)]), fails=True),
        Tx(Call(TOKEN_A, events=[second], returns=i128(amount)), fee_bump=True),
        Tx(emit(first), fails=True),
        Call(TOKEN_B),
        Payment(amount),
    )


def change_cell(table, column, change, rows, random):
    row = random.choice([row for row in rows[table] if row[column] is not None])
    row[column] = change(row[column], random)


def lose_a_row(table, rows, random):
    rows[table].remove(random.choice(rows[table]))


def lose_the_last_transaction(rows, random):
    rows["transactions"].pop()


def lose_every_row(rows, random):
    rows["transactions"].clear()
    rows["contract_events"].clear()


def lose_all_events_of_a_call(rows, random):
    del rows["contract_events"][:2]


def swap_indexes(table, column, rows, random):
    first, second = rows[table][:2]
    first[column], second[column] = second[column], first[column]


def repeat_a_transaction(rows, random):
    rows["transactions"].append(rows["transactions"][TRADE] | {"tx_index": len(rows["transactions"])})


def add_an_event(tx_index, event_index, rows, random):
    tx_hash = rows["transactions"][min(tx_index, PAYMENT)]["tx_hash"]
    place = {"tx_index": tx_index, "tx_hash": tx_hash, "event_index": event_index}
    rows["contract_events"].append(rows["contract_events"][0] | place)


def move_an_event_to_a_classic_transaction(rows, random):
    add_an_event(PAYMENT, 0, rows, random)
    del rows["contract_events"][2]


def move_the_data_into_the_last_topic(rows, random):
    event = rows["contract_events"][0]
    event["topics_xdr"][-1], event["data_xdr"] = event["topics_xdr"][-1] + event["data_xdr"], b""


def move_bytes_from_a_result_to_its_hash(rows, random):
    transaction = rows["transactions"][FAILED_TRADE]
    transaction["tx_hash"] += transaction["result_xdr"][:4]
    transaction["result_xdr"] = transaction["result_xdr"][4:]


def give_a_payment_a_return_value(rows, random):
    rows["transactions"][PAYMENT]["return_value_xdr"] = NOTHING


def put_in_the_header_of_another_ledger(rows, random):
    (ledger,) = rows["ledgers"]
    header = xdr.LedgerHeader.from_xdr_bytes(ledger["header_xdr"])
    header.ledger_seq = xdr.Uint32(7)
    ledger.update(header_xdr=header.to_xdr_bytes(), ledger_hash=digest(header.to_xdr_bytes()))


def damages():
    for table, columns in CELL_CHANGES.items():
        for column, changes in columns.items():
            for name, change in changes.items():
                yield f"{table}.{column}: {name}", partial(change_cell, table, column, change)
    for table, index in (("transactions", "tx_index"), ("contract_events", "event_index")):
        yield f"{table}: a row lost", partial(lose_a_row, table)
        yield f"{table}: two rows swapped", partial(swap_indexes, table, index)
    for place in ((TWO_EVENTS, 2), (QUIET_CALL, 0), (FAILED_CALL, 0), (FAILED_TRADE, 0), (99, 0)):
        yield f"an event added at {place}", partial(add_an_event, *place)
    for damage in (
        lose_the_last_transaction,
        lose_every_row,
        lose_all_events_of_a_call,
        repeat_a_transaction,
        move_an_event_to_a_classic_transaction,
        move_the_data_into_the_last_topic,
        move_bytes_from_a_result_to_its_hash,
        give_a_payment_a_return_value,
        put_in_the_header_of_another_ledger,
    ):
        yield damage.__name__, damage
    yield "intact", lambda rows, random: None


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """A lake, and what was done to each of its busy ledgers."""
    random, chain = Random(SEED), Chain(classic_events=False, fee_events=False, diagnostics=False)
    planned = {}
    for name, damage in [*damages()] * 3:
        chain.idle(STRIDE - 1)
        planned[chain.close(*busy_ledger(random)).sequence] = name, damage
    chain.idle(1)
    lake = LakeRows(load_ledgers(chain.ledgers, tmp_path_factory.mktemp("lake"), PUBNET))
    for ledger, (_, damage) in planned.items():
        damage({table: rows[ledger] for table, rows in lake.rows.items()}, random)
    return lake.save(), {ledger: name for ledger, (name, _) in planned.items()}


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("clickhouse", marks=pytest.mark.clickhouse)])
def test_every_damaged_ledger_is_a_hash_mismatch_and_no_other(judge, damaged, engine, request):
    lake, names = damaged
    if engine == "clickhouse":
        server = request.getfixturevalue("clickhouse")
        lake = server.url("default", folder=copytree(lake, server.lakes / "cells"), work_schema="cells_work")
    outcome = judge(lake, from_ledger=Chain.first, range_size=500)
    caught = {first for first, _ in outcome.spans("soroswap", "hash_mismatch")}
    assert len(names) > 300
    assert [name for ledger, name in names.items() if ledger not in caught] == ["intact"] * 3
    moved = {
        ledger + step for ledger, name in names.items() if ".ledger_sequence" in name for step in (-1, 1)
    }
    assert caught <= set(names) | moved

    checks = {row["detail"].partition(".")[0] for row in outcome.findings("soroswap", "hash_mismatch")}
    assert len(checks) == CHECKS_IN_THE_MODEL, checks

    caught = {first for first, _ in outcome.spans("sdex", "hash_mismatch")}
    for ledger, name in names.items():
        if name.startswith(("ledgers", "transactions")) and "return_value" not in name:
            assert ledger in caught, name
        elif "event" in name:
            assert ledger not in caught, name
