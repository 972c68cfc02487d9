"""Tables as columns of int64 cells over one heap of bytes, which numpy and numba functions both read cheaply.

A cell holds a number, a flag, NULL or a span: a position in the heap, times 2**32, plus a size. The cell of
a list is a span of `Heap.items`. Selecting, sorting and repeating rows therefore copies no bytes.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba import types
from numpy.typing import NDArray

from stellar_completeness.errors import UserError
from stellar_completeness.xdr import buffers
from stellar_completeness.xdr.buffers import Bytes, Flags
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, copy_bytes, same_bytes

Cells = NDArray[np.int64]
Table = dict[str, Cells]

NULL = -(2**63)
SIZE = 2**32 - 1  # `span & SIZE` is its size, and 0 for NULL
CELLS = INT[::1]

_NUMBER_TYPES = {pa.int64(): np.int64, pa.int32(): np.int32, pa.bool_(): np.bool_}


class Heap:
    def __init__(self, size: int) -> None:
        self.data, self.used = buffers.room(size), 0
        self.items: Cells = np.empty(0, np.int64)

    def reserve(self, size: int) -> int:
        """The position of this many new bytes. It may replace `data`."""
        start, self.used = self.used, self.used + size
        if self.used > len(self.data):
            data, self.data = self.data, buffers.room(min(2 * _checked(self.used), 2**31 - 1))
            self.data[:start] = data[:start]
        return start

    def slots(self, count: int, size: int) -> Cells:
        """Spans of new bytes, all of one size."""
        return (self.reserve(count * size) + size * np.arange(count)) << 32 | size

    def add(self, content: bytes | Bytes) -> int:
        start = self.reserve(len(content))
        self.data[start : self.used] = buffers.bytes_view(content)
        return start << 32 | len(content)

    def read(self, span: int) -> bytes:
        return self.data[span >> 32 : (span >> 32) + (span & SIZE)].tobytes()

    def equal(self, left: Cells, right: Cells) -> Flags:
        """Whether spans hold the same bytes. NULL equals nothing."""
        is_equal = np.empty(len(left), np.bool_)
        _compare(self.data, left, right, is_equal)
        return is_equal

    def cells(self, array: pa.Array) -> Cells:
        if array.type in _NUMBER_TYPES:
            cells = buffers.numbers(array).astype(np.int64)
        else:
            if pa.types.is_list(array.type):
                offsets, values = buffers.list_parts(array)
                start = len(self.items)
                self.items = np.concatenate([self.items, self.cells(values[offsets[0] : offsets[-1]])])
            else:
                offsets, data = buffers.binary_parts(array)
                start = self.add(data[offsets[0] : offsets[-1]]) >> 32
            cells = (offsets[:-1] + np.int64(start - int(offsets[0]))) << 32 | np.diff(offsets)
        if array.null_count:
            cells[~buffers.validity(array)] = NULL
        return cells

    def array(self, cells: Cells, kind: pa.DataType) -> pa.Array:
        cells, offsets = np.ascontiguousarray(cells), np.empty(len(cells) + 1, np.int32)
        size, nulls = _measure(cells, offsets)
        valid = cells != NULL if nulls else None
        if kind in _NUMBER_TYPES:
            return buffers.number_array(cells.astype(_NUMBER_TYPES[kind]), valid)
        if pa.types.is_list(kind):
            return buffers.list_array(offsets, self.array(self.items[members(cells)], kind.value_type), valid)
        out = buffers.room(_checked(size))
        _gather(cells, self.data, out)
        return (buffers.string_array if kind == pa.string() else buffers.binary_array)(offsets, out, valid)

    def batch(self, table: Mapping[str, Cells], schema: pa.Schema) -> pa.RecordBatch:
        arrays = [self.array(table[field.name], field.type) for field in schema]
        return pa.RecordBatch.from_arrays(arrays, schema=schema)


class Rows(NamedTuple):
    """Rows of some of the lake's tables."""

    tables: dict[str, Table]
    heap: Heap


def select(table: Table, rows: NDArray[Any]) -> Table:
    """By row numbers, or by a flag for each row."""
    if rows.dtype == np.bool_:
        if rows.all():
            return dict(table)
        rows = np.flatnonzero(rows)
    return {name: cells[rows] for name, cells in table.items()}


def members(lists: Cells) -> Cells:
    """The places in `Heap.items` of these lists' items, end to end."""
    sizes = lists & SIZE
    found: Cells = np.repeat((lists >> 32) - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    return found


def _checked(size: int) -> int:
    if size >= 2**31:
        raise UserError("A few ledgers hold over 2 GiB of rows, which is more than can be read.")
    return size


@jit_as(types.UniTuple(INT, 2)(CELLS, types.int32[::1]))
def _measure(spans: Cells, offsets: NDArray[np.int32]) -> tuple[int, int]:
    """Write Arrow's offsets. Returns the total size, and the number of nulls."""
    total = nulls = offsets[0] = 0
    for index in range(len(spans)):
        total += spans[index] & SIZE
        nulls += spans[index] == NULL
        offsets[index + 1] = total
    return total, nulls


@jit_as(types.void(CELLS, BYTES, OUTPUT))
def _gather(spans: Cells, heap: Bytes, out: Bytes) -> None:
    used = 0
    for index in range(len(spans)):
        if spans[index] != NULL:
            used = copy_bytes(heap, spans[index] >> 32, spans[index] & SIZE, out, used)


@jit_as(types.void(BYTES, CELLS, CELLS, types.boolean[::1]))
def _compare(heap: Bytes, left: Cells, right: Cells, is_equal: Flags) -> None:
    for index in range(len(left)):
        one, other = left[index], right[index]
        is_equal[index] = (
            min(one, other) >= 0
            and one & SIZE == other & SIZE
            and same_bytes(heap, one >> 32, heap, other >> 32, one & SIZE)
        )
