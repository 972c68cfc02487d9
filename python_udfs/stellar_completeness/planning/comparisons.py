"""Opens the served side, and binds the layout to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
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
from stellar_completeness.served.remote import fetch_once
from stellar_completeness.served.sides import DatabaseSide, FileSide, ServedSide
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.urls import is_database, parse_url
from stellar_completeness.settings.validation import suggest
from stellar_completeness.settings.variables import Settings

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
        ask = partial(fetch_once, served)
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
        lacking = [target for target in own if target.reading.absent]
        absent = ", ".join(sorted({table for target in lacking for table in target.reading.absent}))
        if lacking and (lacking == own or not all(target.table.optional for target in lacking)):
            source_declared.row |= {"absent_tables": absent, "is_compiled": False}
            lacking = own
        elif lacking:
            source_declared.row["skipped_tables"] = absent
        targets = [target for target in targets if target not in lacking]

    for target in targets:
        target.note()
    beside = Controls(layout, side)
    compiled = [
        target.compiled(not declared[target.rows.source].row["takes_all_contracts"]) for target in targets
    ]
    used = list({id(target.rows): target.rows for target in targets}.values())
    for name in {of_kind.source for of_kind in used if of_kind.family.name == "events"}:
        wanted = sorted(
            {column for of_kind in used if of_kind.source == name for column in of_kind.used_fields}
        )
        declared[name].row["decoder"] = f"{name}:{','.join(wanted)}"
    return Comparisons(compiled, used, beside.compiled() | {"whole_tables": _whole_tables(compiled)})


def _whole_tables(targets: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A reading of each table's rows before any filter, as its first target places them."""
    readings: dict[str, dict[str, Any]] = {}
    for target in targets:
        first = {name: target[name] for name in ("placed_by", "place_scale", "file_tables", "slices")}
        first |= {"part": f"table/{len(readings)}", "sql": target["whole_table_sql"]}
        reading = readings.setdefault(target["table"], first)
        reading["is_counted"] = reading is not first or not target["is_whole_table"]
        target |= {
            "table_part": reading["part"],
            "is_table_placed_by_time": reading["placed_by"] == "closed_at",
        }
    return list(readings.values())


def hubble_export(
    settings: Settings, engine: Engine, side: ServedSide, targets: list[dict[str, Any]]
) -> dict[str, Any]:
    """DuckDB reads the export from a file or a folder. A server reads it from one of its own tables."""
    trades = next((target for target in targets if target["source"] == "sdex"), {"columns": ()})
    amounts = {it["expected"]: it["alias"] for it in trades["columns"] if it["type"] == "integer"}
    if not {"base_amount", "quote_amount"} <= amounts.keys() or trades["placed_by"] == "closed_at":
        raise UserError(
            "The Hubble cross-check needs the source sdex, in a layout that compares base_amount and "
            "quote_amount as integers."
        )
    place = str(settings.hubble)
    if engine.dialect.name == "duckdb":
        require_readable(place)
        side = FileSide(Path(place).resolve(), as_one_table=True)
        (place,) = side.files.names() or [place]
    columns: controls.Columns = {name: (name, "whole") for name in HUBBLE_COLUMNS}
    export = Control(side, place, "The Hubble export", columns, None)
    if export.reading.absent:
        raise UserError(
            f"There is no Hubble export {place}. On a server, load it into a table and name that."
        )
    export.reading.note()
    reading = export.compiled("hubble")
    ledgers = ", ".join(f"cast({end}(cast(ledger_sequence as bigint)) as text)" for end in ("min", "max"))
    ((low, high),) = side.rows(f"select {ledgers} from ({reading['sql']}) as exported")
    first = settings.from_ledger or int(low or 0)
    last = settings.to_ledger if isinstance(settings.to_ledger, int) else int(high or 0)
    if not 0 < first <= last:
        raise UserError(
            f"The Hubble export {settings.hubble} has no ledger in that range. "
            "Give the range with --from and --to."
        )
    return reading | {
        **{"place": side.place, "first": first, "last": last, "trades_part": trades["part"]},
        **{"sold": amounts["base_amount"], "bought": amounts["quote_amount"]},
    }
