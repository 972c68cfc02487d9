"""The walker and the text writers, applied to whole binary columns from Python."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets, binary_parts, string_array, validity
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.problems import MARKS_FULL, describe
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.text import MAX_TEXT, write_address, write_asset, write_hex, write_integer
from stellar_completeness.xdr.walker import END, MARK, START, Marks, walk_whole
from stellar_completeness.xdr.words import u32

_ADDRESS, _ASSET, _BYTES, _SIGNED, _UNSIGNED = range(5)

# For each type that `render` takes: the values in it that have a text, and how each is written.
_RENDERED = {
    "SCAddress": {"SCAddress": _ADDRESS},
    "Asset": {"Asset": _ASSET},
    "SCVal": {
        "SCVal.address": _ADDRESS,
        "SCVal.bytes": _BYTES,
        **{f"SCVal.{arm}": _SIGNED for arm in ("i32", "i64", "i128", "i256")},
        **{f"SCVal.{arm}": _UNSIGNED for arm in ("u32", "u64", "u128", "u256", "timepoint", "duration")},
    },
}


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
    errors = locate(column, root).errors.tolist()
    return pa.array([describe(error) if error else None for error in errors], pa.string())


def render(column: pa.Array, root: str) -> pa.Array:
    """The text of each SCAddress, Asset, or SCVal that is an integer, an address or bytes. Else null."""
    rendered = _RENDERED[root]
    _, mark_offsets, marks = locate(column, root, tuple(rendered))
    offsets, data = binary_parts(column)
    out = np.empty(MAX_TEXT * len(column) + 2 * int(offsets[-1] - offsets[0]), np.uint8)
    ends, valid = np.zeros(len(column) + 1, np.int32), np.zeros(len(column), np.bool_)
    _render(np.array([*rendered.values()], np.int32), offsets, data, mark_offsets, marks, out, ends, valid)
    return string_array(ends, out[: ends[-1]], valid)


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


@jit
def _render(
    styles: NDArray[np.int32],
    offsets: Offsets,
    data: Bytes,
    mark_offsets: Offsets,
    marks: Marks,
    out: Bytes,
    ends: Offsets,
    valid: Flags,
) -> None:
    used = 0
    for row in range(len(valid)):
        first = mark_offsets[row]
        # A mark further in than the row's own tag belongs to a value inside a vector or map.
        valid[row] = first < mark_offsets[row + 1] and marks[first, START] <= offsets[row] + 4
        if valid[row]:
            style, at = styles[marks[first, MARK]], marks[first, START]
            if style == _ADDRESS:
                used = write_address(data, at, out, used)
            elif style == _ASSET:
                used = write_asset(data, at, out, used)
            elif style == _BYTES:
                used = write_hex(data, at + 4, u32(data, at), out, used)
            else:
                used = write_integer(data, at, marks[first, END] - at, style == _SIGNED, out, used)
        ends[row + 1] = used
