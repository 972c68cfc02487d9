"""The served tables of the latest run, bound to its layout again, and their rows as they are stored."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from sqlglot import exp

from stellar_completeness.decoders.catalogue import current_plugins, load_catalogue
from stellar_completeness.decoders.families import family_of
from stellar_completeness.engines.duckdb_text import identifier
from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.decoded import DecodedRows
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.readings import MAIN, served_value
from stellar_completeness.layouts.schema import LAST_LEDGER
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.layouts.sql.parsing import parse
from stellar_completeness.layouts.targets import Target
from stellar_completeness.planning.comparisons import Engine, open_side
from stellar_completeness.repair.columns import Cell, StoredColumn, StoredTable, catalogue_query, stored_table
from stellar_completeness.repair.sqlite_side import AS_STORED, SqliteSide
from stellar_completeness.results.reader import Results
from stellar_completeness.served.listing import survey
from stellar_completeness.served.sides import FileSide, ServedSide
from stellar_completeness.served.tables import spelling

SAMPLE_ROWS = 200
_UNTAGGED: dict[str, Callable[[str], Cell]] = {"t": str, "b": bytes.fromhex, "i": int, "f": float}


class ServedRows:
    """One source's share of one table. `gate` is None if it is of every contract."""

    def __init__(self, target: Target, side: ServedSide, gate: str | None) -> None:
        self.target, self.side, self.reading = target, side, target.reading
        self._gate = set((gate or "").split(","))
        self._is_gated = gate is not None
        expressions = {
            key: text
            for key, (text, _) in self.reading.expressions.items()
            if text and (not key.startswith("columns.") or key.partition(".")[2] in target.columns)
        }
        self.reads = {key: self.columns_in(text) for key, text in expressions.items()}
        # Rows that agree in these are alike to every comparison, filter and gate.
        self.read_columns = sorted({name for read in self.reads.values() for at, name in read if at == MAIN})
        for name in self.read_columns if isinstance(side, SqliteSide) else ():
            side.note(self.reading.table, AS_STORED + name, "string")

    @cached_property
    def compiled(self) -> Row:
        """Only once every share of the table has said what it reads."""
        return self.target.compiled(self._is_gated)

    @cached_property
    def table(self) -> StoredTable:
        side, name = self.side, self.reading.table
        if not isinstance(side, FileSide):
            engine, relation = side.dialect.name, side.open(name).relation
            found = exp.to_table(relation, dialect=engine)
            query = catalogue_query(engine, found.db, relation if engine == "postgres" else found.name)
            return stored_table(engine, relation, side.rows(query))
        own = (
            spelling(name, side.files.names()) or spelling(name.partition(".")[2], side.files.names()) or name
        )
        if isinstance(side, SqliteSide):
            with side.file.read(catalogue_query("sqlite", "", own)) as rows:
                return stored_table("sqlite", identifier(own), rows)
        if survey(Path(side.name), False).format == "DuckDB":
            schema, _, own = own.rpartition(".")
            listed = side.rows(catalogue_query("duckdb", schema or "main", own))
            relation = ".".join(map(identifier, filter(None, (schema, own))))
            return stored_table("duckdb", relation, listed)
        names = [*(side.columns(name, self.read_columns) or ()), *self.read_columns]
        return StoredTable(None, name, {column: StoredColumn(column) for column in names})

    @cached_property
    def samples(self) -> dict[str, list[Cell]]:
        """Of each column, some values that are not empty."""
        rows = self.side.rows(f"{self.reading.select(self._as_stored, 'filter')}\nlimit {SAMPLE_ROWS}")
        cells = [cells_of(row) for row in rows]
        return {
            name: [row[at] for row in cells if row[at] not in (None, "", b"")]
            for at, name in enumerate(self.read_columns)
        }

    def columns_in(self, text: str) -> set[tuple[str, str]]:
        """Each by the alias of its table, and its own spelling."""
        if plain := self.reading.plain_column(text):
            return {plain}
        named = (self.reading.plain_column(it.sql("postgres")) for it in parse(text).find_all(exp.Column))
        return set(filter(None, named))

    def storage(self, column: str) -> str:
        return served_value(self.reading.compiler, "", self._types[column]).kind

    def stored_rows(
        self, places: Sequence[int] | None, limit: int
    ) -> Iterator[tuple[int, str, list[str | None]]]:
        """The place, text and tagged cells of each row in these ledgers or seconds, or of unplaced rows."""
        scale, dialect = self.compiled["place_scale"], self.side.dialect
        place = "row_place" if scale == 1 else dialect.form("div", "row_place", scale)
        condition = f"row_place is null or row_place < {scale}"
        if self.target.placed_by != "closed_at":
            condition += f" or row_place >= {(LAST_LEDGER + 1) * scale}"
        if places:
            condition = f"row_place between {min(places) * scale} and {(max(places) + 1) * scale - 1}"
            condition += f" and {place} in ({', '.join(map(str, places))})"
        extra = ", ".join(f"{sql} as {name}" for name, sql in self._as_stored.items())
        rows = self.side.rows(
            f"select {place} as place, row_gated_by, {self.compiled['served_text']} as row_text,"
            f" {', '.join(self._as_stored)}\n"
            f"from (select {extra},{self.compiled['served_sql'].removeprefix('select')}) as served_rows\n"
            f"where {condition} limit {limit}"
        )
        for found_at, gated_by, row_text, *cells in rows:
            if not self.compiled["gate_value"] or gated_by in self._gate:
                yield int(str(found_at)) if places else 0, str(row_text), cells

    @cached_property
    def _types(self) -> dict[str, str]:
        return self.side.open(self.reading.table).types

    @cached_property
    def _as_stored(self) -> dict[str, str]:
        return {f"row_stored_{at}": self._tagged(name) for at, name in enumerate(self.read_columns)}

    def _tagged(self, name: str) -> str:
        """A cell as text that its column would read back as the same value, after a letter for its type."""
        dialect, data_type = self.side.dialect, self._types[name].lower()
        if isinstance(self.side, SqliteSide):
            return dialect.name_of(MAIN, AS_STORED + name)
        column = dialect.name_of(MAIN, name)
        if dialect.name == "clickhouse":
            is_time = self.storage(name) == "timestamp"
            text = f"toString({column}, 'UTC')" if is_time else f"toString({column})"
            return f"if(isValidUTF8({text}), 't' || {text}, 'b' || hex({text}))"
        if data_type in ("blob", "bytea"):
            return f"'b' || {dialect.form('hex', column)}"
        return f"'t' || cast({column} as text)"


