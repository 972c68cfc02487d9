"""The rows that StellarIndex's lake holds for dealt transactions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.workload import ledgers
from benchmarks.workload.lake_schema import SCHEMAS, SORT_KEYS
from benchmarks.workload.ledgers import Ledger, Placed, close_time
from benchmarks.workload.tables import table
from benchmarks.workload.templates import Integers, Xdr, as_base64, as_hex, pack
from benchmarks.workload.transactions import Run, operation_body, operation_result


def lake_tables(dealt: list[Placed], closed: list[Ledger]) -> dict[str, pa.Table]:
    parts = defaultdict(list)
    for placed in dealt:
        for name, columns in _transaction_rows(placed):
            parts[name].append(_lake_table(name, columns))
    parts["ledgers"].append(_ledger_rows(dealt, closed))
    return {
        name: pa.concat_tables([schema.empty_table(), *parts[name]]).sort_by(
            [(key, "ascending") for key in SORT_KEYS[name]]
        )
        for name, schema in SCHEMAS.items()
    }


def ledger_table(sequences: Integers, hashes: pa.Array, previous: pa.Array, **counts: Any) -> pa.Table:
    columns = {"ledger_seq": sequences, "ledger_hash": hashes, "prev_hash": previous, "bucket_list_hash": ""}
    columns |= {"protocol_version": ledgers.PROTOCOL_VERSION, "total_coins": ledgers.TOTAL_COINS}
    columns |= {
        "fee_pool": ledgers.FEE_POOL,
        "base_fee": ledgers.BASE_FEE,
        "base_reserve": ledgers.BASE_RESERVE,
    }
    return _lake_table("ledgers", columns | counts)


def _lake_table(name: str, columns: dict[str, Any]) -> pa.Table:
    closed_at = close_time(columns["ledger_seq"])
    return table(len(closed_at), columns | {"close_time": closed_at, "ingested_at": closed_at}, SCHEMAS[name])


def _ledger_rows(dealt: list[Placed], closed: list[Ledger]) -> pa.Table:
    counts: dict[str, Integers] = defaultdict(lambda: np.zeros(len(closed), np.int64))
    for placed in dealt:
        made = placed.transactions
        held = np.bincount(placed.ledger - closed[0].sequence, minlength=len(closed))
        counts["tx_count"] += held
        for run in made.runs:
            applied = held * run.length * made.kind.is_successful
            counts["op_count"] += held * run.length
            counts["soroban_event_count"] += applied * len(run.operations.events)
            counts["classic_trade_effect_count"] += applied * run.operations.claim_atoms
    hashes = pa.array([ledger.hash.hex() for ledger in closed])
    previous = pa.array([ledger.previous_hash.hex() for ledger in closed])
    return ledger_table(np.array([ledger.sequence for ledger in closed]), hashes, previous, **counts)


def _transaction_rows(placed: Placed) -> Iterator[tuple[str, dict[str, Any]]]:
    made = placed.transactions
    columns = {"ledger_seq": placed.ledger, "tx_index": placed.tx_index, "tx_hash": as_hex(made.hashes)}
    columns |= {"source_account": made.source.text, "fee_charged": made.fee, "max_fee": made.fee}
    columns |= {"operation_count": made.operation_count, "successful": int(made.kind.is_successful)}
    yield (
        "transactions",
        columns | {"result_code": made.result_code, "memo_type": "MemoTypeMemoNone", "memo": ""},
    )
    for run in made.runs:
        yield from _operation_rows(placed, run)


def _operation_rows(placed: Placed, run: Run) -> Iterator[tuple[str, dict[str, Any]]]:
    made, rows = run.operations, len(placed.ledger) * run.length

    def encoded(value: Xdr) -> pa.Array:
        return as_base64(pack(rows, value))

    def encoded_list(values: list[Xdr]) -> pa.Array:
        members = pa.concat_arrays([pa.array([], pa.string()), *map(encoded, values)])
        by_row = np.arange(len(members)).reshape(len(values), rows).T.ravel()
        return pa.ListArray.from_arrays(
            np.arange(rows + 1, dtype=np.int32) * len(values), members.take(by_row)
        )

    place = {
        "ledger_seq": placed.ledger.repeat(run.length),
        "tx_index": placed.tx_index.repeat(run.length),
        "tx_hash": as_hex(placed.transactions.hashes.repeat(run.length, axis=0)),
        "op_index": run.first + np.arange(rows) % run.length,
    }
    operation = {"source_account": made.source.text, "op_type": f"OperationType{made.type_name}"}
    yield "operations", place | operation | {"body_xdr": encoded(operation_body(made))}
    yield "operation_results", place | {"result_code": 0, "result_xdr": encoded(operation_result(made))}
    if not placed.transactions.kind.is_successful:
        return
    for event_index, event in enumerate(made.events):
        call = made.invocation
        columns = {"event_index": event_index, "contract_id": event.contract.text, "event_type": "contract"}
        columns |= {"topic_0_sym": event.symbol, "topic_count": len(event.topics), "in_successful_call": 1}
        columns |= {"topics_xdr": encoded_list(event.topics), "data_xdr": encoded(event.data)}
        arguments = call.arguments if call and call.contract is event.contract else []
        yield "contract_events", place | columns | {"op_args_xdr": encoded_list(arguments)}
