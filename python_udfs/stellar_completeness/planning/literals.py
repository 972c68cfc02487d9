"""Rows that are known before a run starts, as selects of constants."""

from collections.abc import Iterable, Mapping
from typing import Any

from stellar_completeness.layouts.sql.dialects import Dialect, wrapped

_SQL_TYPES = {str: "text", int: "bigint", bool: "boolean"}
Columns = Mapping[str, type]


def select_of_rows(dialect: Dialect, columns: Columns, rows: Iterable[Mapping[str, Any]]) -> str:
    given, types = list(rows), {name: _SQL_TYPES[kind] for name, kind in columns.items()}
    tuples = (", ".join(_literal(dialect, row.get(name)) for name in columns) for row in given or [{}])
    listed = ",\n".join(wrapped(f"({cells})") for cells in tuples)
    if dialect.name == "clickhouse":  # its older releases have only a function of this name
        nullable = {name for row in given or [{}] for name in columns if row.get(name) is None}
        declared = (f"{name} {f'Nullable({it})' if name in nullable else it}" for name, it in types.items())
        values = "values(\n    '" + ",\n    ".join(declared) + f"',\n{listed}\n) as given"
    else:
        values = f"(\n    values\n{listed}\n" + wrapped(f") as given ({', '.join(columns)})", "")
    casts = ",\n".join(f"    cast({name} as {it}) as {name}" for name, it in types.items())
    return f"select\n{casts}\nfrom {values}" + ("" if given else "\nwhere false")


def select_of_row(dialect: Dialect, cells: Mapping[str, tuple[type, Any]]) -> str:
    """One row, with each value beside its name."""
    casts = (
        f"cast({_literal(dialect, value)} as {_SQL_TYPES[kind]}) as {name}"
        for name, (kind, value) in cells.items()
    )
    return "select\n" + ",\n".join(map(wrapped, casts))


def _literal(dialect: Dialect, value: Any) -> str:
    if isinstance(value, str):
        return dialect.text(value.replace("\0", ""))
    return "null" if value is None else str(value).lower()
