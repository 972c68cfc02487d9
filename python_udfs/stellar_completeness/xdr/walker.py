"""The one function that reads XDR structure: it runs a table of steps over bytes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types, uint64
from numba.extending import intrinsic
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.problems import (
    BAD_FLAG,
    BAD_PADDING,
    MARKS_FULL,
    MAX_DEPTH,
    TOO_DEEP,
    TOO_LONG,
    TRAILING,
    TRUNCATED,
    TYPE_SHIFT,
)
from stellar_completeness.xdr.program import (
    BLOB,
    BRANCH,
    CALL,
    CLOSE,
    KIND_SHIFT,
    LOOP,
    OPEN,
    REPEAT,
    RETURN,
    SKIP_SHIFT,
    SWITCH,
    Program,
)
from stellar_completeness.xdr.words import BYTES, INT, address, i32, padded, scratch, u32

Marks = NDArray[np.int32]
MARK, START, END = 0, 1, 2

PROGRAM = types.Array(INT, 1, "C", readonly=True)
MARKS = types.Array(types.int32, 2, "C")
_WALK = types.UniTuple(INT, 2)(PROGRAM, BYTES, INT, INT, MARKS, INT)

# The stack holds an entry for each open call, loop and mark.
_STACK_SIZE = 8 * MAX_DEPTH


def _type_operand(typing: Any, program: Any, step: Any, index: Any) -> Any:
    """An intrinsic, since a function's result would pass through memory, and each step waits for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        program, step, index = arguments
        at = builder.add(builder.and_(step, step.type((1 << KIND_SHIFT) - 1)), index)
        return builder.load(address(context, builder, PROGRAM, program, at, step.type(1)))

    return INT(PROGRAM, INT, INT), generate


_operand: Callable[[Program, int, int], int] = intrinsic(_type_operand)


@jit
def _unknown_arm(type_number: int, tag: int) -> int:
    return -(type_number << TYPE_SHIFT | tag & 0xFFFFFFFF) if type_number else BAD_FLAG


@jit_as(_WALK)
def walk(program: Program, data: Bytes, start: int, end: int, marks: Marks, count: int) -> tuple[int, int]:
    """Validate one value at `start`, reading nothing from `end` on. `data` is under 2 GiB.

    Each marked value adds a row (MARK, START, END) to `marks`, from row `count` on, outer values first.
    Returns the position after the value and the new count, or else an error and the count as given.
    """
    if start < 0 or end > len(data):
        return TRUNCATED, count
    stack = scratch(_STACK_SIZE, np.int64)
    top, depth, noted = 0, 0, count
    at, step = start, program[0]
    while True:
        # Half of all steps are tags with one or two arms. The CPU can guess the jumps of this loop,
        # where a look-up in a table would make it wait.
        while step >> KIND_SHIFT & 0xFF == BRANCH:
            at += (step >> SKIP_SHIFT) + 4
            if at > end:
                return TRUNCATED, count
            tag = i32(data, at - 4)
            if tag == 0:
                step = _operand(program, step, 0)
            elif tag == _operand(program, step, 2):
                step = _operand(program, step, 3)
            else:
                return _unknown_arm(_operand(program, step, 1), tag), count
        kind = step >> KIND_SHIFT & 0xFF
        at += step >> SKIP_SHIFT
        if kind == SWITCH:
            if at + 4 > end:
                return TRUNCATED, count
            tag = i32(data, at)
            at += 4
            arm = tag - _operand(program, step, 0)
            if uint64(arm) >= uint64(_operand(program, step, 2)) or _operand(program, step, 3 + arm) == 0:
                return _unknown_arm(_operand(program, step, 1), tag), count
            step = _operand(program, step, 3 + arm)
        elif kind == REPEAT:
            stack[uint64(top - 1)] -= 1
            if stack[uint64(top - 1)]:
                step = _operand(program, step, 1)
            else:
                top -= 1
                step = _operand(program, step, 0)
        elif kind == LOOP or kind == BLOB:  # noqa: SIM109
            if at + 4 > end:
                return TRUNCATED, count
            length = u32(data, at)
            at += 4
            if length > _operand(program, step, 1):
                return TOO_LONG, count
            if length > end - at:
                return TRUNCATED, count
            if kind == BLOB:
                at += padded(length)
                if at > end:
                    return TRUNCATED, count
                if u32(data, at - 4) & ((1 << 8 * (-length & 3)) - 1):
                    return BAD_PADDING, count
                step = _operand(program, step, 0)
            elif length == 0:
                step = _operand(program, step, 0)
            elif top == _STACK_SIZE:
                return TOO_DEEP, count
            else:
                stack[uint64(top)] = length
                top += 1
                step = _operand(program, step, 2)
        elif kind == CALL:
            if depth == MAX_DEPTH or top == _STACK_SIZE:
                return TOO_DEEP, count
            stack[uint64(top)] = _operand(program, step, 0)
            top, depth = top + 1, depth + 1
            step = _operand(program, step, 1)
        elif kind == RETURN:
            top, depth = top - 1, depth - 1
            step = stack[uint64(top)]
        elif kind == OPEN:
            if noted >= len(marks):
                return MARKS_FULL, count
            if top == _STACK_SIZE:
                return TOO_DEEP, count
            marks[uint64(noted), MARK] = _operand(program, step, 1)
            marks[uint64(noted), START] = at
            stack[uint64(top)] = noted
            top, noted = top + 1, noted + 1
            step = _operand(program, step, 0)
        elif kind == CLOSE:
            top -= 1
            marks[uint64(stack[uint64(top)]), END] = at
            step = _operand(program, step, 0)
        else:
            return (at, noted) if at <= end else (TRUNCATED, count)


@jit_as(_WALK)
def walk_whole(
    program: Program, data: Bytes, start: int, end: int, marks: Marks, count: int
) -> tuple[int, int]:
    """Like `walk`, for a value that must reach `end`."""
    position, noted = walk(program, data, start, end, marks, count)
    return (TRAILING, count) if 0 <= position < end else (position, noted)


@jit_as(INT(PROGRAM, BYTES, INT, INT))
def skip(program: Program, data: Bytes, start: int, end: int) -> int:
    """The position after one valid value, or an error. The program must have no marks."""
    return walk(program, data, start, end, scratch((0, 3), np.int32), 0)[0]