def cells_of(tagged: Sequence[str | None]) -> list[Cell]:
    return [None if text is None else _UNTAGGED[text[0]](text[1:]) for text in tagged]


def bind_again(results: Results, targets: list[Row]) -> dict[str, ServedRows]:
    """By part. All the run's targets are bound, since they decide how a file's columns are read."""
    settings, store = results.settings, results.store
    layout, catalogue = read_layout(settings["layout"]), load_catalogue(current_plugins())
    dialect = DIALECTS[store.profile()["type"]]

    def ask(statement: str) -> list[list[str | None]]:
        return [[None if it is None else str(it) for it in row.values()] for row in store.query(statement)]

    side = open_side(settings["served"], Engine(dialect, ask, store.schema, "", {}), layout, [])
    if isinstance(side, FileSide) and survey(Path(side.name), False).format == "SQLite":
        side = SqliteSide(Path(side.name))
    if isinstance(side, FileSide):
        side.files.register(register_layout_udfs)
    bound = {}
    for row in targets:
        if (source := catalogue.get(row["source"])) is None:
            raise UserError(f"Give the plug-in that defines {row['source']} with --plugin.")
        kind = row["row_kind"]
        rows = DecodedRows(source.name, kind, family_of(source), source.row_kinds[kind], dialect, "")
        target = Target(layout.name, row["entry"], layout.tables[row["entry"]], rows)
        target.read(side, layout.source_columns.get(row["served_table"]))
        target.note()
        bound[row["part"]] = ServedRows(
            target, side, None if row["takes_all_contracts"] else row["gate"] or ""
        )
    return bound
