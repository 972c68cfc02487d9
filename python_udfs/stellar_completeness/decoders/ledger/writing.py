"""The kernel that writes spans of validated XDR as a column of text."""

from binascii import crc_hqx
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
import pyarrow as pa
from numba import uint64

from stellar_completeness.decoders.ledger.values import Numbers
from stellar_completeness.xdr.buffers import Bytes, Offsets, room, string_array
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.text import (
    BALANCE,
    MAX_TEXT,
    asset_size,
    write_asset,
    write_hex,
    write_integer,
    write_strkey,
)
from stellar_completeness.xdr.words import copy_bytes, put_u8, put_u32, put_u64, same_bytes, scratch, u8, u32

# How a span is written. Any other form is the version byte of a strkey.
COPY, HEX, BASE64, SIGNED, UNSIGNED, ASSET, ASSET_CODE = range(-7, 0)

_BASE32 = np.frombuffer(f"{ascii_uppercase}234567".encode(), np.uint8)
_BASE64 = f"{ascii_uppercase}{ascii_lowercase}{digits}+/".encode()
_BASE64_PAIRS = np.array([first << 8 | second for first in _BASE64 for second in _BASE64], np.uint16)
_CRC = np.array([crc_hqx(bytes([byte]), 0) for byte in range(256)], np.uint16)
_EQUALS = ord("=")
_ISSUER_LENGTH = 57
_SLOTS = 509


def write(data: Bytes, at: Numbers, sizes: Numbers | int, forms: Numbers | int) -> pa.Array:
    """Null where `at` is negative. Only COPY can give text that is not ASCII, or not valid at all."""
    is_present = at >= 0
    count = int(np.count_nonzero(is_present))
    if not count:
        return pa.nulls(len(at), pa.string())
    total = count * sizes if isinstance(sizes, int) else int(sizes.sum())
    offsets, out = np.empty(len(at) + 1, np.int32), room(2 * total + MAX_TEXT * (count + 1))
    _write(data, at, np.atleast_1d(sizes), np.atleast_1d(forms), offsets, out)
    return string_array(offsets, out[: offsets[-1]], None if count == len(at) else is_present)


@jit
def _write(data: Bytes, at: Numbers, sizes: Numbers, forms: Numbers, offsets: Offsets, out: Bytes) -> None:
    """`sizes` and `forms` hold one number for each row, or one for all."""
    used = offsets[0] = 0
    recent = scratch(_SLOTS, np.int64)
    recent[:] = -1
    for row, start in enumerate(at):
        if start >= 0:
            size, form = sizes[uint64(row * (len(sizes) > 1))], forms[uint64(row * (len(forms) > 1))]
            if form == ASSET or form == ASSET_CODE:  # noqa: SIM109
                # A few assets fill most rows, and their text is quicker to copy than to write.
                size = asset_size(data, start)
                slot = uint64((u32(data, start + size - 4) ^ u32(data, start + min(size - 4, 4))) % _SLOTS)
                known, recent[slot] = recent[slot], row
                if (
                    known >= 0
                    and u32(data, at[known]) == u32(data, start)
                    and same_bytes(data, at[known], data, start, size)
                ):
                    used = copy_bytes(out, offsets[known], offsets[known + 1] - offsets[known], out, used)
                else:
                    used = write_asset(data, start, out, used) - _ISSUER_LENGTH * (form == ASSET_CODE)
            elif form == BALANCE:
                used = _write_long_strkey(form, data, start - 1, size + 1, out, used)  # with its type
            elif form >= 0 and size == 32:
                used = write_strkey(form, data, start, out, used)
            elif form >= 0:
                used = _write_long_strkey(form, data, start, size, out, used)
            elif form == HEX:
                used = write_hex(data, start, size, out, used)
            elif form == COPY:
                used = copy_bytes(data, start, size, out, used)
            elif form == BASE64:
                used = _write_base64(data, start, size, out, used)
            else:
                used = write_integer(data, start, size, form == SIGNED, out, used)
        offsets[uint64(row + 1)] = used


@jit
def _write_base64(data: Bytes, at: int, size: int, out: Bytes, used: int) -> int:
    end = at + size
    for start in range(at, end, 3):
        if start + 4 <= end:
            bits = u32(data, start) >> 8
        else:
            bits = 0
            for position in range(start, start + 3):
                bits = bits << 8 | (u8(data, position) if position < end else 0)
        put_u32(out, used, _BASE64_PAIRS[uint64(bits >> 12)] << 16 | _BASE64_PAIRS[uint64(bits & 0xFFF)])
        used += 4
    for missing in range(-size % 3):
        put_u8(out, used - 1 - missing, _EQUALS)
    return used


@jit
def _write_long_strkey(version: int, data: Bytes, at: int, size: int, out: Bytes, used: int) -> int:
    """The strkey of up to 100 bytes, which is a signer with the longest payload."""
    payload = scratch(112, np.uint8)
    put_u8(payload, 0, version)
    end, checksum = copy_bytes(data, at, size, payload, 1), 0
    for index in range(end):
        checksum = checksum << 8 & 0xFFFF ^ _CRC[checksum >> 8 ^ u8(payload, index)]
    put_u64(payload, end, (checksum & 0xFF) << 56 | (checksum >> 8) << 48)
    for bit in range(0, 8 * (end + 2), 5):
        put_u8(out, used, _BASE32[u32(payload, bit >> 3) >> 27 - (bit & 7) & 31])
        used += 1
    return used
