"""Turns one walked ledger into rows of the lake's tables, each a run of cells in the order of COLUMNS."""

from enum import IntFlag
from typing import NamedTuple

from numba import types, uint64

from stellar_completeness.lake import marks as places
from stellar_completeness.lake.cells import CELLS, NULL, Cells
from stellar_completeness.lake.pairing import PAIRED
from stellar_completeness.lake.tables import SCHEMAS
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.results import FAILED, applied_operations
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.text import CONTRACT, asset_size, write_address, write_strkey
from stellar_completeness.xdr.walker import END, MARK, MARKS, START, Marks
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, copy_bytes, i64, same_bytes, u32

LEDGERS, TRANSACTIONS, EVENTS, FEE_EVENTS, DATA_KEYS, TOPICS, HEAP = range(7)

COLUMNS = {table: schema.names for table, schema in SCHEMAS.items()}
# Where the meta lies in its input, and how many cells each other table holds once it is added.
COLUMNS["ledgers"] += ["start", "end", *list(SCHEMAS)[1:]]
# The hash of the envelope that was paired, whether or not that is kept.
COLUMNS["transactions"] += ["envelope_hash"]

CONTRACT_EVENT = enum_values("ContractEventType")["CONTRACT"]
_STRING = enum_values("SCValType")["SCV_STRING"]
_NEWEST_META = 4


class Keep(IntFlag):
    """What to keep of a ledger, besides its row in `ledgers`."""

    # With the envelopes that there is more to say of: those of trades, of calls, and that fit no result.
    TRANSACTIONS = 1
    ALL_ENVELOPES = 2
    EVENTS = 4
    FEE_EVENTS = 8
    DATA_KEYS = 16
    EVERYTHING = 31
    # Of the above, only results and what belongs to successful calls.
    ONLY_SOROBAN = 32


_TRANSACTIONS, _ALL_ENVELOPES, _EVENTS, _FEE_EVENTS, _DATA_KEYS, _ONLY_SOROBAN = map(int, Keep)


class Output(NamedTuple):
    cells: Cells  # for each table, its rows end to end
    heap: Bytes
    used: Cells  # cells of each table, then bytes of the heap


OUTPUT_TYPE = types.NamedTuple((INT[:, ::1], OUTPUT, CELLS), Output)


@jit_as(types.UniTuple(INT, 2)(INT, INT))
def room_needed(ledger_size: int, mark_count: int) -> tuple[int, int]:
    """The most cells in any table, and bytes of heap, that one ledger can add.

    No byte is copied twice, and a strkey is under twice the size of its key.
    """
    return 5 * mark_count + 32, 2 * ledger_size + 256


@jit
def _append(out: Output, table: int, values: tuple[int, ...]) -> None:
    used = out.used[table]
    for index in range(len(values)):
        out.cells[uint64(table), uint64(used + index)] = values[index]
    out.used[table] = used + len(values)


@jit
def _span(out: Output, end: int) -> int:
    """The span of what was just written to the heap, up to `end`."""
    start: int = out.used[HEAP]
    out.used[HEAP] = end
    return start << 32 | end - start


@jit
def _keep(out: Output, data: Bytes, start: int, end: int) -> int:
    return _span(out, copy_bytes(data, start, end - start, out.heap, out.used[HEAP]))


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


