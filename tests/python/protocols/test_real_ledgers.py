"""Every event that a source's contract emitted in the real pubnet ledgers."""

from collections import Counter, defaultdict

import pyarrow.parquet as pq
import pytest
from stellar_sdk import scval, xdr

from decoders.harness import is_recognized, named, run
from fixtures.chain import PUBNET
from fixtures.values import TOKEN_A, TOKEN_B
from protocols.decoding import catalogue, owners_of, shape_of
from stellar_completeness.lake.inputs import local_objects
from stellar_completeness.lake.loader import load

# Their factories announced these before the ledgers that we have.
CHILDREN = {"CAJJZS": "blend", "CAM7DY": "soroswap", "CATUJX": "soroswap"}


@pytest.fixture(scope="module")
def lake(realdata, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real_lake")
    load(local_objects([realdata / "ledger-meta" / "pubnet"], PUBNET), folder, PUBNET)
    tables = ("contract_events", "transactions", "contract_data_keys")
    return {table: pq.read_table(folder / table).to_pylist() for table in tables}


@pytest.fixture(scope="module")
def owned(lake):
    """The events of each source, role, contract and operation."""
    groups = defaultdict(list)
    for event in lake["contract_events"]:
        contract = event["contract_id"]
        for source, role in owners_of(contract, CHILDREN.get(contract[:6])).items():
            groups[source, role, contract, event["tx_hash"], event["op_index"]].append(event)
    return groups


@pytest.fixture(scope="module")
def rows(lake, owned):
    decoded = defaultdict(list)
    for (source, role, contract, tx_hash, _), events in owned.items():
        indexes, topics, bodies = (
            [event[column] for event in events] for column in ("event_index", "topics_xdr", "data_xdr")
        )
        if catalogue()[source].is_grouped:
            gate = (source, role, contract, f"{TOKEN_A},{TOKEN_B}")
            group = (
                *gate,
                indexes,
                list(map(b"".join, topics)),
                bodies,
                *call_and_keys(lake, contract, tx_hash),
            )
            found = run("decode_event_groups", *([value] for value in group))
        else:
            found = run("decode_events", [source] * len(events), [role] * len(events), topics, bodies)
        decoded[source] += named(source, [row for of_event in found for row in of_event])
    return decoded


def call_and_keys(lake, contract, tx_hash):
    [transaction] = (row for row in lake["transactions"] if row["tx_hash"] == tx_hash)
    envelope = xdr.TransactionEnvelope.from_xdr_bytes(transaction["envelope_xdr"])
    [call] = (envelope.v1 or envelope.fee_bump.tx.inner_tx.v1).tx.operations
    keys = (
        row
        for row in lake["contract_data_keys"]
        if (row["tx_hash"], row["contract_id"]) == (tx_hash, contract)
    )
    return call.body.to_xdr_bytes(), [row["key_xdr"] for row in keys]


def test_every_event_of_an_owned_contract_is_recognised(owned):
    samples = {}
    for (source, role, *_), events in owned.items():
        for event in events:
            *topics, body = map(xdr.SCVal.from_xdr_bytes, [*event["topics_xdr"], event["data_xdr"]])
            samples[source, role, shape_of(topics, body)] = topics, body

    unknown = [key for key, event in samples.items() if not is_recognized(*key[:2], *event)]

    assert len(samples) > 30
    assert unknown == []


def test_every_event_of_an_owned_contract_decodes(rows):
    counts = Counter((source, row.get("kind", "problem")) for source, found in rows.items() for row in found)

    # As stellar-sdk counts the events. Each of Aquarius's 12 reserve updates holds two tokens.
    assert counts.pop(("redstone", "price")) > 0
    assert counts == {
        ("aquarius", "trade"): 12,
        ("aquarius", "reserve"): 24,
        ("aquarius", "reward"): 2,
        ("blend", "position"): 1,
        ("defindex", "flow"): 2,
        ("phoenix", "trade"): 1,
        ("phoenix", "stake"): 1,
        ("sep41_supply", "supply"): 25,
        ("sep41_transfers", "transfer"): 1274,
        ("soroswap", "trade"): 2,
    }


def test_a_defindex_deposit_is_one_amount_in_the_vault_its_strategy_and_the_blend_pool(rows):
    [supplied] = rows["blend"]
    layers = {row["layer"]: row for row in rows["defindex"]}

    assert layers["vault"]["amounts"] == layers["strategy"]["amount"] == supplied["token_amount"]


def test_redstone_prices_go_to_the_feeds_whose_stored_price_changed(lake, owned, rows):
    [(contract, tx_hash)] = (key[2:4] for key in owned if key[0] == "redstone")
    _, keys = call_and_keys(lake, contract, tx_hash)

    assert sorted(row["symbol"] for row in rows["redstone"]) == sorted(map(scval.to_native, keys))
