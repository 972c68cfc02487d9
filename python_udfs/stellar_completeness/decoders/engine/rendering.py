"""Writes captured values as text, from inside numba functions.

Only the usual values are written here. For any other, a writer returns DEFERRED and `values.py` does it.
"""

import numpy as np
from numba import uint64

from stellar_completeness.decoders.engine.instructions import ELEMENT, JSON, SECONDS, XDR
from stellar_completeness.decoders.shapes import INTEGER_LAYOUTS, ValueType
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.problems import MAX_DEPTH
from stellar_completeness.xdr.program import Program
from stellar_completeness.xdr.text import write_address, write_hex, write_integer
from stellar_completeness.xdr.walker import PROGRAM, skip
from stellar_completeness.xdr.words import (
    BYTES,
    INT,
    OUTPUT,
    copy_bytes,
    i64,
    padded,
    put_u8,
    put_u32,
    scratch,
    u8,
    u32,
)

DEFERRED = -1

# No text is longer than this many times its XDR, plus MAX_TEXT. Short Bytes in JSON come closest.
GROWTH = 5

_BOOL, _VOID, _ERROR, _I32, _BYTES, _STRING, _SYMBOL, _VEC, _MAP, _ADDRESS = (
    int(ValueType[name])
    for name in ("BOOL", "VOID", "ERROR", "I32", "BYTES", "STRING", "SYMBOL", "VEC", "MAP", "ADDRESS")
)
_INTEGER_SIZES = np.array([INTEGER_LAYOUTS.get(number, (0, False))[0] for number in range(_BYTES)])
_IS_SIGNED = np.array([INTEGER_LAYOUTS.get(number, (0, False))[1] for number in range(_BYTES)])
_BASE64 = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", np.uint8)
_TRUE, _FALSE, _NULL, _THOUSAND, _BUFFER = (
    np.frombuffer(text, np.uint8)
    for text in (b"true", b"false", b"null", b"000", b'{"type":"Buffer","data":[')
)
_ZERO, _NINE, _QUOTE, _BACKSLASH, _COMMA, _COLON, _EQUALS = b'09"\\,:='
_OPEN_LIST, _CLOSE_LIST, _OPEN_MAP, _CLOSE_MAP = b"[]{}"
_STACK_SIZE = MAX_DEPTH + 1
_NO_KEYS = -1


@jit_as(INT(PROGRAM, BYTES, INT))
def value_end(program: Program, data: Bytes, at: int) -> int:
    """The position after an ScVal that is known to be valid."""
    kind = u32(data, at)
    if _BYTES <= kind <= _SYMBOL:
        return at + 8 + padded(u32(data, at + 4))
    if kind < _BYTES and _INTEGER_SIZES[kind]:
        return at + 4 + _INTEGER_SIZES[kind]  # type: ignore[no-any-return]
    return skip(program, data, at, len(data))


@jit_as(INT(BYTES, INT, OUTPUT, INT))
def _write_plain(data: Bytes, at: int, out: Bytes, used: int) -> int:
    kind = u32(data, at)
    if kind == _ADDRESS:
        return write_address(data, at + 4, out, used)
    if kind == _BOOL:
        word = _TRUE if u32(data, at + 4) else _FALSE
        return copy_bytes(word, 0, len(word), out, used)
    if kind < _BYTES:
        return write_integer(data, at + 4, _INTEGER_SIZES[kind], _IS_SIGNED[kind], out, used)
    size = u32(data, at + 4)
    if kind == _BYTES:
        return write_hex(data, at + 8, size, out, used)
    for position in range(at + 8, at + 8 + size):
        byte = u8(data, position)
        if byte < 0x20 or byte > 0x7F or byte == _QUOTE or byte == _BACKSLASH:  # noqa: SIM109
            return DEFERRED
    return copy_bytes(data, at + 8, size, out, used)


@jit_as(INT(BYTES, INT, INT, OUTPUT, INT))
def _write_base64(data: Bytes, at: int, end: int, out: Bytes, used: int) -> int:
    for position in range(at, end, 3):
        left = end - position
        # XDR is at least a word long, so the last bytes can be read as the end of one.
        bits = u32(data, position) >> 8 if left > 3 else u32(data, end - 4) << 8 * (3 - left)
        word = 0
        for shift in (18, 12, 6, 0):
            word = word << 8 | _BASE64[uint64(bits >> shift & 63)]
        put_u32(out, used, word)
        used += 4
    for missing in range((at - end) % 3):
        put_u8(out, used - 1 - missing, _EQUALS)
    return used


