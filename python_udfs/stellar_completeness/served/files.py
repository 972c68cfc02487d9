"""Served tables kept in files, read through a DuckDB instance of their own."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import VARCHAR

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS, complaint, identifier
from stellar_completeness.errors import UserError
from stellar_completeness.served.cells import read_cells
from stellar_completeness.served.csv_files import CsvFile
from stellar_completeness.served.duckdb_files import DuckDbFile
from stellar_completeness.served.json_files import JsonFile
from stellar_completeness.served.listing import Contents, Part, survey
from stellar_completeness.served.parquet_files import ParquetTable
from stellar_completeness.served.sqlite_files import SqliteFile
from stellar_completeness.served.tables import Kinds, Row, Table, spelling
from stellar_completeness.served.text_tables import TextPart, TextTable

MEMORY_LIMIT = "700MB"
# Each thread needs buffers of its own, inside that limit.
MOST_THREADS = 4
MOST_PLACES_KEPT = 8

_opened: dict[tuple[Path, bool], "ServedFiles"] = {}
_opening = Lock()


def open_files(place: Path, as_one_table: bool = False) -> "ServedFiles":
    """A folder of tables (or of one table's parts), one table's file, or a SQLite or DuckDB file."""
    key = (place.absolute(), as_one_table)
    with _opening:
        contents = survey(*key)
        files = _opened.pop(key, None)
        if not files or files.change_key != contents.change_key:
            files = ServedFiles(contents)
        _opened[key] = files
        if len(_opened) > MOST_PLACES_KEPT:
            del _opened[next(iter(_opened))]
        return files


class ServedFiles:
    """Any thread may call any method. Names of tables and columns match whatever their case."""

    def __init__(self, contents: Contents) -> None:
        self.change_key = contents.change_key
        self._place = contents.place
        self._spill = TemporaryDirectory(prefix="stellar-served-")
        self._connection = _connect(self._spill.name)
        self._lock = Lock()
        self._registered: list[object] = []
        self._relations: set[str] = set()
        self._pending: dict[str, tuple[Table, Kinds, Lock]] = {}
        self._database = DuckDbFile(self._place, self._connection) if contents.format == "DuckDB" else None
        self._unreadable = contents.unreadable
        self._tables: dict[str, Table] = {name: _table(parts) for name, parts in contents.tables.items()}
        with self._cursor() as cursor:
            if self._database:
                self._tables |= self._database.tables(cursor)
            elif contents.format == "SQLite":
                tables = SqliteFile(self._place).tables()
                self._tables |= {table.name: TextTable([TextPart(table, {})]) for table in tables}

    def names(self) -> list[str]:
        """The tables whose files are of a kind that is read. Only `columns` can say that one is absent."""
        return sorted(self._tables)

    def columns(self, table: str, wanted: Collection[str] = ()) -> dict[str, str] | None:
        """Each column with its type where no kind is given. `wanted` tells a header from a title."""
        if not (found := self._find(table)):
            return None
        with self._cursor() as cursor:
            return found.columns(cursor, wanted)

    def has_optional_keys(self, table: str) -> bool:
        """In JSON, a column that no row has can still be read, and is null."""
        found = self._get(table)
        return isinstance(found, TextTable) and found.has_optional_keys

    def types(self, table: str, kinds: Kinds) -> dict[str, str]:
        with self._cursor() as cursor:
            return self._get(table).types(cursor, kinds)

    def sample(self, table: str, limit: int) -> list[Row]:
        with self._cursor() as cursor:
            return self._get(table).sample(cursor, limit)

    def select(self, table: str, kinds: Kinds) -> str | None:
        """A select that any DuckDB can run, if there is one. It reads only plainly spelled cells."""
        with self._cursor() as cursor:
            return self._get(table).select(cursor, kinds)

    def relation(self, table: str, kinds: Kinds) -> str:
        """The quoted name of these columns of the table. The first query that holds it makes the relation."""
        digest = hashlib.sha256(repr(sorted(kinds.items())).encode()).hexdigest()[:16]
        name = identifier(f"{table.lower()}_{digest}")
        if name not in self._relations:
            self.types(table, kinds)
            with self._lock:
                if name not in self._relations:
                    self._pending[name] = (self._get(table), dict(kinds), Lock())
                    self._relations.add(name)
        return name

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> pa.Table:
        with self._cursor() as cursor:
            for name, (table, kinds, creating) in self._pending.copy().items():
                if name in sql:
                    with creating:
                        if name in self._pending:
                            table.create(cursor, name, kinds)
                            del self._pending[name]
            return cursor.sql(sql, params=parameters or None).to_arrow_table()

    def register(self, function: Callable[[DuckDBPyConnection], object]) -> None:
        """Call the function on the connection, unless that was done before."""
        with self._lock:
            if function not in self._registered:
                function(self._connection)
                self._registered.append(function)

    def _find(self, table: str) -> Table | None:
        if cause := self._unreadable.get(table.lower()):
            raise UserError(cause)
        name = spelling(table, self._tables) or spelling(table.lower().removeprefix("main."), self._tables)
        return self._tables[name] if name else None

    def _get(self, table: str) -> Table:
        if not (found := self._find(table)):
            raise UserError(f"{self._place} has no table {table}.")
        return found

    @contextmanager
    def _cursor(self) -> Iterator[DuckDBPyConnection]:
        with self._lock:
            cursor = self._connection.cursor()
        try:
            with cursor, self._database.attached(cursor) if self._database else nullcontext():
                yield cursor
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            _, is_ours, cause = complaint(error).rpartition("UserError: ")
            raise UserError(cause if is_ours else f"{self._place} cannot be read: {cause}") from None


def _connect(spill: str) -> DuckDBPyConnection:
    threads = min(MOST_THREADS, os.cpu_count() or 1)
    limits = {"memory_limit": MEMORY_LIMIT, "temp_directory": spill, "threads": threads}
    connection = duckdb.connect(config=NO_DOWNLOADS | limits | {"python_enable_replacements": False})
    connection.execute("set global timezone = 'UTC'")
    connection.create_function(
        "stellar_read_cells",
        read_cells,
        [VARCHAR] * 4,
        VARCHAR,
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
        side_effects=True,
    )
    return connection


def _table(parts: list[Part]) -> Table:
    if parts[0].format == "Parquet":
        return ParquetTable(parts)
    file = CsvFile if parts[0].format == "CSV" else JsonFile
    return TextTable([TextPart(file(part.path), part.partition) for part in parts])