@jit_as(types.boolean(BYTES, MARKS, INT, INT[:, ::1], INT, INT, INT, OUTPUT_TYPE))
def add_ledger(
    data: Bytes, marks: Marks, count: int, pairing: Cells, keeps: int, begins: int, ends: int, out: Output
) -> bool:
    """Append the ledger's rows, given `room_needed`. False, with `out` unusable, if its layout is too new."""
    sequence, is_soroban_only = u32(data, marks[1, START]), keeps & _ONLY_SOROBAN != 0
    envelopes = results = operations = events = other_events = fee_events = trades = 0
    oldest_meta = _NEWEST_META
    is_successful = is_call = is_counted = is_event_kept = False
    tx_hash = op_index = op_end = fees_end = event_index = event_at = event_row = topics_before = 0

    for row in range(count):
        place, start, end = _place(marks, row)
        if place == places.OPERATIONS:
            envelopes, operations = envelopes + 1, operations + u32(data, start)
        elif place == places.RESULT_PAIR:
            applied = applied_operations(data, start + 32)
            is_successful = applied != FAILED
            is_call = is_successful and marks[row + 1, MARK] == places.CALL_RESULT
            is_counted = is_call if is_soroban_only else is_successful
            if keeps & _TRANSACTIONS:
                tx_hash, result = _keep(out, data, start, start + 32), _keep(out, data, start + 32, end)
                paired, envelope, envelope_hash = pairing[PAIRED, results], NULL, NULL
                if paired >= 0:
                    listed = paired + 2 + (marks[paired + 2, MARK] != places.OPERATIONS)
                    is_notable = marks[row + 1, START] < end or applied != u32(data, marks[listed, START])
                    if is_call or (
                        not is_soroban_only and (keeps & _ALL_ENVELOPES or (is_successful and is_notable))
                    ):
                        _, envelope_start, envelope_end = _place(marks, paired)
                        envelope = _keep(out, data, envelope_start, envelope_end)
                    envelope_hash = tx_hash
                where = (sequence, results, tx_hash, 1 if is_successful else 0)
                _append(out, TRANSACTIONS, (*where, envelope, result, NULL, envelope_hash))
            results, op_index, op_end, event_index = results + 1, -1, 0, 0
        elif place == places.META:
            if u32(data, start) > _NEWEST_META:
                return False
            oldest_meta = min(oldest_meta, u32(data, start))
        elif place == places.FEE_EVENTS:
            fee_events, fees_end, event_index = fee_events + u32(data, start), end, 0
        elif place == places.AMOUNT_SOLD and is_successful:
            trades += i64(data, start) != 0 or i64(data, end + asset_size(data, end)) != 0
        elif place == places.RETURN_VALUE and is_call and keeps & _TRANSACTIONS:
            out.cells[TRANSACTIONS, out.used[TRANSACTIONS] - 2] = _keep(out, data, start, end)
        elif place == places.OPERATION_META:
            op_index, op_end, event_index = op_index + 1, end, 0
        elif place == places.EVENT_CONTRACT:
            if u32(data, end + 4) != 0:
                return False
            event_at, event_row, topics_before = start, row, out.used[TOPICS]
            if start < fees_end:
                is_event_kept = keeps & _FEE_EVENTS != 0 and not is_soroban_only
            else:
                is_event_kept = keeps & _EVENTS != 0 and is_counted
        elif place == places.TOPIC and is_event_kept:
            _append(out, TOPICS, (_keep(out, data, start, end),))
        elif place == places.EVENT_DATA:
            has_contract, is_fee = u32(data, event_at) != 0, start < fees_end
            kind = u32(data, event_at + (36 if has_contract else 4))
            if is_counted and not is_fee:
                is_indexed = has_contract and kind == CONTRACT_EVENT and row > event_row + 1
                events, other_events = events + is_indexed, other_events + (not is_indexed)
            if is_event_kept:
                contract, topics = NULL, topics_before << 32 | row - event_row - 1
                if has_contract:
                    used = write_strkey(CONTRACT, data, event_at + 4, out.heap, out.used[HEAP])
                    contract = _span(out, used)
                # Before meta V4, events follow the operations, of which a Soroban transaction has one.
                stage_or_op = u32(data, event_at - 8) if is_fee else max(op_index, 0)
                event = (sequence, results - 1, tx_hash, stage_or_op, event_index, contract, kind, topics)
                _append(out, FEE_EVENTS if is_fee else EVENTS, (*event, _keep(out, data, start, end)))
            event_index += 1
        elif place == places.STATE_AFTER and start < op_end and is_counted and keeps & _DATA_KEYS:
            _, key_start, key_end = _place(marks, row + 1)
            if u32(data, key_start) == _STRING and _is_changed(data, marks, row):
                contract = _span(out, write_address(data, start, out.heap, out.used[HEAP]))
                key = _keep(out, data, key_start, key_end)
                _append(out, DATA_KEYS, (sequence, tx_hash, op_index, contract, key))

    # Core writes meta V4 whether or not it emits classic events. One setting turns on those and fee events.
    has_classic_events = results == 0 or (oldest_meta == _NEWEST_META and fee_events > 0)
    _, start, end = _place(marks, 0)
    hashes = (_keep(out, data, start - 32, start), _keep(out, data, start + 4, start + 36))
    header = (i64(data, start + 68), u32(data, start), _keep(out, data, start, end))
    census = (max(envelopes, results), operations, events, trades)
    flags = (1 if has_classic_events else 0, 1 if is_soroban_only else 0)
    later = (other_events, fee_events if has_classic_events and not is_soroban_only else NULL)
    cells = (out.used[TRANSACTIONS], out.used[EVENTS], out.used[FEE_EVENTS], out.used[DATA_KEYS])
    _append(out, LEDGERS, (sequence, *hashes, *header, *census, *flags, *later, begins, ends, *cells))
    return True
