"""Binds a layout's tables to the decoders' columns. A target is one source's share of one served table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Column, Layout, Table
from stellar_completeness.settings.validation import suggest

RowKinds = Mapping[str, Mapping[str, str]]

# The columns that SQL adds to every decoded row.
POSITION_COLUMNS = {
    "ledger_sequence": "integer",
    "closed_at": "time",
    "tx_hash": "hex",
    "tx_index": "integer",
    "op_index": "integer",
    "event_index": "integer",
    "event_id": "text",
    "item_index": "integer",
    "contract_id": "text",
    "operation_source": "text",
    "source": "text",
}
PLACES = ("tx_hash", "op_index", "event_index", "contract_id")
SQL_WORDS = frozenset(
    {"and", "as", "between", "case", "distinct", "else", "end", "escape", "false", "for", "from", "ilike"}
    | {"in", "is", "like", "not", "null", "or", "then", "true", "when"}
)


@dataclass
class ComparedColumn:
    name: str
    type: str
    decimals: int
    expected: str
    served: str
    is_key: bool


@dataclass
class Target:
    id: int
    entry: str
    source: str
    table: str
    row_kind: str
    fields: list[dict[str, Any]]  # the decoder's columns that the layout reads: name, type, position
    uses_tx_index: bool
    write_filter: str | None
    filter: str | None
    gated_by: str | None
    joins: dict[str, dict[str, str]]
    ledger: str
    is_operation_id: bool  # `ledger` is then a SEP-35 id, whose upper half is the ledger
    columns: list[ComparedColumn]
    place: dict[str, str]
    not_compared: list[str]


def bind_targets(layout: Layout, row_kinds: Mapping[str, RowKinds]) -> list[Target]:
    targets: list[Target] = []
    for entry, table in layout.tables.items():
        where = f"Layout {layout.name}, at tables.{entry}"
        for source in table.source:
            if source not in row_kinds:
                raise UserError(f"{where}.source: no source {source!r}. {suggest(source, row_kinds)}")
            targets.append(_bind(len(targets) + 1, entry, table, source, row_kinds[source], where))
    return targets


def _bind(number: int, entry: str, table: Table, source: str, kinds: RowKinds, where: str) -> Target:
    kinds = {kind: columns for kind, columns in kinds.items() if kind != "announcement"}
    kind = table.rows or (next(iter(kinds)) if len(kinds) == 1 else "")
    if kind not in kinds:
        raise UserError(f"{where}.rows: name a kind of row that {source} gives. {suggest(kind, kinds)}")
    types = {**kinds[kind], **POSITION_COLUMNS}
    expressions = {f"columns.{name}": column.expected for name, column in table.columns.items()}
    used = set()
    for key, expression in {**expressions, "write_filter": table.write_filter or ""}.items():
        for name in column_names(expression):
            if name not in types:
                raise UserError(f"{where}.{key}: {source} has no column {name!r}. {suggest(name, types)}")
            used.add(name)
    for name in table.key:
        if name not in table.columns:
            raise UserError(f"{where}.key: {name!r} is not under columns. {suggest(name, table.columns)}")
    columns = [
        ComparedColumn(
            name=name,
            type=_type_of(column, types, f"{where}.columns.{name}"),
            decimals=column.decimals,
            expected=column.expected,
            served=column.served or name,
            is_key=name in table.key,
        )
        for name, column in table.columns.items()
    ]
    place = {column.expected: column.served for column in columns if column.expected in PLACES}
    return Target(
        id=number,
        entry=entry,
        source=source,
        table=table.model or table.table or entry,
        row_kind=kind,
        fields=[
            {"name": name, "type": types[name], "position": position}
            for position, name in enumerate(kinds[kind], start=1)
            if name in used
        ],
        uses_tx_index=bool(used & {"tx_index", "event_id"}),
        write_filter=table.write_filter,
        filter=table.filter and table.filter.replace("{source}", source),
        gated_by=table.gated_by,
        joins={alias: join.model_dump() for alias, join in table.joins.items()},
        ledger=table.operation_id or table.ledger,
        is_operation_id=table.operation_id is not None,
        columns=columns,
        place={**place, **{str(name): served for name, served in table.place.items()}},
        not_compared=table.not_compared,
    )


def _type_of(column: Column, types: Mapping[str, str], where: str) -> str:
    if column.type or column.expected in types:
        return column.type or types[column.expected]
    inputs = {types[name] for name in column_names(column.expected)}
    if inputs and inputs <= {"integer", "wide_integer", "time"} and "'" not in column.expected:
        if "time" in inputs:
            raise UserError(f"{where}: add `type: time` for milliseconds, or `type: integer` for a number.")
        return "integer"
    return "text"


def column_names(expression: str) -> Iterator[str]:
    """The columns that an SQL expression reads: its words, less text, keywords, functions and types."""
    code = re.sub(r"'[^']*'|\bas\s+\w+", " ", expression, flags=re.IGNORECASE)
    for word in re.findall(r"\b[a-zA-Z_]\w*\b(?!\s*\()", code):
        if word.lower() not in SQL_WORDS:
            yield word
