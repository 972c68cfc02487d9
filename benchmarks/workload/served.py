"""The served tables of a healthy StellarIndex, stated from what the recipes put into the ledgers."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from benchmarks.workload.lake_schema import INT, TEXT, TEXTS, TIME
from benchmarks.workload.ledgers import Placed, close_time
from benchmarks.workload.population import LONG_CODE, SHORT_CODE, Population
from benchmarks.workload.tables import table
from benchmarks.workload.templates import as_binary, as_hex

AMOUNT = pa.decimal128(38, 0)


def _schema(time_column: str, tx_hash: pa.DataType = TEXT, **columns: pa.DataType) -> pa.Schema:
    return pa.schema({"ledger": INT, "tx_hash": tx_hash, "op_index": INT, time_column: TIME, **columns})


EVENT = {"contract_id": TEXT, "event_index": INT}
SCHEMAS = {
    "trades": _schema(
        "ts",
        source=TEXT,
        base_asset=TEXT,
        quote_asset=TEXT,
        base_amount=AMOUNT,
        quote_amount=AMOUNT,
        taker=TEXT,
        maker=TEXT,
    ),
    "sep41_transfers": _schema(
        "ledger_close_time",
        pa.binary(),
        **EVENT,
        event_kind=TEXT,
        from_addr=TEXT,
        to_addr=TEXT,
        amount=AMOUNT,
        live_until_ledger=INT,
        authorized=pa.bool_(),
    ),
    "sep41_supply_events": _schema("observed_at", **EVENT, event_kind=TEXT, counterparty=TEXT, amount=AMOUNT),
    "aquarius_reserves": _schema("ledger_close_time", **EVENT, token_index=INT, reserve=AMOUNT),
    "soroswap_router_swaps": _schema(
        "ledger_close_time",
        contract_id=TEXT,
        function_name=TEXT,
        recipient=TEXT,
        path=TEXTS,
        amount_in=AMOUNT,
        amount_out=AMOUNT,
        call_sig=TEXT,
    ),
}


def served_tables(dealt: list[Placed]) -> dict[str, pa.Table]:
    parts = defaultdict(list)
    for placed in dealt:
        if not placed.transactions.kind.is_successful:
            continue
        for run in placed.transactions.runs:
            ledger = placed.ledger.repeat(run.length)
            hashes = placed.transactions.hashes.repeat(run.length, axis=0)
            tx_hash = {TEXT: as_hex(hashes), pa.binary(): as_binary(hashes)}
            op_index = run.first + np.arange(len(ledger)) % run.length
            for rows in run.operations.served:
                schema = SCHEMAS[rows.table]
                columns = {"ledger": ledger, "tx_hash": tx_hash[schema.field("tx_hash").type]}
                columns |= {field.name: close_time(ledger) for field in schema if field.type == TIME}
                columns |= {"op_index": op_index * rows.stride + rows.offset, **rows.columns}
                stored = table(len(ledger), columns, schema)
                parts[rows.table].append(stored if rows.kept is None else stored.filter(rows.kept))
    return {
        name: pa.concat_tables([schema.empty_table(), *parts[name]]).sort_by("ledger")
        for name, schema in SCHEMAS.items()
    }


def soroswap_pairs(population: Population) -> pa.Table:
    pairs = population.soroswap_pairs.text
    first, second = (population.assets[kind].contract.text[: len(pairs)] for kind in (SHORT_CODE, LONG_CODE))
    return pa.table({"pair_strkey": pairs, "token0_strkey": first, "token1_strkey": second})


def registry(tokens: pa.Array) -> pa.Table:
    sources = [source for source in ("sep41_transfers", "sep41_supply") for _ in tokens]
    return pa.table({"source": sources, "contract_id": pa.concat_arrays([tokens, tokens])})
