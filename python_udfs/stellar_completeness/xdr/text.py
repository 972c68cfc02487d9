"""Renders validated XDR values as ASCII, from inside numba functions.

Each writer appends to `out` at `used` and returns the new `used`. The caller keeps MAX_TEXT bytes
free there (for hex, twice the size), all of which a writer may scribble on.
"""

from binascii import crc_hqx

import numpy as np
from numba import types, uint64

from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.words import (
    BYTES,
    INT,
    OUTPUT,
    copy_bytes,
    i32,
    i64,
    put_u8,
    put_u32,
    put_u64,
    same_bytes,
    scratch,
    u8,
    u32,
)

MAX_TEXT = 128
STRKEY_SIZE = 56

# A strkey's version byte (SEP-23) is its first letter in base 32.
ACCOUNT, CONTRACT, MUXED_ACCOUNT, BALANCE, POOL, MUXED_CONTRACT = (
    (ord(letter) - ord("A")) << 3 for letter in "GCMBLW"
)
_ADDRESS_VERSIONS = np.array([ACCOUNT, CONTRACT, MUXED_ACCOUNT, BALANCE, POOL, MUXED_CONTRACT], np.uint8)

# CRC16-XMODEM is linear. Row n holds the checksum of each byte followed by n zeros, so the look-ups
# for one key do not wait for each other.
_LONGEST_PAYLOAD = 41
_CRC = np.array(
    [[crc_hqx(bytes([byte]) + bytes(n), 0) for byte in range(256)] for n in range(_LONGEST_PAYLOAD)],
    np.uint16,
)
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)
_NATIVE = np.frombuffer(b"native", np.uint8)
_ZERO, _DASH, _BACKSLASH, _LETTER_X = b"0-\\x"
_EACH_BYTE = 0x0101010101010101
_BILLION = 10**9


