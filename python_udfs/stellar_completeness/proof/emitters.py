"""Which contract may emit an event that no hash covers: that of the asset which the event names."""

import numpy as np
from numba import types

from stellar_completeness.chain.assets import ENVELOPE_TYPE_CONTRACT_ID, PREIMAGE_FROM_ASSET
from stellar_completeness.lake.cells import CELLS, NULL, SIZE, Cells, Heap
from stellar_completeness.xdr.buffers import Bytes, bytes_view
from stellar_completeness.xdr.envelopes import network_id
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.sha256 import HASH_SIZE, hash_bytes
from stellar_completeness.xdr.text import ACCOUNT, CONTRACT, STRKEY_SIZE, read_strkey
from stellar_completeness.xdr.words import (
    BYTES,
    INT,
    OUTPUT,
    copy_bytes,
    padded,
    put_u32,
    put_u64,
    same_bytes,
    scratch,
    u8,
    u32,
)

_STRING = enum_values("SCValType")["SCV_STRING"]
NATIVE_LABEL = _STRING.to_bytes(4) + (6).to_bytes(4) + b"native\0\0"

_NATIVE, _COLON = bytes_view(NATIVE_LABEL), ord(":")
_SEEN = 4096


def derive_emitters(
    heap: Heap, contracts: Cells, labels: Cells, passphrase: str
) -> tuple[Cells, Cells, Cells]:
    """Rows, the contract id that follows from each one's label, and the id that it has. Either may be NULL.

    A label is an ScVal. A row is left out if it repeats the contract and label of one in which the ids agree.
    """
    prefix = bytes_view(ENVELOPE_TYPE_CONTRACT_ID + network_id(passphrase).tobytes() + PREIMAGE_FROM_ASSET)
    used, found = heap.reserve(2 * HASH_SIZE * len(labels)), np.empty((3, len(labels)), np.int64)
    rows, derived, held = found[:, : _derive(prefix, heap.data, used, contracts, labels, found)]
    return rows, derived, held


@jit_as(types.boolean(BYTES, INT, INT))
def _is_same(heap: Bytes, one: int, other: int) -> bool:
    return one & SIZE == other & SIZE and same_bytes(heap, one >> 32, heap, other >> 32, one & SIZE)


@jit_as(INT(BYTES, INT, OUTPUT, INT))
def _append_asset(heap: Bytes, label: int, out: Bytes, used: int) -> int:
    """The Asset of a String `native` or `CODE:ISSUER`. Returns the new `used`, or 0."""
    start, size = label >> 32, label & SIZE
    if size == len(_NATIVE) and same_bytes(heap, start, _NATIVE, 0, size):
        put_u32(out, used, 0)
        return used + 4
    if size < 8 or u32(heap, start) != _STRING or size != 8 + padded(u32(heap, start + 4)):
        return 0
    length = u32(heap, start + 4) - STRKEY_SIZE - 1
    colon = start + 8 + length
    if not 1 <= length <= 12 or u8(heap, colon) != _COLON or u8(heap, colon - 1) == 0:
        return 0
    put_u32(out, used, 1 if length <= 4 else 2)
    put_u64(out, used + 4, 0)
    put_u64(out, used + 12, 0)
    copy_bytes(heap, start + 8, length, out, used + 4)
    key = used + (12 if length <= 4 else 20)
    return key + 32 if read_strkey(ACCOUNT, heap, colon + 1, STRKEY_SIZE, out, key) else 0


@jit_as(INT(BYTES, OUTPUT, INT, CELLS, CELLS, INT[:, ::1]))
def _derive(prefix: Bytes, heap: Bytes, used: int, contracts: Cells, labels: Cells, found: Cells) -> int:
    seen, preimage, count = scratch(_SEEN, np.int64), scratch(128, np.uint8), 0
    for slot in range(_SEEN):
        seen[slot] = -1
    asset_at = copy_bytes(prefix, 0, len(prefix), preimage, 0)
    for row in range(len(labels)):
        contract, label = contracts[row], labels[row]
        slot = 0
        if contract & SIZE == STRKEY_SIZE:
            slot = u32(heap, (contract >> 32) + 8) % (_SEEN - 3)
            other = seen[slot]
            if (
                other >= 0
                and _is_same(heap, contract, contracts[other])
                and _is_same(heap, label, labels[other])
            ):
                continue
        derived = held = NULL
        size = _append_asset(heap, label, preimage, asset_at)
        if size:
            hash_bytes(preimage, 0, size, heap, used)
            derived = used << 32 | HASH_SIZE
        if read_strkey(CONTRACT, heap, contract >> 32, contract & SIZE, heap, used + HASH_SIZE):
            held = used + HASH_SIZE << 32 | HASH_SIZE
        if derived != NULL and held != NULL and _is_same(heap, derived, held):
            seen[slot] = row
        found[0, count], found[1, count], found[2, count] = row, derived, held
        count, used = count + 1, used + 2 * HASH_SIZE
    return count
