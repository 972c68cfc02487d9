"""Recognises the tables of the built-in layouts, by their columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from stellar_completeness.layouts.reader import BUILT_IN, read_layout
from stellar_completeness.layouts.schema import Table
from stellar_completeness.layouts.sql.parsing import column_names


@dataclass(frozen=True)
class Likeness:
    layout: str
    # By served table, the layout's name for it.
    tables: dict[str, str]
    # The sources that it can verify as the tables are named now.
    sources: list[str]


def likenesses(columns: Mapping[str, set[str]]) -> list[Likeness]:
    """The one that fits best, or else all that know a table. `columns` are each table's, in lower case."""
    found = [it for it in _likenesses(columns) if it.tables]
    best = max(found, key=lambda it: (len(it.sources), len(it.tables)), default=None)
    return [best] if best and best.sources else found


def _likenesses(columns: Mapping[str, set[str]]) -> Iterator[Likeness]:
    present = {name.lower() for name in columns}
    for name in sorted(BUILT_IN):
        layout, tables, is_ready = read_layout(name), dict[str, str](), dict[str, list[bool]]()
        for entry, table in layout.tables.items():
            own, needed = table.table or entry, _columns_of(table)
            alike = [served for served in columns if needed <= columns[served]]
            tables |= {it: own for it in alike if it.lower() == own or own not in present}
            is_there = own in map(str.lower, alike) and present.issuperset(
                it.table for it in table.joins.values()
            )
            for source in table.source if is_there or not table.optional else ():
                is_ready.setdefault(source, []).append(is_there)
        # Raw events have nothing to check until someone names their contracts.
        unnamed = {"contract_events"} - layout.sources.keys()
        yield Likeness(
            name, tables, [source for source, own in is_ready.items() if all(own) and source not in unnamed]
        )


def _columns_of(table: Table) -> set[str]:
    read = [column.served or name for name, column in table.columns.items() if not column.optional]
    read += [
        table.closed_at or table.operation_id or table.ledger,
        *(join.on for join in table.joins.values()),
    ]
    return {name.lower() for text in read for alias, name in column_names(text) if alias not in table.joins}