@jit
def _write_payload(payload: Bytes, size: int, out: Bytes, used: int) -> int:
    """A version byte and key in `payload`, which has room for their checksum, as base 32."""
    checksum = 0
    for index in range(size):
        checksum ^= _CRC[uint64(size - 1 - index), uint64(u8(payload, index))]
    put_u64(payload, size, (checksum & 0xFF) << 56 | (checksum >> 8) << 48)
    for group in range((size + 6) // 5):
        # Spread 40 bits over eight bytes, then map 0..25 to A..Z and 26..31 to 2..7 in all at once.
        bits = i64(payload, 5 * group) >> 24
        bits = (bits & 0xFFFFF00000) << 12 | bits & 0xFFFFF
        bits = (bits & 0x000FFC00000FFC00) << 6 | bits & 0x000003FF000003FF
        bits = (bits & 0x03E003E003E003E0) << 3 | bits & 0x001F001F001F001F
        is_digit = (bits + 6 * _EACH_BYTE) >> 5 & _EACH_BYTE
        put_u64(out, used + 8 * group, bits + 65 * _EACH_BYTE - 41 * is_digit)
    return used + (8 * (size + 2) + 4) // 5


@jit_as(INT(INT, BYTES, INT, OUTPUT, INT))
def write_strkey(version: int, data: Bytes, at: int, out: Bytes, used: int) -> int:
    """The strkey of 32 raw bytes: an ACCOUNT, a CONTRACT or a POOL."""
    payload = scratch(56, np.uint8)
    put_u8(payload, 0, version)
    return _write_payload(payload, copy_bytes(data, at, 32, payload, 1), out, used)


@jit_as(types.boolean(INT, BYTES, INT, INT, OUTPUT, INT))
def read_strkey(version: int, data: Bytes, at: int, size: int, out: Bytes, out_at: int) -> bool:
    """The inverse of `write_strkey`, for any text. False unless that is the one way to write its 32 bytes."""
    if size != STRKEY_SIZE:
        return False
    payload, text = scratch(48, np.uint8), scratch(MAX_TEXT, np.uint8)
    for group in range(7):
        bits = 0
        for index in range(8):
            letter = u8(data, at + 8 * group + index)
            bits = bits << 5 | (letter - 65 if letter >= 65 else letter - 24) & 31
        put_u64(payload, 5 * group, bits << 24)
    copy_bytes(payload, 1, 32, out, out_at)
    write_strkey(version, payload, 1, text, 0)
    return same_bytes(data, at, text, 0, size)


@jit_as(INT(BYTES, INT, OUTPUT, INT))
def write_address(data: Bytes, at: int, out: Bytes, used: int) -> int:
    """The strkey of an SCAddress. An arm that is newer than this function writes nothing."""
    arm = u32(data, at)
    if arm >= len(_ADDRESS_VERSIONS):
        return used
    version = _ADDRESS_VERSIONS[arm]
    payload = scratch(56, np.uint8)
    put_u8(payload, 0, version)
    if version == ACCOUNT:
        size = copy_bytes(data, at + 8, 32, payload, 1)
    elif version == BALANCE:
        size = copy_bytes(data, at + 7, 33, payload, 1)
    elif version == MUXED_ACCOUNT or version == MUXED_CONTRACT:  # noqa: SIM109
        size = copy_bytes(data, at + 4, 8, payload, copy_bytes(data, at + 12, 32, payload, 1))
    else:
        size = copy_bytes(data, at + 4, 32, payload, 1)
    return _write_payload(payload, size, out, used)


@jit_as(INT(BYTES, INT, INT, OUTPUT, INT))
def write_hex(data: Bytes, at: int, size: int, out: Bytes, used: int) -> int:
    for index in range(size):
        byte = u8(data, at + index)
        put_u8(out, used + 2 * index, _HEX_DIGITS[byte >> 4])
        put_u8(out, used + 2 * index + 1, _HEX_DIGITS[byte & 15])
    return used + 2 * size


@jit_as(INT(BYTES, INT, INT, types.boolean, OUTPUT, INT))
def write_integer(data: Bytes, at: int, size: int, is_signed: bool, out: Bytes, used: int) -> int:
    """A big-endian integer of 4, 8, 16 or 32 bytes, in decimal."""
    magnitude = scratch(32, np.uint8)
    is_negative = is_signed and i32(data, at) < 0
    flip, carry = (0xFFFFFFFF, 1) if is_negative else (0, 0)
    put_u64(magnitude, 24, 0)
    first = 24
    for offset in range(size - 4, -4, -4):
        limb = (u32(data, at + offset) ^ flip) + carry
        carry = limb >> 32
        put_u32(magnitude, 32 - size + offset, limb)
        if limb & 0xFFFFFFFF:
            first = min(first, 32 - size + offset)

    # Digits come out last first: nine for each long division, until the rest fits a machine word.
    digits = scratch(80, np.uint8)
    start = 80
    while first < 24:
        remainder = 0
        for offset in range(first, 32, 4):
            limb, remainder = divmod(remainder << 32 | u32(magnitude, offset), _BILLION)
            put_u32(magnitude, offset, limb)
        if u32(magnitude, first) == 0:
            first += 4
        for _ in range(9):
            start -= 1
            put_u8(digits, start, _ZERO + remainder % 10)
            remainder //= 10
    rest = uint64(u32(magnitude, 24) << 32 | u32(magnitude, 28))
    while rest or start == 80:
        start -= 1
        put_u8(digits, start, uint64(_ZERO) + rest % uint64(10))
        rest //= uint64(10)
    put_u8(out, used, _DASH)
    return copy_bytes(digits, start, 80 - start, out, used + is_negative)


@jit_as(INT(BYTES, INT))
def asset_size(data: Bytes, at: int) -> int:
    """The bytes of an Asset: its type, then a code of 4 or 12 bytes and an issuer unless it is native."""
    kind = u32(data, at)
    return 4 if kind == 0 else 44 if kind == 1 else 52


@jit_as(INT(BYTES, INT, OUTPUT, INT))
def write_asset(data: Bytes, at: int, out: Bytes, used: int) -> int:
    r"""`native` or `CODE-ISSUER`. A byte of the code that is not printable ASCII becomes `\xNN`."""
    size = asset_size(data, at)
    if size == 4:
        return copy_bytes(_NATIVE, 0, len(_NATIVE), out, used)
    code_end = at + size - 36
    while code_end > at + 4 and u8(data, code_end - 1) == 0:
        code_end -= 1
    for position in range(at + 4, code_end):
        byte = u8(data, position)
        if 0x20 <= byte < 0x7F and byte != _BACKSLASH:
            put_u8(out, used, byte)
            used += 1
        else:
            put_u8(out, used, _BACKSLASH)
            put_u8(out, used + 1, _LETTER_X)
            used = write_hex(data, position, 1, out, used + 2)
    put_u8(out, used, _DASH)
    return write_strkey(ACCOUNT, data, at + size - 32, out, used + 1)
