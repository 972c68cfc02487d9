"""The decoders on real pubnet bytes, checked against what stellar-sdk reads from the same bytes."""

import csv
import gzip
import json
from collections import defaultdict
from pathlib import Path

import pytest
from stellar_sdk import Network, scval, xdr

from decoders.harness import decode, decode_group, is_recognized, named, run
from stellar_completeness.lake.extract import extract_tables

ROOT = Path(__file__).parents[3]
SOROSWAP_PAIR = scval.to_string("SoroswapPair").to_xdr_bytes()


@pytest.fixture(scope="module")
def lake(realdata):
    files = sorted((realdata / "ledger-meta/pubnet/run").iterdir())
    return extract_tables(
        (gzip.decompress(file.read_bytes()) for file in files), Network.PUBLIC_NETWORK_PASSPHRASE
    )


@pytest.fixture(scope="module")
def operations(lake):
    """The events of each operation that holds a Soroban trade, by contract."""
    names = {scval.to_symbol("trade").to_xdr_bytes(), scval.to_string("swap").to_xdr_bytes(), SOROSWAP_PAIR}
    names.add(scval.to_symbol("swap").to_xdr_bytes())
    by_operation = defaultdict(list)
    for event in lake["contract_events"].to_pylist():
        by_operation[event["tx_hash"], event["op_index"]].append(event)
    return [
        events for events in by_operation.values() if any(event["topics_xdr"][0] in names for event in events)
    ]


def transfers_in(events):
    """(token, from, to, amount) of each transfer, read by stellar-sdk."""
    moves = []
    for event in events:
        name, *parties = map(scval.to_native, event["topics_xdr"])
        if name == "transfer":
            amount = scval.to_native(event["data_xdr"])
            amount = amount["amount"] if isinstance(amount, dict) else amount
            moves.append((event["contract_id"], parties[0].address, parties[1].address, str(amount)))
    return moves


def assert_moved(trade, pool, moves):
    assert (trade["base_asset"], pool, trade["base_amount"]) in [(token, to, n) for token, _, to, n in moves]
    assert (trade["quote_asset"], pool, trade["quote_amount"]) in [
        (token, by, n) for token, by, _, n in moves
    ]


def events_of(events, contract_id):
    return [
        (event["topics_xdr"], event["data_xdr"]) for event in events if event["contract_id"] == contract_id
    ]


def test_aquarius_trades_of_the_real_run_match_the_transfers_beside_them(operations):
    count = 0
    for events in operations:
        for event in events:
            for row in decode("aquarius", "pool", event["topics_xdr"], event["data_xdr"]):
                if row["kind"] == "trade":
                    assert_moved(row, event["contract_id"], transfers_in(events))
                    count += 1
    assert count == 11


def test_soroswap_trades_of_the_real_run_match_the_transfers_beside_them(operations):
    count = 0
    for events in operations:
        moves = transfers_in(events)
        for pair in {event["contract_id"] for event in events if event["topics_xdr"][0] == SOROSWAP_PAIR}:
            # A pair orders its tokens by address.
            tokens = {token for token, *parties, _ in moves if pair in parties}
            tokens = sorted(tokens, key=lambda token: scval.to_address(token).to_xdr_bytes())
            (trade,) = decode_group("soroswap", "pool", events_of(events, pair), ",".join(tokens))
            assert_moved(trade, pair, moves)
            count += 1
    assert count == 2


def test_phoenix_trade_of_the_real_run_matches_the_transfers_beside_it(operations):
    pools = [contract_id for contract_id, (source, _) in curated().items() if source == "phoenix"]
    count = 0
    for events in operations:
        for pool in {event["contract_id"] for event in events}.intersection(pools):
            (trade,) = decode_group("phoenix", "pool", events_of(events, pool))
            assert_moved(trade, pool, transfers_in(events))
            count += 1
    assert count == 1


def test_token_transfers_of_the_real_run_decode_as_the_sdk_reads_them(lake):
    events = lake["contract_events"].to_pylist()[::5]
    events = [
        event for event in events if event["topics_xdr"][0] == scval.to_symbol("transfer").to_xdr_bytes()
    ]
    columns = ([event[column] for event in events] for column in ("topics_xdr", "data_xdr"))
    decoded = run("decode_events", ["sep41_transfers"] * len(events), ["token"] * len(events), *columns)
    ours = [named("sep41_transfers", rows)[0] for rows in decoded]
    assert len(ours) > 500
    assert [(row["from_address"], row["to_address"], row["amount"]) for row in ours] == [
        move[1:] for move in transfers_in(events)
    ]


def test_captured_swaps_that_pay_in_on_both_sides_are_no_trades(realdata):
    lines = (realdata / "contract-events/captured-events.jsonl").read_text().splitlines()
    pairs = defaultdict(list)
    for capture in map(json.loads, lines):
        if capture["source"] == "soroswap":
            pairs[capture["contract_id"]].append(parsed(capture))
    assert len(pairs) == 2
    for events in pairs.values():
        assert all(is_recognized("soroswap", "pool", *event) for event in events)
        assert decode_group("soroswap", "pool", events, "T0,T1") == []


def parsed(capture):
    return [xdr.SCVal.from_xdr(topic) for topic in capture["topics"]], xdr.SCVal.from_xdr(capture["value"])


def curated():
    with (ROOT / "python_udfs/stellar_completeness/decoders/curated_contracts.csv").open() as file:
        return {row["contract_id"]: (row["source"], row["role"]) for row in csv.DictReader(file)}
