"""Valid ScVals as Python values, for decoders' functions and for the text that numba defers."""

import json
import re
from base64 import b64encode
from typing import Any, NamedTuple

import numpy as np

from stellar_completeness.chain.text import COMMA, EMPTY, lossless
from stellar_completeness.decoders.engine.instructions import ELEMENT, JSON
from stellar_completeness.decoders.engine.rendering import value_end
from stellar_completeness.decoders.shapes import INTEGER_LAYOUTS, ValueType
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.program import compile_program
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.text import MAX_TEXT, write_address

_EXECUTABLE_TAG = 22
_TEXTS = (ValueType.STRING, ValueType.SYMBOL, _EXECUTABLE_TAG)
_LARGEST_ARRAY_INDEX = 2**32 - 2

# Recursion goes through plain loops: one frame a level keeps the deepest XDR within the limit of Python.


class Value(NamedTuple):
    """An ScVal. A Map's content is its keys and values in turn; that of an unusual type is its XDR."""

    type: int
    content: Any


def read_value(data: Bytes, at: int = 0) -> tuple[Value, int]:
    """The value at `at`, and the position after it."""
    view = data.data
    kind = int.from_bytes(view[at : at + 4])
    if kind in INTEGER_LAYOUTS:
        size, is_signed = INTEGER_LAYOUTS[kind]
        return Value(kind, int.from_bytes(view[at + 4 : at + 4 + size], signed=is_signed)), at + 4 + size
    if kind == ValueType.VOID:
        return Value(kind, None), at + 4
    word = int.from_bytes(view[at + 4 : at + 8])
    if kind == ValueType.BOOL:
        return Value(kind, bool(word)), at + 8
    if kind == ValueType.BYTES or kind in _TEXTS:
        return Value(kind, bytes(view[at + 8 : at + 8 + word])), at + 8 + word + -word % 4
    if kind in (ValueType.VEC, ValueType.MAP):
        count = int.from_bytes(view[at + 8 : at + 12]) if word else 0
        members, at = [], at + 8 + 4 * word
        for _ in range(count if kind == ValueType.VEC else 2 * count):
            member, at = read_value(data, at)
            members.append(member)
        return Value(kind, members), at
    end = value_end(compile_program("SCVal"), data, at)
    return Value(kind, address_at(data, at + 4) if kind == ValueType.ADDRESS else bytes(view[at:end])), end


def address_at(data: Bytes, at: int) -> str:
    out = np.empty(MAX_TEXT, np.uint8)
    return out[: write_address(data, at, out, 0)].tobytes().decode()


def native(value: Value, is_key: bool = False) -> Any:
    """A Vec is a list and a Map a dict, except inside a Map's key, where both are tuples."""
    if value.type in _TEXTS:
        return value.content.decode(errors="replace")
    if value.type not in (ValueType.VEC, ValueType.MAP):
        return value.content
    members = []
    for position, member in enumerate(value.content):
        members.append(native(member, is_key or (value.type == ValueType.MAP and position % 2 == 0)))
    if value.type == ValueType.VEC:
        return tuple(members) if is_key else members
    entries = zip(members[::2], members[1::2], strict=True)
    return tuple(entries) if is_key else dict(entries)


def compact_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def deferred_text(data: Bytes, at: int, rendering: int) -> bytes:
    value, _ = read_value(data, at)
    if rendering == JSON:
        return compact_json(javascript(value)).encode()
    text = lossless(value.content)
    return ((text.replace(",", COMMA) or EMPTY) if rendering == ELEMENT else text).encode()


def javascript(value: Value) -> Any:
    """What `scValToNative` gives, as `JSON.stringify` sees it when bigints are written as strings."""
    kind, content = value
    if kind in _TEXTS:
        return content.decode("utf-8-sig", errors="replace")
    if kind in INTEGER_LAYOUTS:
        return content if kind in (ValueType.U32, ValueType.I32) else str(content)
    if kind == ValueType.BYTES:
        return {"type": "Buffer", "data": list(content)}
    if kind == ValueType.ERROR:
        return _javascript_error(int.from_bytes(content[4:8]), int.from_bytes(content[8:]))
    if kind == ValueType.VEC:
        elements = []
        for element in content:
            elements.append(javascript(element))
        return elements
    if kind == ValueType.MAP:
        entries = {}
        for key, member in zip(content[::2], content[1::2], strict=True):
            entries[_property_name(key)] = javascript(member)
        return dict(sorted(entries.items(), key=lambda entry: _property_order(entry[0])))
    # No contract can emit the remaining types, and the SDK leaves them as its own objects.
    return b64encode(content).decode() if isinstance(content, bytes) else content


def _javascript_error(error_type: int, code: int) -> dict[str, Any]:
    if error_type == enum_values("SCErrorType")["SCE_CONTRACT"]:
        return {"type": "contract", "code": code}
    name = next(name for name, number in enum_values("SCErrorCode").items() if number == code)
    prefix, *words = name.lower().split("_")
    return {"type": "system", "code": code, "value": prefix + "".join(map(str.title, words))}


def _property_name(key: Value) -> str:
    """JavaScript's `String(key)`."""
    if key.type == ValueType.VEC:
        parts = []
        for element in key.content:
            parts.append("" if element.type == ValueType.VOID else _property_name(element))
        return ",".join(parts)
    if key.type == ValueType.BYTES:
        return str(key.content, errors="replace")
    if key.type in (ValueType.MAP, ValueType.ERROR):
        return "[object Object]"
    name = javascript(key)
    return name if isinstance(name, str) else json.dumps(name)


def _property_order(name: str) -> int:
    """An object lists its array indexes first, in ascending order, and the rest as they were added."""
    return (
        min(int(name), _LARGEST_ARRAY_INDEX + 1)
        if re.fullmatch(r"0|[1-9][0-9]{0,9}", name)
        else _LARGEST_ARRAY_INDEX + 1
    )
