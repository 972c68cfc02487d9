"""Arrow arrays as numpy buffers and back, without copies."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int32]
Flags = NDArray[np.bool_]


def bytes_view(buffer: Any) -> Bytes:
    """Always read-only, so that numba compiles its readers for one array type."""
    return _view(buffer, np.uint8)


def room(size: int) -> Bytes:
    """Like `np.empty`. Arrow's allocator reuses freed pages, where numpy's would fault in new ones."""
    return np.frombuffer(pa.allocate_buffer(size), np.uint8)


def binary_parts(array: pa.Array) -> tuple[Offsets, Bytes]:
    """Row i of a binary or string array is `data[offsets[i]:offsets[i + 1]]`. A null row may hold any."""
    return _offsets(array), bytes_view(array.buffers()[2] or b"")


def list_parts(array: pa.Array) -> tuple[Offsets, pa.Array]:
    """Row i of a list array is `values[offsets[i]:offsets[i + 1]]`. A null row may hold any."""
    return _offsets(array), array.values


def validity(array: pa.Array) -> Flags:
    if array.null_count == 0:
        return np.ones(len(array), np.bool_)
    return _flags(array, 0)


def numbers(array: pa.Array) -> NDArray[Any]:
    """The values of an array of signed integers or booleans. A null row may hold any."""
    if array.type == pa.bool_():
        return _flags(array, 1)
    size = array.type.byte_width
    return _view(array.buffers()[1] or b"", f"i{size}", len(array), size * array.offset)


def binary_array(offsets: Offsets, data: Bytes, valid: Flags | None = None) -> pa.Array:
    return _array(pa.binary(), len(offsets) - 1, valid, offsets, data)


def string_array(offsets: Offsets, data: Bytes, valid: Flags | None = None) -> pa.Array:
    return _array(pa.string(), len(offsets) - 1, valid, offsets, data)


def number_array(values: NDArray[Any], valid: Flags | None = None) -> pa.Array:
    """An array of integers or booleans."""
    data = _bitmap(values) if values.dtype == np.bool_ else np.ascontiguousarray(values)
    return _array(pa.from_numpy_dtype(values.dtype), len(values), valid, data)


def list_array(offsets: Offsets, values: pa.Array, valid: Flags | None = None) -> pa.Array:
    buffers = [None if valid is None else pa.py_buffer(_bitmap(valid)), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(pa.list_(values.type), len(offsets) - 1, buffers, children=[values])


def _view(buffer: Any, dtype: Any, count: int = -1, offset: int = 0) -> NDArray[Any]:
    return np.frombuffer(memoryview(buffer).toreadonly(), dtype, count, offset)


def _offsets(array: pa.Array) -> Offsets:
    if len(array) == 0:
        return _view(bytes(4), np.int32)
    return _view(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)


def _flags(array: pa.Array, buffer: int) -> Flags:
    first_byte, first_bit = divmod(array.offset, 8)
    bitmap = bytes_view(array.buffers()[buffer] or b"")[first_byte:]
    return np.unpackbits(bitmap, count=first_bit + len(array), bitorder="little")[first_bit:].view(np.bool_)


def _bitmap(flags: Flags) -> Bytes:
    return np.packbits(flags, bitorder="little")


def _array(kind: pa.DataType, length: int, valid: Flags | None, *parts: NDArray[Any]) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(_bitmap(valid))
    return pa.Array.from_buffers(kind, length, [bitmap, *map(pa.py_buffer, parts)])
