"""What a run needs from the served side: which tables, and which of their columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from stellar_completeness.layouts.schema import Layout
from stellar_completeness.layouts.targets import Target

INGEST_LOG_COLUMNS = {"ledger_seq": "integer", "ledger_hash": "hex", "soroban_event_count": "integer"}


@dataclass
class ServedTable:
    # The sources that cannot be judged without it. A control table has none, and is read only if it is there.
    sources: list[str] = field(default_factory=list)
    # The columns that the layout names outright, with the type that they are compared as.
    columns: dict[str, str | None] = field(default_factory=dict)


def served_tables(layout: Layout, targets: Sequence[Target]) -> dict[str, ServedTable]:
    tables: dict[str, ServedTable] = {}

    def need(table: str, columns: Iterable[tuple[str | None, str | None]], source: str | None = None) -> None:
        needed = tables.setdefault(table, ServedTable())
        if source and source not in needed.sources:
            needed.sources.append(source)
        for expression, kind in columns:
            if expression and expression.isidentifier():
                known = needed.columns.get(expression.lower())
                needed.columns[expression.lower()] = kind if kind == "wide_integer" else known or kind

    for target in targets:
        compared = [(column.served, column.type) for column in target.columns]
        others = [(target.gated_by, None), (layout.source_columns.get(target.table), None)]
        need(target.table, [(target.ledger, "integer"), *compared, *others], target.source)
        for join in target.joins.values():
            need(join["table"], [], target.source)
    for table, registry in layout.registries.items():
        need(table, [(expression, "text") for expression in registry.model_dump().values()])
    if layout.cursor:
        need(layout.cursor.table, [(layout.cursor.ledger, "integer"), (layout.cursor.written_at, "time")])
    if layout.ingest_log:
        need(layout.ingest_log, INGEST_LOG_COLUMNS.items())
    for feeds in layout.feeds.values():
        need(feeds.table, [])
    return tables


def words_in(layout: Layout) -> Iterator[str]:
    """Every word that the layout's SQL could mean as a served column."""
    expressions = [layout.cursor and layout.cursor.filter]
    for registry in layout.registries.values():
        expressions += registry.model_dump().values()
    for table in layout.tables.values():
        expressions += [table.filter, table.ledger, *table.place.values()]
        expressions += [column.served for column in table.columns.values()]
        expressions += [join.on for join in table.joins.values()]
    for expression in expressions:
        yield from re.findall(r"\w+", re.sub("'[^']*'", "", expression or "").lower())
