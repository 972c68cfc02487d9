"""What every format of served file provides."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from duckdb import DuckDBPyConnection

from stellar_completeness.errors import UserError
from stellar_completeness.settings.validation import suggest

# What each column that a layout reads is compared as, or None if only a filter reads it.
Kinds = Mapping[str, str | None]
Row = dict[str, Any]


class Table(Protocol):
    def columns(self, cursor: DuckDBPyConnection, wanted: Collection[str]) -> dict[str, str]: ...

    def types(self, cursor: DuckDBPyConnection, kinds: Kinds) -> dict[str, str]: ...

    def sample(self, cursor: DuckDBPyConnection, limit: int) -> list[Row]: ...

    def select(self, cursor: DuckDBPyConnection, kinds: Kinds) -> str | None: ...

    def create(self, cursor: DuckDBPyConnection, name: str, kinds: Kinds) -> None: ...


def spelling(name: str, columns: Iterable[str]) -> str | None:
    """The column that has this name, whatever its case."""
    return next((column for column in columns if column.lower() == name.lower()), None)


def no_column(place: object, name: str, columns: Iterable[str]) -> UserError:
    return UserError(f"{place} has no column {name}. {suggest(name, columns)}")


def select_list(expressions: Iterable[str]) -> str:
    """A table of which no column is read still has its rows."""
    return ", ".join(expressions) or "true as is_row"


def described(cursor: DuckDBPyConnection, relation: str) -> dict[str, str]:
    return {name: kind for name, kind, *_ in cursor.execute(f"describe from {relation}").fetchall()}


def first_rows(cursor: DuckDBPyConnection, select: str, limit: int) -> list[Row]:
    rows = cursor.execute(f"from ({select}) limit {limit}").fetchall()
    return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in rows]
