from collections import Counter

import pytest

from oracles.real_ledgers import real_ledgers
from oracles.sdk_lake import as_rows, read_lake
from stellar_completeness.chain.networks import PASSPHRASES
from stellar_completeness.lake.inputs import local_objects
from stellar_completeness.lake.loader import load
from stellar_completeness.lake.tables import SCHEMAS

pytestmark = pytest.mark.xdist_group("real ledgers")


@pytest.fixture(scope="module", params=["pubnet", "testnet"])
def loaded(request, realdata, tmp_path_factory):
    """One network's manifest entries, its lake's tables, and their rows as stellar-sdk reads them."""
    lake, passphrase = tmp_path_factory.mktemp("lake"), PASSPHRASES[request.param]
    load(local_objects([realdata / "ledger-meta" / request.param], passphrase), lake, passphrase)
    entries, rows = real_ledgers(realdata, request.param)
    return entries, read_lake(lake), rows


def test_every_ledger_loads_with_the_counts_of_the_manifest(loaded):
    entries, tables, _ = loaded
    ledgers = {row["ledger_sequence"]: row for row in tables["ledgers"].to_pylist()}
    transactions = tables["transactions"].select(["ledger_sequence", "is_successful"]).to_pylist()
    outcomes = Counter(tuple(row.values()) for row in transactions)
    events = Counter(tables["contract_events"]["ledger_sequence"].to_pylist())
    assert len(ledgers) == len(entries) > 20
    for entry in entries:
        sequence = int(entry["ledger"])
        row = ledgers[sequence]
        assert (row["ledger_hash"].hex(), row["previous_hash"].hex()) == (entry["hash"], entry["prev_hash"])
        assert row["protocol_version"] == int(entry["protocol"])
        assert (
            row["transaction_count"]
            == outcomes[sequence, True] + outcomes[sequence, False]
            == int(entry["txs"])
        )
        assert outcomes[sequence, False] == int(entry["failed_txs"])
        assert row["trade_count"] == int(entry["atoms"]) - int(entry["atoms_both_zero"])
        assert events[sequence] == int(entry["op_events"])
        assert (row["fee_event_count"] or 0) == int(entry["tx_events"])
        assert row["has_classic_events"] == (entry["txs"] == "0" or entry["tx_events"] != "0")


def test_every_stored_value_equals_what_the_sdk_reads(loaded):
    _, tables, expected = loaded
    assert {name: table.schema for name, table in tables.items()} == SCHEMAS
    assert as_rows(tables) == expected
