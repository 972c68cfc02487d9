"""What the formats have in common whose cells have no fixed type: CSV, JSON lines and SQLite."""

import io
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TextIO

import pyarrow as pa
from duckdb import DuckDBPyConnection

from stellar_completeness.errors import UserError
from stellar_completeness.served.tables import Row

ROWS_AT_A_TIME = 250
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}


class TextFile(Protocol):
    @property
    def place(self) -> str:
        """Names it in a message."""

    def delimiter(self, wanted: Collection[str]) -> str: ...

    def names(self, wanted: Collection[str]) -> list[str] | None:
        """Its columns, or None if each row names its own."""

    def rows(self, wanted: Collection[str]) -> Generator[Row]:
        """Its rows as they are stored."""

    def batches(self, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        """These columns as text, a few rows at a time, after a column that only gives their number."""

    def select(self, cursor: DuckDBPyConnection, names: Sequence[str]) -> str | None:
        """The same columns, called cell_0, cell_1 and so on, through a reader of DuckDB's."""


def compression(path: Path) -> str | None:
    return COMPRESSIONS.get(path.suffix.lower())


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with pa.input_stream(str(path), compression(path)) as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error}") from None
