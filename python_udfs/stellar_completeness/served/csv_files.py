"""A CSV file: where its header is, how its cells are separated, and its rows as text."""

import csv
import re
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from stellar_completeness.engines.duckdb_text import literal_glob, text
from stellar_completeness.errors import UserError
from stellar_completeness.served.tables import Row, select_list
from stellar_completeness.served.text_files import ROWS_AT_A_TIME, compression, open_text

DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 20
HEAD_CHARACTERS = 2**17
LIKE_A_NAME = re.compile(r"[^\W\d][\w.()/]*")

csv.field_size_limit(2**26)


@dataclass(frozen=True)
class Header:
    names: list[str]
    delimiter: str
    title_lines: int
    # Free text is compared as it stands, unless the header too has a space after each separator.
    is_spaced: bool
    is_plain: bool  # it is the first line, on that line alone, and not spaced
    escape: str = '"'


@dataclass(frozen=True)
class CsvFile:
    path: Path

    @property
    def place(self) -> str:
        return str(self.path)

    def delimiter(self, wanted: Collection[str]) -> str:
        return find_header(self.path, wanted).delimiter

    def names(self, wanted: Collection[str]) -> list[str]:
        return find_header(self.path, wanted).names

    def rows(self, wanted: Collection[str]) -> Generator[Row]:
        header = find_header(self.path, wanted)
        for _, cells in numbered_rows(self.path, header):
            yield {name: cell or None for name, cell in zip(header.names, cells, strict=True)}

    def batches(self, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        header, positions = self._positions(names)
        rows = numbered_rows(self.path, header)
        while batch := [cells for _, cells in islice(rows, ROWS_AT_A_TIME)]:
            columns = ([cells[position] or None for cells in batch] for position in positions)
            yield [pa.nulls(len(batch)), *(pa.array(column, pa.string()) for column in columns)]

    def select(self, cursor: DuckDBPyConnection, names: Sequence[str]) -> str | None:
        header, positions = self._positions(names)
        # Under some titles, such as one that ends its line in another way, DuckDB silently loses rows.
        if not header.is_plain:
            return None
        columns = [f"column_{position}" for position in range(len(header.names))]
        cells = (f"column_{position} as cell_{number}" for number, position in enumerate(positions))
        # Trimming is slow, and most rows start with a visible character.
        is_filled = f"if(column_0 between '!' and '~', true, trim(concat({', '.join(columns)})) <> '')"
        # The buffer is just above DuckDB's longest line. Its default is slow to allocate for a small file.
        return f"""select {select_list(cells)} from read_csv(
            {text(literal_glob(self.path))}, compression = '{compression(self.path) or "none"}',
            auto_detect = false, hive_partitioning = false, buffer_size = 2100000,
            header = true, comment = '', quote = '"', escape = '{header.escape}',
            delim = '{header.delimiter}',
            columns = {{{", ".join(f"{column}: 'varchar'" for column in columns)}}}
        ) where {is_filled}"""

    def _positions(self, names: Sequence[str]) -> tuple[Header, list[int]]:
        header = find_header(self.path, wanted := [name.lower() for name in names])
        positions = {name.lower(): position for position, name in enumerate(header.names)}
        if absent := [name for name in wanted if name not in positions]:
            raise UserError(f"{self.path} no longer has the column {absent[0]}.")
        return header, [positions[name] for name in wanted]


def find_header(path: Path, wanted: Collection[str]) -> Header:
    """Of the rows that have only a title above them, the one that names the most wanted columns."""
    with open_text(path) as file:
        lines = file.readlines(HEAD_CHARACTERS)
    head = "".join(lines[:MOST_TITLE_ROWS])
    headers = [found for mark in DELIMITERS if mark in f",{head}" for found in _possible_headers(lines, mark)]
    if not headers:
        raise UserError(f"{path} is empty. A table with no rows still needs its header row.")

    def merit(header: Header) -> tuple[int, int, int]:
        known = sum(name.lower() in wanted for name in header.names)
        return known, sum(bool(LIKE_A_NAME.fullmatch(name)) for name in header.names), -header.title_lines

    header = max(headers, key=merit)
    if wanted and not merit(header)[0]:
        raise UserError(
            f"{path} needs a header row that names its columns, such as {min(wanted)}, with at most a title "
            f"above it. The header was taken to be {', '.join(header.names)[:200]!r}."
        )
    names = [name or f"column{position}" for position, name in enumerate(header.names)]
    lowered = [name.lower() for name in names]
    if repeated := [name for name in lowered if lowered.count(name) > 1]:
        raise UserError(f"{path} has more than one column named {repeated[0]}.")
    return replace(header, names=names, escape=_escape(lines[header.title_lines :], header))


def _possible_headers(lines: list[str], delimiter: str) -> Iterator[Header]:
    reader, widest, start = csv.reader(lines, delimiter=delimiter), 0, 0
    with suppress(csv.Error):
        for cells in islice(reader, MOST_TITLE_ROWS + 1):
            filled = sum(bool(cell.strip()) for cell in cells)
            # A row that fills most of the columns is data, and is never skipped as a title.
            if filled and widest <= (filled + 1) // 2:
                names = [re.sub(r"[\s-]+", "_", cell.strip().strip('"').strip()) for cell in cells]
                is_spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
                yield Header(names, delimiter, start, is_spaced, reader.line_num == 1 and not is_spaced)
            widest, start = max(widest, filled), reader.line_num


def _escape(lines: list[str], header: Header) -> str:
    """Some programs write a quote inside quotes after a backslash, where the standard doubles it."""
    if any('\\"' in line for line in lines):
        try:
            list(csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            return "\\" if "expected after" in str(error) else '"'
    return '"'


def numbered_rows(path: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each filled row under the header, with the line on which it starts."""
    width, line = len(header.names), header.title_lines + 1
    with open_text(path) as file:
        lines: Iterable[str] = islice(file, header.title_lines, None)
        if header.escape == "\\":
            lines = (re.sub(r'\\(")|\\(\\)', r"\1\1\2", each) for each in lines)
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=header.is_spaced, strict=True)
        try:
            for number, cells in enumerate(reader):
                if number and any(map(str.strip, cells)):
                    if len(cells) < width or any(cells[width:]):
                        raise csv.Error(f"it has {len(cells)} cells, and the header has {width}")
                    yield line, cells[:width]
                line = header.title_lines + reader.line_num + 1
        except csv.Error as error:
            cause = str(error) if "cells" in str(error) else "a quote is not closed, or text follows it"
            raise UserError(f"{path}, line {line}: {cause}.") from None
