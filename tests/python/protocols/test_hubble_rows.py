"""Rows that Hubble's own pipeline made from pubnet, beside ours from the same raw data."""

import json
from collections import Counter, defaultdict
from datetime import datetime
from decimal import Decimal

import pytest
from stellar_sdk import xdr

from decoders.harness import decode, named, run
from fixtures.chain import PUBNET
from stellar_completeness.lake.extract import extract_tables


def golden(realdata, name):
    [path] = (realdata / "expected" / "stellar-etl").glob(name)
    return [json.loads(line) for line in path.read_text().splitlines()]


def close_meta(entry, transactions):
    envelopes = [xdr.TransactionEnvelope.from_xdr(row["tx_envelope"]) for row in transactions]
    applied = [
        xdr.TransactionResultMeta(
            xdr.TransactionResultPair.from_xdr(row["tx_result"]),
            xdr.LedgerEntryChanges([]),
            xdr.TransactionMeta.from_xdr(row["tx_meta"]),
        )
        for row in transactions
    ]
    tx_set = xdr.TransactionSet(entry.header.previous_ledger_hash, envelopes)
    return xdr.LedgerCloseMeta(0, v0=xdr.LedgerCloseMetaV0(entry, tx_set, applied, [], [])).to_xdr_bytes()


@pytest.fixture(scope="module")
def lake(realdata):
    """Our tables for 11 ledgers. Hubble's raw rows are in no order, but its fee rows give their places."""
    places = {row["transaction_hash"]: row["transaction_id"] for row in golden(realdata, "token_transfers/*")}

    def place(row):
        return places[xdr.TransactionResultPair.from_xdr(row["tx_result"]).transaction_hash.hash.hex()]

    ledgers = defaultdict(list)
    for row in sorted(golden(realdata, "ledger_transactions/*"), key=place):
        ledgers[row["tx_ledger_history"]].append(row)
    metas = (
        close_meta(xdr.LedgerHeaderHistoryEntry.from_xdr(entry), rows) for entry, rows in ledgers.items()
    )
    return {name: table.to_pylist() for name, table in extract_tables(metas, PUBNET).items()}


def operation_id(transaction, op_index):
    return transaction["ledger_sequence"] << 32 | (transaction["tx_index"] + 1) << 12 | op_index + 1


def our_trade_sides(transactions):
    envelopes, results = ([row[column] for row in transactions] for column in ("envelope_xdr", "result_xdr"))
    split = run("split_operations", ["trades"] * len(transactions), envelopes, results)
    for transaction, operations in zip(transactions, split, strict=True):
        for operation in operations:
            for trade in named("sdex", *run("decode_trades", [operation["result_xdr"]])):
                offer = (operation_id(transaction, operation["op_index"]), int(trade["offer_id"]))
                maker = (trade["maker"], trade["base_asset"], int(trade["base_amount"]))
                taker = (operation["operation_source"], trade["quote_asset"], int(trade["quote_amount"]))
                yield offer, maker, taker
                yield offer, taker, maker


def hubble_trade_side(effect):
    details = effect["details"]

    def leg(account, side):
        is_native = details[f"{side}_asset_type"] == "native"
        asset = (
            "native" if is_native else f"{details[f'{side}_asset_code']}-{details[f'{side}_asset_issuer']}"
        )
        return account, asset, int(Decimal(details[f"{side}_amount"]).scaleb(7))

    offer = (effect["operation_id"], details["offer_id"])
    return offer, leg(effect["address"], "sold"), leg(details["seller"], "bought")


def test_each_trade_effect_is_one_side_of_one_of_our_trades(realdata, lake):
    effects = [row for row in golden(realdata, "effects/*") if row["type_string"] == "trade"]

    assert len(effects) == 8
    assert Counter(our_trade_sides(lake["transactions"])) == Counter(map(hubble_trade_side, effects))


def test_the_token_transfers_are_ours(realdata, lake):
    transfers = [row for row in golden(realdata, "token_transfers/*") if row["event_topic"] == "transfer"]
    columns = ("operation_id", "transaction_hash", "contract_id", "from", "to", "amount_raw")

    ours = [
        (
            *(operation_id(event, event["op_index"]), event["tx_hash"].hex(), event["contract_id"]),
            *(row["from_address"], row["to_address"], row["amount"]),
        )
        for event in lake["contract_events"]
        for row in decode("sep41_transfers", "token", event["topics_xdr"], event["data_xdr"])
        if row["event_name"] == "transfer"
    ]

    assert len(transfers) == 18
    assert Counter(ours) == Counter(tuple(row[column] for column in columns) for row in transfers)


def test_406_headers_hash_to_hubbles_hashes_and_form_one_chain(realdata):
    ledgers = sorted(golden(realdata, "ledgers/2024*"), key=lambda row: row["sequence"])
    headers = [xdr.LedgerHeader.from_xdr(row["ledger_header"]).to_xdr_bytes() for row in ledgers]

    ours = [row for [row] in run("hash_header", headers)]

    assert [row["header_sequence"] for row in ours] == list(range(52_929_555, 52_929_555 + 406))
    assert [row["header_hash"].hex() for row in ours] == [row["ledger_hash"] for row in ledgers]
    assert [row["header_previous_hash"] for row in ours[1:]] == [row["header_hash"] for row in ours[:-1]]
    assert [row["header_close_time"] for row in ours] == [
        datetime.fromisoformat(row["closed_at"]).timestamp() for row in ledgers
    ]
