"""The tables of a DuckDB file. A reader locks its writer out, so it is attached only while it is read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import duckdb
from duckdb import DuckDBPyConnection
from tenacity import RetryError, Retrying, retry_if_exception_message, stop_after_delay, wait_fixed

from stellar_completeness.engines.duckdb_text import identifier, text
from stellar_completeness.errors import UserError
from stellar_completeness.served.tables import (
    Kinds,
    Row,
    described,
    first_rows,
    no_column,
    select_list,
    spelling,
)

LOCK_TIMEOUT_SECONDS = 5
LOCKED = ".*Could not set lock"


class DuckDbFile:
    def __init__(self, path: Path, connection: DuckDBPyConnection) -> None:
        self.path = path
        # Its views may call it by the name that it has for its writer.
        name = path.name.lstrip(".").partition(".")[0]
        self._name = f"{name}_db" if name.lower() in ("memory", "main", "temp", "system") else name
        self._readers, self._lock = 0, Lock()
        # A view must not reach other files, whose changes would go unseen.
        files = ", ".join(text(f"{path}{ending}") for ending in ("", ".wal"))
        connection.execute(f"set allowed_paths = [{files}]; set enable_external_access = false")

    @contextmanager
    def attached(self, cursor: DuckDBPyConnection) -> Iterator[None]:
        with self._lock:
            if not self._readers:
                self._attach(cursor)
            self._readers += 1
        try:
            yield
        except duckdb.PermissionException:
            raise UserError(f"A view in {self.path} reads other files. Give --served those files.") from None
        finally:
            with self._lock:
                self._readers -= 1
                if not self._readers:
                    cursor.execute(f"detach {identifier(self._name)}")

    def _attach(self, cursor: DuckDBPyConnection) -> None:
        patiently = Retrying(
            retry=retry_if_exception_message(match=LOCKED),
            stop=stop_after_delay(LOCK_TIMEOUT_SECONDS),
            wait=wait_fixed(0.05),
        )
        try:
            patiently(
                cursor.execute, f"attach {text(str(self.path))} as {identifier(self._name)} (read_only)"
            )
        except RetryError:
            raise UserError(
                f"{self.path} is open for writing in another process, and DuckDB then lets nobody read it. "
                "Stop that process, or give --served a copy."
            ) from None

    def tables(self, cursor: DuckDBPyConnection) -> dict[str, "DuckDbTable"]:
        """A table outside the schema `main` is named with its schema."""
        found = cursor.execute(
            f"select table_schema, table_name from information_schema.tables "
            f"where table_catalog = {text(self._name)}"
        ).fetchall()
        return {
            f"{schema}.{table}".removeprefix("main."): DuckDbTable(
                f"{self.path}, table {table}", ".".join(map(identifier, (self._name, schema, table)))
            )
            for schema, table in found
        }


@dataclass(frozen=True)
class DuckDbTable:
    place: str
    relation: str

    def columns(self, cursor: DuckDBPyConnection, wanted: Collection[str]) -> dict[str, str]:
        return described(cursor, self.relation)

    def types(self, cursor: DuckDBPyConnection, kinds: Kinds) -> dict[str, str]:
        stored = described(cursor, self.relation)
        if absent := [name for name in kinds if not spelling(name, stored)]:
            raise no_column(self.place, absent[0], stored)
        return {name: stored[spelling(name, stored) or name] for name in kinds}

    def sample(self, cursor: DuckDBPyConnection, limit: int) -> list[Row]:
        return first_rows(cursor, f"from {self.relation}", limit)

    def select(self, cursor: DuckDBPyConnection, kinds: Kinds) -> None:
        return None

    def create(self, cursor: DuckDBPyConnection, name: str, kinds: Kinds) -> None:
        columns = select_list(f"{identifier(column)} as {identifier(column)}" for column in kinds)
        cursor.execute(f"create or replace view {name} as select {columns} from {self.relation}")
