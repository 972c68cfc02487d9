"""Goes through the ledgers in plain XDR: in Galexie batches, after record marks, or back to back."""

from typing import NamedTuple

from numba import types

from stellar_completeness.lake import marks as places
from stellar_completeness.lake.cells import CELLS, Cells
from stellar_completeness.lake.content import RECORD_MARK
from stellar_completeness.lake.pairing import pair_envelopes
from stellar_completeness.lake.rows import HEAP, OUTPUT_TYPE, Output, add_ledger, room_needed
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.problems import TRAILING, TRUNCATED
from stellar_completeness.xdr.program import Program
from stellar_completeness.xdr.walker import MARK, MARKS, PROGRAM, START, Marks, walk
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, same_bytes, u32

# The cells of a place in an input.
(
    AT,  # in the buffer
    OFFSET,  # of the buffer in the input
    NEXT,  # if HIGHEST is set, ledgers must ascend from this one to that one
    HIGHEST,
    BATCH_NEXT,  # the ledgers of an open batch that are still to come, as a range
    BATCH_STOP,
    SEQUENCE,  # of the ledger last walked, and its marks and bytes
    MARK_COUNT,
    LEDGER_SIZE,
) = range(9)

# Why reading stopped. A negative number is an error of the walker.
NEEDS_DATA, NEEDS_ROOM, PAUSED, BAD_BATCH, NOT_IN_BATCH, OUT_OF_PLACE, LEDGER_ZERO = range(7)
UNEQUAL_COUNTS, UNPAIRED, UNKNOWN_LAYOUT = range(7, 10)

# No version of meta or of the protocol is this high, and hardly any word of a hash is lower.
_VERSIONS = 256


class Choice(NamedTuple):
    """Which ledgers to keep, and what of them."""

    edges: Cells  # the first of each span of ledgers, and the one after its last
    keeps: int
    is_strict: bool  # whether a result and an envelope that have no partner are refused
    # Below this ledger only headers are kept, unless one of these contracts (32 bytes each) has an event.
    factories_below: int
    factories: Bytes
    network: Bytes


_CHOICE = types.NamedTuple((CELLS, INT, types.boolean, INT, BYTES, BYTES), Choice)


@jit
def _is_wanted(edges: Cells, sequence: int) -> bool:
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if edges[middle] <= sequence else (low, middle)
    return low & 1 == 1


@jit
def _has_event_of(contracts: Bytes, data: Bytes, marks: Marks, count: int) -> bool:
    for row in range(count):
        if marks[row, MARK] == places.EVENT_CONTRACT and u32(data, marks[row, START]):
            for at in range(0, len(contracts), 32):
                if same_bytes(contracts, at, data, marks[row, START] + 4, 32):
                    return True
    return False


@jit_as(INT(PROGRAM, BYTES, CELLS, INT, _CHOICE, MARKS, INT[:, ::1], OUTPUT, OUTPUT_TYPE))
def read_ledgers(
    program: Program,
    data: Bytes,
    place: Cells,
    last: int,
    choice: Choice,
    marks: Marks,
    pairing: Cells,
    digests: Bytes,
    out: Output,
) -> int:
    """Add ledgers to `out` until one is above `last`, or the buffer holds no further whole one."""
    while place[AT] + 12 <= len(data):
        start, limit, is_marked = place[AT], len(data), False
        is_in_batch = place[BATCH_NEXT] < place[BATCH_STOP]
        first, second = u32(data, start), u32(data, start + 4)
        # Bare meta starts with version 0 and a hash, or with a later version and a tag of 0 or 1.
        if is_in_batch:
            pass
        elif first & RECORD_MARK and second < _VERSIONS:
            start, limit, is_marked = start + 4, start + 4 + first - RECORD_MARK, True
            if limit > len(data):
                return NEEDS_DATA
        elif 1 <= first <= second and u32(data, start + 8) == second - first + 1:
            place[AT], place[BATCH_NEXT], place[BATCH_STOP] = start + 12, first, second + 1
            continue
        elif 2 <= first <= second:
            return BAD_BATCH
        elif first == second == 0 and start + 40 <= limit and u32(data, start + 36) >= _VERSIONS:
            start += 4  # the tag of a SerializedLedgerCloseMeta, which Horizon's exporter wrote

        end, count = walk(program, data, start, limit, marks, 0)
        if end < 0:
            return NEEDS_DATA if end == TRUNCATED and not is_marked else end
        if is_marked and end != limit:
            return TRAILING
        sequence = u32(data, marks[1, START])
        place[SEQUENCE], place[MARK_COUNT], place[LEDGER_SIZE] = sequence, count, end - start
        if is_in_batch and sequence != place[BATCH_NEXT]:
            return NOT_IN_BATCH
        if sequence == 0:
            return LEDGER_ZERO
        if place[HIGHEST] and not place[NEXT] <= sequence <= place[HIGHEST]:
            return OUT_OF_PLACE
        if sequence > last:
            place[NEXT] = sequence
            return PAUSED

        if _is_wanted(choice.edges, sequence):
            cells, size = room_needed(end - start, count)
            for table in range(HEAP):
                if out.used[table] + cells > out.cells.shape[1]:
                    return NEEDS_ROOM
            if out.used[HEAP] + size > len(out.heap):
                return NEEDS_ROOM
            keeps = choice.keeps
            if sequence < choice.factories_below and not _has_event_of(choice.factories, data, marks, count):
                keeps = 0
            if keeps:
                envelopes, results, pairs = pair_envelopes(
                    data, marks, count, choice.network, pairing, digests
                )
                if choice.is_strict and envelopes != results:
                    return UNEQUAL_COUNTS
                if pairs < min(envelopes, results) and (choice.is_strict or pairs == 0):
                    return UNPAIRED
            offset = place[OFFSET]
            if not add_ledger(data, marks, count, pairing, keeps, offset + start, offset + end, out):
                return UNKNOWN_LAYOUT
        place[AT], place[NEXT] = end, sequence + 1
        place[BATCH_NEXT] += is_in_batch
    return NEEDS_DATA
