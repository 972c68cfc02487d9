"""The walker, applied to whole binary columns from Python."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets, binary_parts, validity
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.problems import MARKS_FULL, describe
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.walker import Marks, walk_whole


class Located(NamedTuple):
    """Row i has the error `errors[i]` (0 if valid or null) and `marks[offsets[i]:offsets[i + 1]]`.

    Positions in `marks` index the data of `binary_parts(column)`. A bad or null row has no marks.
    """

    errors: NDArray[np.int64]
    offsets: Offsets
    marks: Marks


def locate(column: pa.Array, root: str, marks: tuple[str, ...] = ()) -> Located:
    """Validate each row as one `root`, and find the types and fields in `marks`."""
    program, (offsets, data), valid = compile_program(root, marks), binary_parts(column), validity(column)
    errors, ends = np.zeros(len(column), np.int64), np.zeros(len(column) + 1, np.int32)
    room = 4 * len(marks) * len(column)
    while not _locate(program, offsets, data, valid, errors, ends, found := np.empty((room, 3), np.int32)):
        room *= 4
    return Located(errors, ends, found[: ends[-1]])


def problems(column: pa.Array, root: str) -> pa.Array:
    """Why each row is not one `root`. Null for valid and null rows."""
    return sentences(locate(column, root).errors)


def sentences(errors: NDArray[np.int64]) -> pa.Array:
    """The walker's errors as text, null where there is none."""
    if not errors.any():
        return pa.nulls(len(errors), pa.string())
    return pa.array([describe(error) if error else None for error in errors.tolist()], pa.string())


@jit
def _locate(
    program: Program,
    offsets: Offsets,
    data: Bytes,
    valid: Flags,
    errors: NDArray[np.int64],
    ends: Offsets,
    marks: Marks,
) -> bool:
    count = 0
    for row in range(len(valid)):
        if valid[row]:
            position, count = walk_whole(program, data, offsets[row], offsets[row + 1], marks, count)
            if position == MARKS_FULL:
                return False
            errors[row] = min(position, 0)
        ends[row + 1] = count
    return True
