"""The served side as a layout is bound to it: which tables it has, and what their columns hold.

Binding takes two steps. First every column that will be read is noted, with what it is compared as, since
a text file has no types of its own. Then each table is opened.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.engines.introspection import Ask, FoundTable, check_row_policies, find_tables
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.sql.dialects import DIALECTS, Dialect
from stellar_completeness.served.files import open_files
from stellar_completeness.served.partitions import Sliced, sliced_tables

SAMPLE_ROWS = 200
# Where one column is compared in two ways, the later of these suits both.
_WIDER_KINDS = (None, "integer", "wide_integer", "decimal", "text", "string")
_TABLES = {
    "clickhouse": "select name from system.tables where database = {0} and not startsWith(name, '.')",
    "postgres": """
        select relname from pg_class inner join pg_namespace on relnamespace = pg_namespace.oid
        where nspname = {0} and relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition""",
}


class ServedSide:
    """With no subclass, tables that are taken on trust, so that a project compiles with no data at hand."""

    # What `query_served` opens. None for tables in the database that runs the models.
    place: str | None = None
    change_key = ""
    is_empty = False

    def __init__(self, name: str, dialect: Dialect) -> None:
        self.name, self.dialect = name, dialect
        self.kinds: dict[str, dict[str, str | None]] = defaultdict(dict)
        self.sliced: dict[str, Sliced] = {}  # by relation

    def names(self) -> list[str]:
        """Of all its tables."""
        return []

    def columns(self, table: str, wanted: Collection[str]) -> Collection[str] | None:
        """None if the table is absent."""
        return dict.fromkeys(wanted)

    @property
    def is_assumed(self) -> bool:
        return type(self) is ServedSide

    @property
    def has_checks(self) -> bool:
        """Whether a quick hash is worth asking for, to learn which ledgers' rows have changed."""
        return bool(self.place) and self.dialect.name == "postgres"

    def admits(self, table: str) -> bool:
        """Whether a column that the table does not show may still be read, as null."""
        return False

    def note(self, table: str, column: str, kind: str | None) -> None:
        both = (self.kinds[table].get(column), kind)
        is_ranked = all(each in _WIDER_KINDS for each in both)
        self.kinds[table][column] = max(both, key=_WIDER_KINDS.index) if is_ranked else both[0] or kind

    def open(self, table: str) -> FoundTable:
        assumed = {"integer": "bigint", "time": "timestamptz", "boolean": "boolean", "float": "double"}
        types = {name: assumed.get(kind or "", "text") for name, kind in self.kinds[table].items()}
        return FoundTable(self.dialect.name_of(*table.split(".")), types)

    def sample(self, table: str, column: str) -> bytes | None:
        """One value of a column of bytes."""
        return None

    def rows(self, statement: str) -> list[list[str | None]]:
        raise UserError(f"{self.name} cannot be read.")


class DatabaseSide(ServedSide):
    def __init__(
        self, name: str, dialect: Dialect, ask: Ask, schema: str, tables: dict[str, str], place: str | None
    ) -> None:
        """`tables` gives, for each name in the layout, the table's own."""
        super().__init__(name, dialect)
        self.place, self._ask, self._schema = place, ask, schema
        found = find_tables(dialect, ask, schema, tables.values())
        self._found = {name: found[own] for name, own in tables.items() if own in found}
        self.is_empty = not found
        relations = sorted({table.relation for table in found.values()})
        check_row_policies(dialect, ask, relations)
        if place and relations and dialect.name == "postgres":
            self.sliced = sliced_tables(ask, relations)

    def names(self) -> list[str]:
        listing = _TABLES[self.dialect.name].format(self.dialect.text(self._schema))
        return sorted(str(name) for (name,) in self._ask(listing))

    def columns(self, table: str, wanted: Collection[str]) -> Collection[str] | None:
        return self._found[table].types if table in self._found else None

    def open(self, table: str) -> FoundTable:
        return self._found[table]

    def rows(self, statement: str) -> list[list[str | None]]:
        return self._ask(statement)

    def sample(self, table: str, column: str) -> bytes | None:
        # The x keeps digits from being taken for a number.
        name, digits = self.dialect.name_of(column), self.dialect.form("hex", "sampled")
        rows = f"select {name} as sampled from {self.open(table).relation} limit {SAMPLE_ROWS}"
        return _first(
            bytes.fromhex((text or "")[1:])
            for (text,) in self._ask(f"select 'x' || {digits} from ({rows}) as first")
        )


class FileSide(ServedSide):
    def __init__(self, path: Path, as_one_table: bool = False) -> None:
        super().__init__(str(path), DIALECTS["duckdb"])
        self.files = open_files(path, as_one_table)
        self.place, self.change_key = str(path), self.files.change_key

    def names(self) -> list[str]:
        return self.files.names()

    def columns(self, table: str, wanted: Collection[str]) -> Collection[str] | None:
        return self.files.columns(table, [name.lower() for name in wanted])

    def admits(self, table: str) -> bool:
        return self.files.has_optional_keys(table)

    def open(self, table: str) -> FoundTable:
        kinds = self.kinds[table]
        return FoundTable(self.files.relation(table, kinds), self.files.types(table, kinds))

    def rows(self, statement: str) -> list[list[str | None]]:
        self.files.register(register_layout_udfs)
        return [
            list(row)
            for row in zip(*(it.to_pylist() for it in self.files.query(statement, ()).columns), strict=True)
        ]

    def sample(self, table: str, column: str) -> bytes | None:
        cells = (row.get(column) for row in self.files.sample(table, SAMPLE_ROWS))
        return _first(bytes(len(cell) // 2 - 1) if isinstance(cell, str) else cell for cell in cells if cell)


def _first(values: Iterable[bytes]) -> bytes | None:
    return next(filter(None, values), None)
