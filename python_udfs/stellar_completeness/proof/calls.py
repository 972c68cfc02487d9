"""A call's return value and events, put back together from the columns that decoders read, and hashed."""

import numpy as np
from numba import types

from stellar_completeness.lake.cells import CELLS, NULL, SIZE, Cells, Heap, Table, members
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.problems import TRAILING, TRUNCATED
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.sha256 import HASH_SIZE, hash_bytes
from stellar_completeness.xdr.text import CONTRACT, read_strkey
from stellar_completeness.xdr.walker import PROGRAM, skip
from stellar_completeness.xdr.words import INT, OUTPUT, copy_bytes, put_u32, put_u64

# Errors besides the walker's.
BAD_COLUMN, BAD_PLACE, BAD_RETURN_VALUE = range(1, 4)

_COLUMNS = ("op_index", "event_index", "contract_id", "event_type", "topics_xdr", "data_xdr")
_OP_INDEX, _EVENT_INDEX, _CONTRACT, _TYPE, _TOPICS, _DATA = range(6)
# An extension point, a contract id, a type, a version and a count of topics.
_EVENT_OVERHEAD = 52


def hash_calls(heap: Heap, return_values: Cells, events: Table, bounds: Cells) -> tuple[Table, Cells]:
    """For each call, whose events lie between two bounds: `error`, or else `events_xdr` and `hash`.

    Also returns the XDR of each event. Each topic, body and return value must be exactly one ScVal, or other
    columns could give the same bytes.
    """
    values = (return_values, events["data_xdr"], heap.items[members(events["topics_xdr"])])
    count = len(events["data_xdr"])
    size = sum(int((spans & SIZE).sum()) for spans in values) + _EVENT_OVERHEAD * count + 4 * len(bounds)
    used, digests = heap.reserve(size), heap.slots(len(return_values), HASH_SIZE)
    columns = np.array([events[name] for name in _COLUMNS])
    fields, encoded = np.full((3, len(return_values)), NULL), np.full(count, NULL)
    program = compile_program("SCVal")
    _hash(program, heap.data, used, heap.items, return_values, columns, bounds, digests, fields, encoded)
    return dict(zip(("error", "events_xdr", "hash"), fields, strict=True)), encoded


@jit
def _append_value(program: Program, heap: Bytes, span: int, used: int) -> int:
    """Returns the new `used`, or an error. An error in `used` is handed on."""
    if used < 0 or span == NULL:
        return used if used < 0 else TRUNCATED
    start, size = span >> 32, span & SIZE
    end = skip(program, heap, start, start + size)
    if end != start + size:
        return end if end < 0 else TRAILING
    return copy_bytes(heap, start, size, heap, used)


@jit_as(types.void(PROGRAM, OUTPUT, INT, CELLS, CELLS, INT[:, ::1], CELLS, CELLS, INT[:, ::1], CELLS))
def _hash(
    program: Program,
    heap: Bytes,
    used: int,
    items: Cells,
    return_values: Cells,
    events: Cells,
    bounds: Cells,
    digests: Cells,
    fields: Cells,
    encoded: Cells,
) -> None:
    for call in range(len(return_values)):
        array = _append_value(program, heap, return_values[call], used)
        if array < 0:
            fields[0, call] = BAD_RETURN_VALUE
            continue
        put_u32(heap, array, bounds[call + 1] - bounds[call])
        at, error = array + 4, 0
        for row in range(bounds[call], bounds[call + 1]):
            start, contract, topics = at, events[_CONTRACT, row], events[_TOPICS, row]
            put_u64(heap, at, contract != NULL)
            at += 8
            if contract != NULL:
                if not read_strkey(CONTRACT, heap, contract >> 32, contract & SIZE, heap, at):
                    error = BAD_COLUMN
                at += 32
            if events[_TYPE, row] == NULL or topics == NULL:
                error = BAD_COLUMN
            # A call is its transaction's only operation.
            if events[_OP_INDEX, row] != 0 or events[_EVENT_INDEX, row] != row - bounds[call]:
                error = BAD_PLACE
            if error:
                break
            put_u32(heap, at, events[_TYPE, row])
            put_u64(heap, at + 4, topics & SIZE)
            at += 12
            for item in range(topics >> 32, (topics >> 32) + (topics & SIZE)):
                at = _append_value(program, heap, items[item], at)
            at = _append_value(program, heap, events[_DATA, row], at)
            if at < 0:
                error = at
                break
            encoded[row] = start << 32 | at - start
        fields[0, call] = error
        if not error:
            hash_bytes(heap, used, at - used, heap, digests[call] >> 32)
            fields[1, call], fields[2, call], used = array << 32 | at - array, digests[call], at
