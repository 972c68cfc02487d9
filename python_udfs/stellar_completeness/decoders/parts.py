"""The UDF `value_at`: a part of a contract's value, as a layout reaches into it."""

import json
from base64 import b64decode, b64encode
from functools import lru_cache
from typing import Any

import pyarrow as pa

from stellar_completeness.chain.text import lossless
from stellar_completeness.decoders.engine.rendering import value_end
from stellar_completeness.decoders.engine.values import Value, compact_json, javascript, read_value
from stellar_completeness.decoders.shapes import INTEGER_LAYOUTS, TEXT_TYPES, ValueType, type_name
from stellar_completeness.layouts.sql.functions import TOPICS
from stellar_completeness.xdr.buffers import Bytes, bytes_view
from stellar_completeness.xdr.program import compile_program
from stellar_completeness.xdr.walker import skip

_SEP51_ESCAPES = {0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}
_SEP51_LETTERS = [_SEP51_ESCAPES.get(n, chr(n) if 32 <= n < 127 else f"\\x{n:02x}") for n in range(256)]


def value_at(xdr: pa.Array, path: pa.Array, form: pa.Array) -> pa.Array:
    """`xdr` is base64, and `path` a JSON list of keys and positions. A part that is not there is null."""
    columns = (column.to_pylist() for column in (xdr, path, form))
    return pa.array(
        [_part(*given) if given[0] else None for given in zip(*columns, strict=True)], pa.string()
    )


@lru_cache(maxsize=2**12)
def _part(xdr: str, path: str, form: str) -> str | None:
    data = bytes_view(b64decode(xdr))
    at: int | None = 0 if skip(compile_program("SCVal"), data, 0, len(data)) == len(data) else None
    steps = json.loads(path)
    for step in steps:
        at = at if at is None or step == TOPICS else _inside(data, at, step)
    if at is None:
        return None
    value, end = read_value(data, at)
    match form:
        case "xdr":
            return b64encode(data[at:end].tobytes()).decode()
        case "integer":
            return str(value.content) if value.type in INTEGER_LAYOUTS else None
        case "boolean":
            return json.dumps(value.content) if value.type == ValueType.BOOL else None
        case "sep51_json" if steps == [TOPICS]:
            return compact_json([*map(_sep51, value.content)])
        case "text" if value.type in TEXT_TYPES:
            return lossless(value.content)
    shown = {"js_json": javascript, "sep51_json": _sep51}.get(form, _plain)(value)
    return shown if form == "text" and isinstance(shown, str | None) else compact_json(shown)


def _inside(data: Bytes, at: int, step: int | str) -> int | None:
    """Where a Vec's element starts, or the value under a Map's key."""
    kind, is_present, count = (int.from_bytes(data.data[word : word + 4]) for word in (at, at + 4, at + 8))
    if kind not in (ValueType.VEC, ValueType.MAP) or not is_present:
        return None
    at += 12
    for position in range(count):
        name: Any = position
        if kind == ValueType.MAP:
            key, at = read_value(data, at)
            name = lossless(key.content) if key.type in TEXT_TYPES else key.content
        if name == step and not isinstance(name, bool):
            return at
        at = value_end(compile_program("SCVal"), data, at)
    return None


def _plain(value: Value) -> Any:
    """Integers as numbers, and bytes as hex."""
    kind, content = value
    if kind in TEXT_TYPES:
        return content.decode(errors="replace")
    if kind not in (ValueType.VEC, ValueType.MAP):
        return content.hex() if isinstance(content, bytes) else content
    members = [_plain(member) for member in content]
    if kind == ValueType.VEC:
        return members
    names = (key if isinstance(key, str) else compact_json(key) for key in members[::2])
    return dict(zip(names, members[1::2], strict=True))


def _sep51(value: Value) -> Any:
    kind, content = value
    if kind == ValueType.VOID:
        return "void"
    if kind in (ValueType.VEC, ValueType.MAP):
        content = [_sep51(member) for member in content]
        if kind == ValueType.MAP:
            content = [
                {"key": key, "val": item} for key, item in zip(content[::2], content[1::2], strict=True)
            ]
    elif kind in TEXT_TYPES:
        content = "".join(_SEP51_LETTERS[byte] for byte in content)
    elif kind == ValueType.BYTES:
        content = content.hex()
    elif isinstance(content, bytes):
        from stellar_sdk.xdr import SCVal

        return SCVal.from_xdr_bytes(content).to_json_dict()  # type: ignore[no-untyped-call]
    elif kind in INTEGER_LAYOUTS and kind not in (ValueType.U32, ValueType.I32):
        content = str(content)
    return {type_name(kind): content}