@jit_as(INT(BYTES, INT, OUTPUT, INT))
def _write_json_scalar(data: Bytes, at: int, out: Bytes, used: int) -> int:
    kind = u32(data, at)
    if kind == _VOID:
        return copy_bytes(_NULL, 0, len(_NULL), out, used)
    if kind == _BYTES:
        used = copy_bytes(_BUFFER, 0, len(_BUFFER), out, used)
        size = u32(data, at + 4)
        for position in range(at + 8, at + 8 + size):
            byte = u8(data, position)
            for unit in (100, 10, 1):
                put_u8(out, used, _ZERO + byte // unit % 10)
                used += byte >= unit or unit == 1
            put_u8(out, used, _COMMA)
            used += 1
        used -= size > 0
        put_u8(out, used, _CLOSE_LIST)
        put_u8(out, used + 1, _CLOSE_MAP)
        return used + 2
    if kind == _ERROR or kind > _ADDRESS:
        return DEFERRED
    if kind <= _I32:
        return _write_plain(data, at, out, used)
    put_u8(out, used, _QUOTE)
    used = _write_plain(data, at, out, used + 1)
    if used == DEFERRED:
        return DEFERRED
    put_u8(out, used, _QUOTE)
    return used + 1


@jit_as(INT(PROGRAM, BYTES, INT, OUTPUT, INT))
def _write_json(program: Program, data: Bytes, at: int, out: Bytes, used: int) -> int:
    """A Map is written here if JavaScript keeps its keys as they are: text of one type, and no number."""
    left = scratch(_STACK_SIZE, np.int64)  # for each open list or map, the values still to come
    key_types = scratch(_STACK_SIZE, np.int64)  # for each open map, the type of its first key
    depth = 0
    while True:
        kind = u32(data, at)
        if depth and key_types[depth] != _NO_KEYS and left[depth] % 2 == 0:
            is_text = _STRING <= kind <= _SYMBOL
            is_numeric = is_text and u32(data, at + 4) > 0 and _ZERO <= u8(data, at + 8) <= _NINE
            if kind != key_types[depth] or is_numeric or not (is_text or kind == _ADDRESS):
                return DEFERRED
        if _VEC <= kind <= _MAP:
            is_present = u32(data, at + 4)
            count = u32(data, at + 8) if is_present else 0
            at += 8 + 4 * is_present
            put_u8(out, used, _OPEN_LIST if kind == _VEC else _OPEN_MAP)
            used += 1
            if count:
                depth += 1
                left[depth] = count if kind == _VEC else 2 * count
                key_types[depth] = _NO_KEYS if kind == _VEC else u32(data, at)
                continue
            put_u8(out, used, _CLOSE_LIST if kind == _VEC else _CLOSE_MAP)
            used += 1
        else:
            used = _write_json_scalar(data, at, out, used)
            if used == DEFERRED:
                return DEFERRED
            at = value_end(program, data, at)
        while depth and left[depth] == 1:
            put_u8(out, used, _CLOSE_LIST if key_types[depth] == _NO_KEYS else _CLOSE_MAP)
            used, depth = used + 1, depth - 1
        if depth == 0:
            return used
        left[depth] -= 1
        put_u8(out, used, _COLON if key_types[depth] != _NO_KEYS and left[depth] % 2 else _COMMA)
        used += 1


@jit_as(INT(PROGRAM, INT, BYTES, INT, OUTPUT, INT))
def write_value(program: Program, rendering: int, data: Bytes, at: int, out: Bytes, used: int) -> int:
    if rendering == ELEMENT:
        return DEFERRED
    if rendering == XDR:
        return _write_base64(data, at, value_end(program, data, at), out, used)
    if rendering == JSON:
        return _write_json(program, data, at, out, used)
    used = _write_plain(data, at, out, used)
    if rendering == SECONDS and i64(data, at + 4):
        return copy_bytes(_THOUSAND, 0, len(_THOUSAND), out, used)
    return used
