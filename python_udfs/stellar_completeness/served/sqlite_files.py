"""A table of a SQLite file. Any cell may have any type, so each is read as text, as a CSV file's would be."""

import sqlite3
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from stellar_completeness.engines.duckdb_text import identifier
from stellar_completeness.errors import UserError
from stellar_completeness.served.listing import database_header
from stellar_completeness.served.tables import Row
from stellar_completeness.served.text_files import ROWS_AT_A_TIME

LOCK_TIMEOUT_SECONDS = 30


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_wal = database_header(path).endswith(b"\2\2")

    def tables(self) -> list["SqliteTable"]:
        with self.read("select name from sqlite_master where type in ('table', 'view')") as rows:
            return [SqliteTable(self, name) for (name,) in rows if not name.startswith("sqlite_")]

    @contextmanager
    def read(self, sql: str) -> Iterator[sqlite3.Cursor]:
        """One statement, and so one snapshot, on a connection of its own."""
        # With no writer there is no log. A reader would make one, which a later writer might not own.
        is_at_rest = self._is_wal and not Path(f"{self.path}-wal").exists()
        uri = f"{self.path.as_uri()}?mode=ro{'&immutable=1' * is_at_rest}"
        written_at = self.path.stat().st_mtime_ns
        try:
            with closing(sqlite3.connect(uri, LOCK_TIMEOUT_SECONDS, uri=True)) as connection:
                yield connection.execute(sql)
        except sqlite3.Error as error:
            raise UserError(f"{self.path} cannot be read: {str(error)[:300]}.") from None
        if is_at_rest and self.path.stat().st_mtime_ns != written_at:
            raise UserError(f"{self.path} changed while it was read. Run again.")


@dataclass(frozen=True)
class SqliteTable:
    file: SqliteFile
    name: str

    @property
    def place(self) -> str:
        return f"{self.file.path}, table {self.name}"

    def delimiter(self, wanted: Collection[str]) -> str:
        return ""

    def names(self, wanted: Collection[str]) -> list[str]:
        with self.file.read(f"select * from {identifier(self.name)} limit 0") as rows:
            return [column[0] for column in rows.description]

    def rows(self, wanted: Collection[str]) -> Generator[Row]:
        with self.file.read(f"select * from {identifier(self.name)}") as rows:
            names = [column[0] for column in rows.description]
            yield from (dict(zip(names, row, strict=True)) for row in rows)

    def batches(self, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        # Without its table, a quoted name that is no column would be taken for a string.
        columns = ", ".join(["null", *(f"served.{identifier(name)}" for name in names)])
        with self.file.read(f"select {columns} from {identifier(self.name)} as served") as rows:
            while batch := rows.fetchmany(ROWS_AT_A_TIME):
                yield [_as_text(column) for column in zip(*batch, strict=True)]

    def select(self, cursor: DuckDBPyConnection, names: Sequence[str]) -> None:
        return None


def _as_text(cells: Sequence[object]) -> pa.Array:
    """A float is written with the fewest digits that tell it from every other."""
    texts = [
        cell if cell is None else f"\\x{cell.hex()}" if type(cell) is bytes else str(cell) for cell in cells
    ]
    return pa.array(texts, pa.string())
