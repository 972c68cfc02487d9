"""The second pass over a batch: run each event's instructions, and write its rows into Arrow buffers."""

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from stellar_completeness.decoders.engine import instructions as op
from stellar_completeness.decoders.engine.rendering import DEFERRED, GROWTH, value_end, write_value
from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.program import Program
from stellar_completeness.xdr.text import MAX_TEXT
from stellar_completeness.xdr.walker import skip
from stellar_completeness.xdr.words import copy_bytes, put_u8, same_bytes, u32

Numbers = NDArray[np.int64]

# The buffers whose size is not known beforehand. They index `filled`, and name the one that was too small.
ROWS, CELLS, TEXT, DEFERRALS, CAPTURES = range(5)
FINISHED = -1

# What is known of each output row. A problem has its failed instruction as ITEM, and the type found there.
KIND, EVENT, ITEM, FOUND = range(4)

_SLOT, _ITEM, _AT, _RENDERING, _NEXT = range(5)
CAPTURE_WIDTH = 5
_NONE = -1
_COMMA = ord(",")


@jit
def interpret(
    program: Program,
    table: tuple[Numbers, Bytes],
    framed: tuple[Bytes, Numbers, Numbers],
    routes: tuple[Offsets, Numbers],
    memory: tuple[Numbers, Numbers, Numbers],
    output: tuple[Offsets, Numbers, Offsets, Offsets, Flags, Bytes, Numbers],
    filled: Numbers,
) -> int:
    """Returns FINISHED, or the buffer that must grow before the batch is run again."""
    (code, texts), (data, starts, errors), (key_numbers, entries) = table, framed, routes
    registers, captures, _ = memory
    event_ends, rows, row_ends = output[0], output[1], output[2]
    for event in range(len(errors)):
        registers[op.TOPICS], registers[op.BODY] = starts[2 * event], starts[2 * event + 1]
        step = op.GIVE_UP if errors[event] else entries[key_numbers[event]]
        kept, item, item_count, failed, found = int64(0), int64(_NONE), int64(_NONE), errors[event], 0
        while True:
            here = uint64(step)
            operation, first, second, third = code[here, 0], code[here, 1], code[here, 2], code[here, 3]
            is_fine, is_expected = True, False
            if operation == op.CHECK_TYPE:
                kind = u32(data, registers[uint64(first)])
                is_fine, is_expected = second >> kind & 1 == 1, third == 1
                found = found if is_fine or is_expected else kind
            elif operation == op.NEXT:
                is_fine, is_expected = registers[uint64(first + 1)] > 0, third == 1
                if is_fine:
                    at = registers[uint64(second)] = registers[uint64(first)]
                    registers[uint64(first + 1)] -= 1
                    if registers[uint64(first + 1)]:
                        registers[uint64(first)] = value_end(program, data, at)
            elif op.KEEP <= operation <= op.KEEP_TEXT:
                if kept == len(captures):
                    return CAPTURES
                capture, is_text = uint64(kept), operation == op.KEEP_TEXT
                captures[capture, _SLOT], captures[capture, _ITEM] = second, item
                captures[capture, _AT] = first if is_text else registers[uint64(first)]
                captures[capture, _RENDERING] = op.CONSTANT if is_text else third
                kept += 1
            elif operation == op.JUMP:
                is_fine, is_expected = False, True
            elif operation == op.OPEN:
                at = registers[first]
                registers[second] = at + 12
                registers[second + 1] = third * u32(data, at + 8) if u32(data, at + 4) else 0
            elif operation == op.OTHER_NAME:
                is_fine, is_expected = not _is_same_text(data, registers[first], texts, second), True
            elif operation == op.AT_END:
                is_fine = registers[first + 1] == 0
            elif operation == op.FIND:
                registers[third] = _find(program, data, registers[first], texts, second)
                is_fine = registers[third] != _NONE
            elif operation == op.EMIT:
                count = 1 if item_count == _NONE else item_count
                short = _emit(
                    program, texts, data, starts, event, code[step], kept, count, memory, output, filled
                )
                if short != FINISHED:
                    return short
            elif operation == op.DONE:
                break
            elif operation == op.SAVE:
                registers[first], registers[first + 1], registers[first + 2] = kept, item, item_count
            elif operation == op.RESTORE:
                kept, item, item_count = registers[first], registers[first + 1], registers[first + 2]
            elif operation == op.AT_LEAST:
                is_fine = registers[first + 1] >= second
            elif operation == op.COUNT_ITEMS:
                is_fine = item_count == _NONE or item_count == registers[first + 1]
                item_count = registers[first + 1]
            elif operation == op.NEXT_ITEM:
                item += 1
            elif operation == op.END_ITEMS:
                item = _NONE
            elif operation == op.UNPACK:
                at = registers[second] = registers[first] + 8
                end = at + u32(data, at - 4)
                is_fine = skip(program, data, at, end) == end
            elif operation == op.REFUSE:
                is_fine = False
            else:
                row = filled[ROWS]
                if row == rows.shape[1]:
                    return ROWS
                rows[KIND, row], rows[EVENT, row] = op.PROBLEM_KIND, event
                rows[ITEM, row], rows[FOUND, row] = failed, found
                row_ends[row + 1] = filled[CELLS]
                filled[ROWS] += 1
                break
            if not (is_fine or is_expected):
                failed = step
            step = step + 1 if is_fine else code[here, op.TARGET]
        event_ends[event + 1] = filled[ROWS]
    return FINISHED


