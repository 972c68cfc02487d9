"""Opens the served side, and binds the layout to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stellar_completeness.decoders.families import family_of
from stellar_completeness.engines.introspection import Ask, check_server
from stellar_completeness.errors import UserError
from stellar_completeness.layouts import controls
from stellar_completeness.layouts.controls import Control, Controls
from stellar_completeness.layouts.decoded import DecodedRows
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.layouts.sql.dialects import DIALECTS, Dialect
from stellar_completeness.layouts.targets import Target
from stellar_completeness.planning.scope import Declared
from stellar_completeness.served.remote import fetch
from stellar_completeness.served.sides import DatabaseSide, FileSide, ServedSide
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.urls import is_database, parse_url
from stellar_completeness.settings.validation import suggest

HUBBLE_COLUMNS = ("ledger_sequence", "trade_count", "selling_stroops", "buying_stroops")


@dataclass
class Engine:
    """The database that runs the models."""

    dialect: Dialect
    ask: Ask
    schema: str
    address: str  # what stands before a schema's name, on a server
    models: Mapping[str, str]  # by name, the `schema.table` of each dbt model that is a served table


@dataclass
class Comparisons:
    targets: list[dict[str, Any]] = field(default_factory=list)
    rows: list[DecodedRows] = field(default_factory=list)
    controls: dict[str, Any] = field(default_factory=dict)


def open_side(served: str | None, engine: Engine, layout: Layout, extra: list[str]) -> ServedSide:
    names = [*extra, *controls.table_names(layout)]
    for entry, table in layout.tables.items():
        names += [table.model or table.table or entry, *(join.table for join in table.joins.values())]
    tables = {name: engine.models.get(name, name) for name in names}
    if served and is_database(served):
        url = parse_url(served)
        dialect = DIALECTS[url.engine].without_udfs()

        def ask(statement: str) -> list[list[str | None]]:
            rows: list[list[str | None]] = fetch(served, statement).to_pylist()
            return rows

        if url.engine == "clickhouse":
            check_server(dialect, ask)
        return DatabaseSide(served, dialect, ask, url.schema, tables, served)
    if served and engine.dialect.name == "duckdb":
        require_readable(served)
        return FileSide(Path(served).resolve())
    name = f"{engine.address}{served}" if served else "dbt models"
    return DatabaseSide(name, engine.dialect, engine.ask, served or engine.schema, tables, None)


def bind(
    layout: Layout, declared: Mapping[str, Declared], side: ServedSide, dialect: Dialect, passphrase: str
) -> Comparisons:
    """Notes in `declared` each source's absent tables, and the columns that its decoder must give."""
    rows: dict[tuple[str, str], DecodedRows] = {}
    targets = []
    for entry, table in layout.tables.items():
        for name in (name for name in table.source if declared[name].row["is_compiled"]):
            source = declared[name].source
            kind = table.rows or (next(iter(source.row_kinds)) if len(source.row_kinds) == 1 else "")
            if kind not in source.row_kinds:
                raise UserError(
                    f"Layout {layout.name}, at tables.{entry}.rows: name a kind of row that {name} gives. "
                    + suggest(kind, source.row_kinds)
                )
            of_kind = DecodedRows(name, kind, family_of(source), source.row_kinds[kind], dialect, passphrase)
            targets.append(Target(layout.name, entry, table, rows.setdefault((name, kind), of_kind)))
            targets[-1].read(side, layout.source_columns.get(table.model or table.table or entry))

    for name, source_declared in declared.items():
        own = [target for target in targets if target.rows.source == name]
        if absent := sorted({table for target in own for table in target.reading.absent}):
            source_declared.row |= {"absent_tables": ", ".join(absent), "is_compiled": False}
            targets = [target for target in targets if target not in own]
        elif own and own[0].rows.family.name == "events":
            wanted = sorted({column for target in own for column in target.rows.used_fields})
            source_declared.row["decoder"] = f"{name}:{','.join(wanted)}"

    for target in targets:
        target.note()
    beside = Controls(layout, side)
    compiled = [
        target.compiled(number, not declared[target.rows.source].row["takes_all_contracts"])
        for number, target in enumerate(targets, 1)
    ]
    return Comparisons(compiled, list({id(it.rows): it.rows for it in targets}.values()), beside.compiled())


def hubble_export(place: str, engine: Engine, side: ServedSide) -> dict[str, Any]:
    """DuckDB reads the export from a file or a folder. A server reads it from one of its own tables."""
    if engine.dialect.name == "duckdb":
        require_readable(place)
        side = FileSide(Path(place).resolve(), as_one_table=True)
        (place,) = side.files.names() or [place]
    columns: controls.Columns = {name: (name, "whole") for name in HUBBLE_COLUMNS}
    export = Control(side, place, "The Hubble export", columns, None)
    if export.reading.absent:
        raise UserError(f"There is no Hubble export {place}. On a server, load it into a table and name that.")
    export.reading.note()
    return export.compiled() | {"place": side.place, "engine": side.dialect.name}
