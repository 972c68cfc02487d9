"""Turns one walked ledger into rows of the lake's tables.

A row is a run of int64 cells, in the order of its table's schema. Bytes are copied to a heap, and
their cell holds a span: the position in the heap and the size, or NULL. `topics_xdr` holds the number
of topics so far, whose spans form a table of their own.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from stellar_completeness.lake import marks as places
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.text import CONTRACT, asset_size, write_address, write_strkey
from stellar_completeness.xdr.walker import END, MARK, START, Marks
from stellar_completeness.xdr.words import copy_bytes, i32, i64, same_bytes, u32

Numbers = NDArray[np.int64]

LEDGERS, TRANSACTIONS, EVENTS, DATA_KEYS, TOPICS, HEAP = range(6)
NULL = -1
UNKNOWN_LAYOUT = -3

SUCCESS, FEE_BUMP_SUCCESS = (
    enum_values("TransactionResultCode")[name] for name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")
)
_CONTRACT_EVENT = enum_values("ContractEventType")["CONTRACT"]
_STRING = enum_values("SCValType")["SCV_STRING"]
_NEWEST_META = 4


class Rows(NamedTuple):
    cells: Numbers  # for each table, its rows end to end
    heap: Bytes
    used: Numbers  # cells of each table, then bytes of the heap


def room_needed(ledger_size: int, mark_count: int) -> tuple[int, int]:
    """The most cells in any table, and bytes of heap, that one ledger can add.

    No byte is copied twice, and a strkey is under twice the size of its key.
    """
    return 5 * mark_count + 12, 2 * ledger_size + 256


@jit
def _append(rows: Rows, table: int, values: tuple[int, ...]) -> None:
    used = rows.used[table]
    for index in range(len(values)):
        rows.cells[uint64(table), uint64(used + index)] = values[index]
    rows.used[table] = used + len(values)


@jit
def _span(rows: Rows, end: int) -> int:
    """The span of what was just written to the heap, up to `end`."""
    start: int = rows.used[HEAP]
    rows.used[HEAP] = end
    return start << 32 | end - start


@jit
def _keep(rows: Rows, data: Bytes, start: int, end: int) -> int:
    return _span(rows, copy_bytes(data, start, end - start, rows.heap, rows.used[HEAP]))


@jit
def _place(marks: Marks, row: int) -> tuple[int, int, int]:
    """A mark and its bounds. Adding 0 widens them to int64, so that callees compile for one type."""
    index = uint64(row)
    return marks[index, MARK] + 0, marks[index, START] + 0, marks[index, END] + 0


@jit
def _is_changed(data: Bytes, marks: Marks, row: int) -> bool:
    """Whether the contract data at `row` differs from the state that core writes just before an update."""
    if marks[row - 3, MARK] != places.STATE_BEFORE:
        return True
    before, after = marks[row - 3, START], marks[row, START]
    size = marks[row + 2, END] - after
    return marks[row - 1, END] - before != size or not same_bytes(data, before, data, after, size)


@jit
def add_ledger(data: Bytes, marks: Marks, count: int, paired: Numbers, soroban_only: bool, rows: Rows) -> int:
    """Append the ledger's rows, given `room_needed`. Returns 0, or an error that leaves `rows` unusable."""
    sequence = u32(data, marks[1, START])
    transactions = operations = events = trades = 0
    has_fee_events, oldest_meta = False, _NEWEST_META
    is_successful = is_call = is_kept = False
    tx_hash = op_index = op_end = event_index = event_at = topics_before = 0

    for row in range(count):
        place, start, end = _place(marks, row)
        if place == places.OPERATIONS:
            operations += u32(data, start)
        elif place == places.RESULT_PAIR:
            code = i32(data, start + 40)
            is_successful = code in (SUCCESS, FEE_BUMP_SUCCESS)
            is_call = is_successful and marks[row + 1, MARK] == places.CALL_RESULT
            is_kept = is_call if soroban_only else is_successful
            _, envelope_start, envelope_end = _place(marks, paired[transactions])
            envelope = (
                _keep(rows, data, envelope_start, envelope_end) if is_call or not soroban_only else NULL
            )
            tx_hash, result = _keep(rows, data, start, start + 32), _keep(rows, data, start + 32, end)
            is_true = 1 if is_successful else 0
            _append(rows, TRANSACTIONS, (sequence, transactions, tx_hash, is_true, envelope, result, NULL))
            transactions += 1
            op_index, op_end, event_index = -1, 0, 0
        elif place == places.META:
            if u32(data, start) > _NEWEST_META:
                return UNKNOWN_LAYOUT
            oldest_meta = min(oldest_meta, u32(data, start))
        elif place == places.FEE_EVENTS:
            has_fee_events = has_fee_events or u32(data, start) > 0
        elif place == places.AMOUNT_SOLD and is_successful:
            trades += i64(data, start) != 0 or i64(data, end + asset_size(data, end)) != 0
        elif place == places.RETURN_VALUE and is_call:
            rows.cells[TRANSACTIONS, rows.used[TRANSACTIONS] - 1] = _keep(rows, data, start, end)
        elif not is_kept:
            continue
        elif place == places.OPERATION_META:
            op_index, op_end, event_index = op_index + 1, end, 0
        elif place == places.EVENT_CONTRACT:
            if u32(data, end + 4) != 0:
                return UNKNOWN_LAYOUT
            event_at, topics_before = start, rows.used[TOPICS]
        elif place == places.TOPIC:
            _append(rows, TOPICS, (_keep(rows, data, start, end),))
        elif place == places.EVENT_DATA:
            contract, kind, topics = NULL, u32(data, event_at + 4), rows.used[TOPICS]
            if u32(data, event_at):
                contract = _span(rows, write_strkey(CONTRACT, data, event_at + 4, rows.heap, rows.used[HEAP]))
                kind = u32(data, event_at + 36)
                events += kind == _CONTRACT_EVENT and topics > topics_before
            # Before meta V4, events follow the operations, of which a Soroban transaction has one.
            where = (sequence, transactions - 1, tx_hash, max(op_index, 0), event_index)
            _append(rows, EVENTS, (*where, contract, kind, topics, _keep(rows, data, start, end)))
            event_index += 1
        elif place == places.STATE_AFTER and start < op_end:
            _, key_start, key_end = _place(marks, row + 1)
            if u32(data, key_start) == _STRING and _is_changed(data, marks, row):
                contract = _span(rows, write_address(data, start, rows.heap, rows.used[HEAP]))
                key = _keep(rows, data, key_start, key_end)
                _append(rows, DATA_KEYS, (sequence, tx_hash, op_index, contract, key))

    # Core writes meta V4 whether or not it emits classic events. One setting turns on those and fee events.
    has_classic_events = transactions == 0 or (oldest_meta == _NEWEST_META and has_fee_events)
    _, start, end = _place(marks, 0)
    hashes = (_keep(rows, data, start - 32, start), _keep(rows, data, start + 4, start + 36))
    header = (i64(data, start + 68), u32(data, start), _keep(rows, data, start, end))
    flags = (1 if has_classic_events else 0, 1 if soroban_only else 0)
    _append(rows, LEDGERS, (sequence, *hashes, *header, transactions, operations, events, trades, *flags))
    return 0


@jit
def span_offsets(spans: Numbers, offsets: NDArray[np.int32]) -> int:
    total = offsets[0] = 0
    for index in range(len(spans)):
        total += max(spans[index], 0) & 0xFFFFFFFF
        offsets[index + 1] = total
    return total


@jit
def gather(spans: Numbers, heap: Bytes, out: Bytes) -> None:
    used = 0
    for span in spans:
        if span != NULL:
            used = copy_bytes(heap, span >> 32, span & 0xFFFFFFFF, out, used)
