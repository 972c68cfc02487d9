"""The inverse of `layouts.sql.texts`: from the text that is compared, to the value that a column stores.

Where many stored values have the same text, the one that looks like most of the column's others is written.
"""

import json
import re
import struct
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from stellar_completeness.chain.text import COMMA, EMPTY, NUL
from stellar_completeness.repair.columns import Cell, StoredColumn

Style = TypeVar("Style", bound=Hashable)
_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d(?:\.(\d+))?(Z| UTC|[+-]\d\d(?::?\d\d)?)?")
_BOOLEANS = [("false", "true"), ("f", "t"), ("0", "1"), ("n", "y"), ("no", "yes")]
_EPOCH = datetime.fromtimestamp(0, UTC)


class Unwritable(Exception):
    """Its message says why the column cannot hold the value."""


@dataclass
class Spelling:
    """`type`, `storage` and `options` are those of a `ComparedColumn`."""

    type: str
    storage: str
    options: Mapping[str, Any]
    column: StoredColumn
    samples: list[Cell]
    engine: str | None

    def __call__(self, text: str) -> Cell:
        return self._write(text) if text else self._nothing()

    @cached_property
    def _write(self) -> Callable[[str], Cell]:
        name = {"wide_integer": "integer", "asset": "text", "xdr": "text"}.get(self.type, self.type)
        method: Callable[[str], Cell] = getattr(self, f"_{name}")
        # Neighbouring rows share their time.
        return lru_cache(64)(method) if name == "time" else method

    @cached_property
    def _held_as(self) -> Any:
        """What most cells are. Only SQLite and ClickHouse leave a choice."""
        declared = int if self.engine == "sqlite" and "int" in self.column.type else str
        is_bytes = self.storage == "bytes" or self.column.type == "blob"
        return self._commonest(lambda cell: type(cell), bytes if is_bytes else declared)

    def _commonest(self, style_of: Callable[[Any], Style | None], default: Style) -> Style:
        styles = Counter(style for style in map(style_of, self.samples) if style is not None)
        return styles.most_common(1)[0][0] if styles else default

    def _nothing(self) -> Cell:
        if (empty := self.options.get("empty")) is not None:
            return self._integer(str(empty))
        if self.column.is_nullable:
            return None
        if self.storage == "array":
            return []
        if self.storage in ("text", "bytes") or self.engine == "sqlite":
            return b"" if self._held_as is bytes else ""
        raise Unwritable(f"{self.column.name} cannot be null")

    def _integer(self, text: str) -> Cell:
        if self.engine != "sqlite":
            return text
        is_exact = text.lstrip("-").isdecimal() and -(2**63) <= int(text) < 2**63
        if is_exact and self._held_as is int:
            return int(text)
        is_kept_as_text = re.search("^$|char|clob|text|blob|^any$", self.column.type)
        is_float = re.search("real|floa|doub", self.column.type) or not is_exact
        if is_float and not is_kept_as_text and Decimal(repr(float(text))) != Decimal(text):
            raise Unwritable(f"SQLite would round a number in {self.column.name}, which is not a text column")
        return text

    def _float(self, text: str) -> Cell:
        number: float = struct.unpack("d", struct.pack("q", int(text)))[0]
        is_text = self.samples and self._held_as is str
        return number if self.engine == "sqlite" and not is_text else repr(number)

    def _time(self, text: str) -> Cell:
        unit = self.options.get("unit")
        is_number = self.storage in ("integer", "decimal") or (unit and self.storage == "text")
        if is_number or (not self.samples and self._held_as is int):
            digits = 9 if is_number and unit == "ns" else 6
            count, rest = divmod(int(text) * 10 ** _DIGITS[unit or "s"], 10**digits)
            if rest:
                raise Unwritable(f"the unit of {self.column.name} is too coarse for a time")
            return self._integer(str(count))
        separator, places, zone = self._time_style
        try:
            offset = datetime.fromisoformat(f"2000-01-01T00:00{zone.strip(' UTC') or 'Z'}").tzinfo
            moment = (_EPOCH + timedelta(microseconds=int(text))).astimezone(offset)
        except OverflowError:
            raise Unwritable(f"a time for {self.column.name} is out of range") from None
        fraction = f"{moment.microsecond:06}".rstrip("0").ljust(places, "0")
        return f"{moment.isoformat(separator)[:19]}{'.' * bool(fraction)}{fraction}{zone}"

    @cached_property
    def _time_style(self) -> tuple[str, int, str]:
        def style_of(cell: Cell) -> tuple[str, int, str] | None:
            found = _TIME.fullmatch(str(cell))
            return found and (found[1], len(found[2] or ""), found[3] or "")

        return self._commonest(style_of, (" ", 0, "" if self.engine == "clickhouse" else "+00:00"))

    def _boolean(self, text: str) -> Cell:
        word = self._boolean_words[text == "true"]
        return int(word) if self._held_as is int else word

    @cached_property
    def _boolean_words(self) -> tuple[str, ...]:
        def style_of(cell: Cell) -> tuple[str, ...] | None:
            styles = (tuple(map(case, pair)) for pair in _BOOLEANS for case in (str, str.upper, str.title))
            return next((style for style in styles if str(cell) in style), None)

        is_number = self.storage in ("integer", "decimal") or self._held_as is int
        words: tuple[str, ...] = ("false", "true")
        return ("0", "1") if is_number else self._commonest(style_of, words)

    def _hash(self, text: str) -> Cell:
        if self._size == 64 and self._held_as is bytes:
            return text.encode()
        if self._size == 44 and self._held_as is str:
            return b64encode(bytes.fromhex(text)).decode()
        return self._as_hex(text.encode().hex() if self._size == 130 else text)

    @cached_property
    def _size(self) -> int:
        return self._commonest(lambda cell: len(cell) if isinstance(cell, str | bytes) else None, 0)

    def _hex(self, text: str) -> Cell:
        return text if self.options.get("encoding") == "base64" else self._as_hex(text)

    def _as_hex(self, text: str) -> Cell:
        if self._held_as is bytes:
            return bytes.fromhex(text)
        prefix, is_upper = self._hex_style
        return prefix + (text.upper() if is_upper else text)

    @cached_property
    def _hex_style(self) -> tuple[str, bool]:
        def style_of(cell: Cell) -> tuple[str, bool] | None:
            found = re.fullmatch(r"(\\x|0x|)([0-9a-fA-F]+)", str(cell))
            return found and (found[1], found[2].isupper())

        return self._commonest(style_of, ("", False))

    def _address(self, text: str) -> Cell:
        if self.options.get("encoding") in (None, "strkey"):
            return self._as_hex(text.encode().hex()) if self.storage == "bytes" else text
        return self._as_hex(text)

    def _text(self, text: str) -> Cell:
        if self.storage != "bytes":
            return text
        try:
            return self._as_hex(b64decode(text, validate=True).hex())
        except ValueError:
            raise Unwritable(f"{self.column.name} holds bytes, and a value for it is not base64") from None

    def _string(self, text: str) -> Cell:
        return self._as_hex(text) if self.storage == "bytes" else text.replace(NUL, "\0")

    def _json(self, text: str) -> Cell:
        if self.storage == "array" and self.engine:
            raise Unwritable(f"{self.column.name} is compared as JSON, and stored in another type")
        return text.replace(NUL, r"\u0000")

    def _array(self, text: str) -> Cell:
        if self.storage == "array":
            items = text.split(",")
            return [None if it == 2 * EMPTY else it.replace(EMPTY, "").replace(COMMA, ",") for it in items]
        opening, quote, gap = self._array_style
        closing = {"[": "]", "{": "}", "": ""}[opening]
        return opening + f",{gap}".join(f"{quote}{item}{quote}" for item in text.split(",")) + closing

    @cached_property
    def _array_style(self) -> tuple[str, str, str]:
        def style_of(cell: Cell) -> tuple[str, str, str] | None:
            found = re.match(r"""([\[{]?) *(["']?)[^,\[\]{}]+(?:,( ?))?""", str(cell))
            return found and (found[1], found[2], found[3] or "")

        return self._commonest(style_of, ("[", '"', ""))


def csv_text(cell: Cell, engine: str | None) -> str:
    """Quoted, so that only a null is an empty field."""
    if cell is None:
        return ""
    if isinstance(cell, list):
        cell = postgres_array(cell) if engine == "postgres" else json.dumps(cell, ensure_ascii=False)
    text = f"\\x{cell.hex()}" if isinstance(cell, bytes) else str(cell)
    return '"' + text.replace('"', '""') + '"'


def postgres_array(items: list[str | None]) -> str:
    quoted = ("NULL" if it is None else '"' + re.sub(r'(["\\])', r"\\\1", it) + '"' for it in items)
    return "{" + ",".join(quoted) + "}"
