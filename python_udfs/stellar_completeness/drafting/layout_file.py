"""A draft as the text of a layout file."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from stellar_completeness.drafting.chain_rows import RAW_EVENTS, lacks_fee_events
from stellar_completeness.drafting.draft import Draft
from stellar_completeness.drafting.entries import Entry

WIDTH = 110
_REMARKS = {
    "filter": "CONFIRM: which served rows are this source's.",
    "write_filter": "CONFIRM: rows of the chain that fail this are not expected, so their loss cannot show.",
    "not_compared": "A wrong value in one of these will pass.",
}


def layout_text(draft: Draft) -> str:
    lines, watched = (
        ["# Drafted by `stellar-completeness init` from a sample."],
        watched_contracts(draft.entries),
    )
    if any(entry.source == RAW_EVENTS for entry in draft.entries):
        lines += ["sources:", f"  {RAW_EVENTS}:"]
        if watched:
            lines += ["    # CONFIRM: a contract whose rows were all lost is not in this list."]
        lines += _pair("contracts", watched or "all", 2)
        lines += _pair("events", "contract", 2) if lacks_fee_events(draft.extent.lake) else []
    lines.append("tables:")
    for entry in draft.entries:
        lines += _entry(entry, not entry.contracts or list(entry.contracts.values) != watched)
    return "\n".join(lines) + "\n"


def watched_contracts(entries: Sequence[Entry]) -> list[str]:
    """None are listed if a table holds the events of all."""
    rules = [entry.contracts for entry in entries if entry.source == RAW_EVENTS]
    listed = {contract for rule in rules if rule for contract in rule.values}
    return sorted(listed) if all(rules) and "" not in listed else []


def _entry(entry: Entry, lists_contracts: bool) -> Iterator[str]:
    yield f"  {_flow(entry.name)}:"
    for key, value in entry.document(lists_contracts).items():
        yield from [f"    # {_REMARKS[key]}"] if key in _REMARKS else ()
        if key == "columns":
            yield "    columns:"
            for name, column in value.items():
                yield from _pair(name, column["expected"] if len(column) == 1 else column, 3)
        else:
            yield from _pair(key, value, 2)


def _pair(key: str, value: Any, depth: int) -> list[str]:
    indent = "  " * depth
    is_short = len(line := f"{indent}{_flow(key)}: {_flow(value)}") <= WIDTH
    if is_short and not isinstance(value, str):
        return [line]
    return [
        indent + line
        for line in yaml.safe_dump({key: value}, width=WIDTH - len(indent), sort_keys=False).splitlines()
    ]


def _flow(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, width=2**30, sort_keys=False).strip()[1:-1]
