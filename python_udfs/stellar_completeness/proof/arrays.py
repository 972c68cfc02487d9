"""What the proof's UDFs share: reading fields of validated XDR, and shaping results."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes, Flags, binary_array, bytes_view, list_array, validity
from stellar_completeness.xdr.columns import Located, locate
from stellar_completeness.xdr.problems import TRUNCATED

HASH_SIZE = 32

Integers = NDArray[Any]


def locate_required(column: pa.Array, root: str, marks: tuple[str, ...] = ()) -> Located:
    """Like `locate`, but a null is an error too."""
    located = locate(column, root, marks)
    located.errors[~validity(column)] = TRUNCATED
    return located


def bytes_at(data: Bytes, starts: Integers, size: int) -> Bytes:
    return data[starts[:, None] + np.arange(size)]


def integers_at(data: Bytes, starts: Integers, kind: str, present: Flags) -> Integers:
    """One big-endian integer for each `present` row, and 0 for the others."""
    values = np.zeros(len(present), np.int64)
    values[present] = bytes_at(data, starts, np.dtype(kind).itemsize).view(kind).ravel()
    return values


def hashes_at(data: Bytes, starts: Integers, present: Flags) -> pa.Array:
    return _hashes(bytes_at(data, starts, HASH_SIZE).ravel(), present)


def hash_array(digests: Iterable[bytes], present: Flags) -> pa.Array:
    """Together, `digests` hold one hash for each `present` row. The other rows are null."""
    return _hashes(bytes_view(b"".join(digests)), present)


def one_row_each(**columns: pa.Array) -> pa.Array:
    fields = pa.StructArray.from_arrays(list(columns.values()), list(columns))
    return list_array(np.arange(len(fields) + 1, dtype=np.int32), fields)


def _hashes(data: Bytes, present: Flags) -> pa.Array:
    offsets = np.zeros(len(present) + 1, np.int32)
    offsets[1:] = HASH_SIZE * np.cumsum(present)
    return binary_array(offsets, data, present)
