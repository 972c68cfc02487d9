"""A file of JSON lines, or of one JSON array, with each number kept as the text that was written.

DuckDB's own reader takes every fraction through a float, and lets a key repeat inside a value.
"""

import json
import re
import secrets
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import Any, TextIO

import duckdb
import pyarrow as pa

from stellar_completeness.engines.duckdb_text import literal_glob, text
from stellar_completeness.errors import UserError
from stellar_completeness.served.tables import Row, select_list
from stellar_completeness.served.text_files import ROWS_AT_A_TIME, compression, open_text

CHUNK_CHARACTERS = 2**20
LONGEST_ROW = 2**26
VISIBLE = re.compile(r"\S")
BLANK = object()


def _object(pairs: list[tuple[str, Any]]) -> Row:
    if len(members := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(key for key in keys if keys.count(key) > 1)!r} is there twice")
    return members


# A number is decoded to bytes, which nothing else is. It is written as a marked string, and then unquoted.
MARK = secrets.token_hex(16)
DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode
)
ENCODER = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), default=lambda number: f"{MARK}{number.decode()}{MARK}"
)


@dataclass(frozen=True)
class JsonFile:
    path: Path

    @property
    def place(self) -> str:
        return str(self.path)

    def delimiter(self, wanted: Collection[str]) -> str:
        return ""

    def names(self, wanted: Collection[str]) -> None:
        return None

    def keys(self, cursor: duckdb.DuckDBPyConnection) -> list[str]:
        """The keys of all its rows, which takes a pass over the file."""
        try:
            found = cursor.execute(f"select distinct unnest(json_keys(json)) from {self._reader()}")
            return sorted(key for (key,) in found.fetchall())
        except duckdb.Error:
            return sorted({key for row in self._objects() for key in row})

    def rows(self, wanted: Collection[str]) -> Generator[Row]:
        for row in self._objects():
            yield {key: _as_text(value) for key, value in row.items()}

    def batches(self, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        rows, seen = self._objects(), set[str]()
        while batch := list(islice(rows, ROWS_AT_A_TIME)):
            seen.update(*batch)
            yield [pa.nulls(len(batch)), *(self._column(batch, self._key(name, seen)) for name in names)]

    def select(self, cursor: duckdb.DuckDBPyConnection, names: Sequence[str]) -> str:
        keys = self.keys(cursor)
        pointers = ("/" + self._key(name, keys).replace("~", "~0").replace("/", "~1") for name in names)
        cells = (f"json ->> {text(pointer)} as cell_{number}" for number, pointer in enumerate(pointers))
        return f"select {select_list(cells)} from {self._reader()}"

    def _reader(self) -> str:
        return (
            f"read_json_objects({text(literal_glob(self.path))}, format = 'auto', "
            f"compression = '{compression(self.path) or 'uncompressed'}', hive_partitioning = false)"
        )

    def _key(self, name: str, keys: Collection[str]) -> str:
        first, *others = sorted(key for key in keys if key.lower() == name.lower()) or [name]
        if others:
            raise UserError(f"{self.path} has both the keys {first!r} and {others[0]!r}. Keep one spelling.")
        return first

    def _column(self, rows: list[Row], key: str) -> pa.Array:
        values = list(map(dict.get, rows, repeat(key)))
        try:
            try:
                return pa.array(values, pa.string())
            except pa.ArrowTypeError:
                return pa.array(map(_as_text, values), pa.string())
        except UnicodeError as error:
            raise UserError(f"{self.path}, key {key}: a string is not Unicode text: {error}") from None

    def _objects(self) -> Iterator[Row]:
        with open_text(self.path) as file:
            is_array = file.read(4096).lstrip().startswith("[")
        count = 0
        with open_text(self.path) as file:
            try:
                for row in _array_items(file) if is_array else map(_decoded_line, file):
                    if type(row) is dict:
                        yield row
                    elif row is not BLANK:
                        raise ValueError("it is not an object")
                    count += 1
            except UnicodeError:
                raise
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else error
                raise UserError(
                    f"{self.path}, {'item' if is_array else 'line'} {count + 1}: {cause}. "
                    "The file must hold one JSON object on each line, or one array of them."
                ) from None


def _decoded_line(line: str) -> Any:
    if not (line := line.strip()):
        return BLANK
    value, end = DECODER.raw_decode(line)
    if end < len(line):
        raise ValueError("more follows the object")
    return value


def _array_items(file: TextIO) -> Iterator[Any]:
    """Only a chunk of the array is held at a time."""
    buffer, position = "", 0

    def read_more() -> bool:
        nonlocal buffer, position
        more = file.read(max(CHUNK_CHARACTERS, len(buffer) - position))
        buffer, position = buffer[position:] + more, 0
        return bool(more)

    def peek() -> str:
        nonlocal position
        while not (found := VISIBLE.search(buffer, position)):
            if not read_more():
                return ""
        position = found.start()
        return found[0]

    separator = "["
    while peek() == separator:
        position += 1
        if peek() == "]" and separator == "[":
            break
        while True:
            try:
                item, position = DECODER.raw_decode(buffer, position)
                break
            except json.JSONDecodeError:
                if len(buffer) > LONGEST_ROW or not read_more():
                    raise
        yield item
        separator = ","
    is_closed = peek() == "]"
    position += is_closed
    if not is_closed or peek():
        raise ValueError("the array is not closed here, or more follows it")


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, bool):
        return "true" if value else "false"
    return ENCODER.encode(value).replace(f'"{MARK}', "").replace(f'{MARK}"', "")