@jit
def _is_same_text(data: Bytes, at: int, texts: Bytes, text: int) -> bool:
    size = u32(texts, text + 4)
    return u32(data, at + 4) == size and same_bytes(data, at + 8, texts, text + 8, size)


@jit
def _find(program: Program, data: Bytes, at: int, texts: Bytes, key: int) -> int:
    """Where the value under a Symbol key starts in the Map at `at`."""
    count = u32(data, at + 8) if u32(data, at + 4) else 0
    at += 12
    for _ in range(count):
        value = value_end(program, data, at)
        if u32(data, at) == u32(texts, key) and _is_same_text(data, at, texts, key):
            return value
        at = value_end(program, data, value)
    return _NONE


@jit
def _emit(
    program: Program,
    texts: Bytes,
    data: Bytes,
    starts: Numbers,
    event: int,
    instruction: Numbers,
    kept: int,
    item_count: int,
    memory: tuple[Numbers, Numbers, Numbers],
    output: tuple[Offsets, Numbers, Offsets, Offsets, Flags, Bytes, Numbers],
    filled: Numbers,
) -> int:
    """Write one row per item. A cell is its slot's captures for that item or for all, joined by commas."""
    kind, first_slot, width = instruction[1], instruction[2], instruction[3]
    _, captures, heads = memory
    _, rows, row_ends, cell_ends, is_valid, out, deferrals = output
    row, cell, used = filled[ROWS], filled[CELLS], filled[TEXT]
    if row + item_count > rows.shape[1]:
        return ROWS
    if cell + item_count * width > len(is_valid):
        return CELLS
    room = len(out) - MAX_TEXT - GROWTH * (starts[2 * event + 2] - starts[2 * event]) - len(texts)

    for slot in range(width):
        heads[uint64(slot)] = _NONE
    for index in range(kept - 1, -1, -1):
        slot = captures[uint64(index), _SLOT] - first_slot
        if 0 <= slot < width:
            captures[uint64(index), _NEXT], heads[uint64(slot)] = heads[uint64(slot)], index

    for item in range(item_count):
        for slot in range(width):
            index, has_value = heads[uint64(slot)], False
            while index != _NONE and captures[uint64(index), _ITEM] <= item:
                if used > room:
                    return TEXT
                put_u8(out, used, _COMMA)
                used += has_value
                at, rendering = captures[uint64(index), _AT], captures[uint64(index), _RENDERING]
                if rendering == op.CONSTANT:
                    end = copy_bytes(texts, at + 8, u32(texts, at + 4), out, used)
                else:
                    end = write_value(program, rendering, data, at, out, used)
                if end != DEFERRED:
                    used = end
                elif filled[DEFERRALS] == len(deferrals):
                    return DEFERRALS
                else:
                    note = deferrals[filled[DEFERRALS]]
                    note[0], note[1], note[2], note[3] = cell, used, at, rendering
                    filled[DEFERRALS] += 1
                is_for_all = captures[uint64(index), _ITEM] == _NONE
                index, has_value = captures[uint64(index), _NEXT], True
                if not is_for_all:
                    heads[uint64(slot)] = index
            is_valid[uint64(cell)] = has_value
            cell += 1
            cell_ends[uint64(cell)] = used
        rows[KIND, row], rows[EVENT, row], rows[ITEM, row] = kind, event, item
        row += 1
        row_ends[row] = cell
    filled[ROWS], filled[CELLS], filled[TEXT] = row, cell, used
    return FINISHED
