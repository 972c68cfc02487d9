"""Write many XDR values of one layout at once: repeat a byte template, then patch its slots."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# One value per row, all of one width.
Matrix: TypeAlias = NDArray[np.uint8]
Integers: TypeAlias = NDArray[np.int64]
# An int is a 4-byte word (a count, a tag or a small field); a sequence is its members in order.
Xdr: TypeAlias = "int | bytes | Matrix | Sequence[Xdr]"


def _leaves(value: Xdr) -> Iterator[bytes | Matrix]:
    if isinstance(value, int):
        yield value.to_bytes(4, "big", signed=True)
    elif isinstance(value, bytes | np.ndarray):
        yield value
    else:
        for member in value:
            yield from _leaves(member)


def pack(rows: int, value: Xdr) -> Matrix:
    template = bytearray()
    slots = []
    for leaf in _leaves(value):
        if isinstance(leaf, bytes):
            template += leaf
        else:
            slots.append((len(template), leaf))
            template += bytes(leaf.shape[1])
    packed = np.tile(np.frombuffer(template, np.uint8), (rows, 1))
    for start, column in slots:
        packed[:, start : start + column.shape[1]] = column
    return packed


def int64(values: Integers | int) -> Xdr:
    if isinstance(values, int):
        return values.to_bytes(8, "big", signed=True)
    return values.astype(">i8").view(np.uint8).reshape(-1, 8)


def array(members: Sequence[Xdr]) -> Xdr:
    return len(members), members


def opaque(content: bytes | Matrix) -> Xdr:
    length = len(content) if isinstance(content, bytes) else content.shape[1]
    return length, content, bytes(-length % 4)


def sha256(rows: Matrix) -> Matrix:
    digests = b"".join([hashlib.sha256(row).digest() for row in rows])
    return np.frombuffer(digests, np.uint8).reshape(-1, 32)


def as_binary(rows: Matrix) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(rows))]
    return pa.Array.from_buffers(pa.binary(rows.shape[1]), len(rows), buffers).cast(pa.binary())


def as_hex(rows: Matrix) -> pa.Array:
    digits = np.frombuffer(rows.tobytes().hex().encode(), np.uint8)
    return as_binary(digits.reshape(len(rows), 2 * rows.shape[1])).view(pa.string())


def as_base64(rows: Matrix) -> pa.Array:
    padding = -rows.shape[1] % 3
    encoded = bytearray(base64.b64encode(np.pad(rows, ((0, 0), (0, padding))).tobytes()))
    text = np.frombuffer(encoded, np.uint8).reshape(len(rows), -1)
    text[:, text.shape[1] - padding :] = ord("=")
    return as_binary(text).view(pa.string())
