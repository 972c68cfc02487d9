"""The UDFs that turn a row's text back into what people read."""

import json
import re
import struct
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import pyarrow as pa

from stellar_completeness.chain.text import ANY_ESCAPE, COMMA, EMPTY

LONGEST_VALUE = 100


def shown_value(column_type: pa.Array, value_text: pa.Array) -> pa.Array:
    return pa.array(map(shown, column_type.to_pylist(), value_text.to_pylist()), pa.string())


def shown_key(key_columns: pa.Array, row_text: pa.Array) -> pa.Array:
    """`key_columns` lists, as JSON, the name and type of each of a row's first values."""
    keys = (
        ", ".join(
            f"{name}={shorten(shown(column_type, text) or 'null')}"
            for (name, column_type), text in zip(_parsed(columns), values_of(row), strict=False)
        )
        for columns, row in zip(key_columns.to_pylist(), row_text.to_pylist(), strict=True)
    )
    return pa.array(keys, pa.string())


def shorten(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."


def values_of(row_text: str) -> list[str]:
    """Those of the key come first."""
    return row_text.replace("\x1e", "").split("\x1f")[:-1]


def shown(column_type: str | None, text: str | None) -> str | None:
    """A value that is not of its type stays as it is."""
    try:
        if text and column_type == "time":
            return (
                f"{datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(text)):%Y-%m-%d %H:%M:%S.%f}"
            )
        if text and column_type == "float":
            return repr(struct.unpack("d", struct.pack("q", int(text)))[0])
    except (ValueError, OverflowError, struct.error):
        pass
    spelled = unescaped(text or "").replace(2 * EMPTY, "NULL").replace(EMPTY, '""').replace(COMMA, "\\,")
    return re.sub(ANY_ESCAPE, lambda escape: f"\\x{ord(escape[0]) & 255:02x}", spelled) or None


def unescaped(text: str) -> str:
    """A value as it was before it became part of a row's text."""
    return re.sub("\x1b([012])", lambda escape: "\x1b\x1f\x1e"[int(escape[1])], text)


_parsed = lru_cache(maxsize=2**10)(json.loads)
