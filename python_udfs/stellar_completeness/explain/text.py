"""An explanation as lines for a terminal."""

import json
from collections import Counter
from collections.abc import Iterator
from textwrap import TextWrapper
from typing import Any

from stellar_completeness.explain.parts import DIFFERING, ComparedRow, Explanation, Operation

OPERATIONS_SHOWN = 10
FINDINGS_SHOWN = 10
WIDTH = 120
VALUES = TextWrapper(WIDTH, "    ", "    ", break_long_words=False, break_on_hyphens=False)
PLAIN_VALUES = {"symbol", "address", *(f"{sign}{bits}" for sign in "iu" for bits in (32, 64, 128, 256))}


def lines(explained: Explanation, shows_all: bool) -> Iterator[str]:
    for header in explained.headers:
        yield f"Ledger {explained.ledger}, closed {header['closed_at']:%Y-%m-%d %H:%M:%S} UTC"
        yield f"  hash {header['ledger_hash']}"
    if not explained.headers:
        yield f"Ledger {explained.ledger} is not in the lake, so no served row can be checked against it."
    yield from _findings(explained, shows_all)
    yield from _totals([row for operation in explained.operations for row in operation.rows])
    shown = explained.operations
    if not shows_all:
        shown = ([operation for operation in shown if operation.needs_a_look] or shown)[:OPERATIONS_SHOWN]
    for operation in shown:
        yield ""
        yield from _operation(operation)
    if rest := explained.operations[len(shown) :]:
        differing = sum(operation.differs for operation in rest)
        yield f"\n{len(rest)} more operation(s), of which {differing} differ. --all lists them."


def _findings(explained: Explanation, shows_all: bool) -> Iterator[str]:
    yield f"\nFindings of the latest verdict in this ledger: {len(explained.findings) or 'none'}"
    counts = Counter((row["kind"], row["detail"], row["source"]) for row in explained.findings)
    sources: dict[tuple[str, str], list[str]] = {}
    for (kind, detail, source), count in counts.items():
        sources.setdefault((kind, detail), []).append(source if count == 1 else f"{source} x{count}")
    for (kind, detail), names in list(sources.items())[: None if shows_all else FINDINGS_SHOWN]:
        yield f"  {kind} ({', '.join(names)}): {detail}"


def _totals(rows: list[ComparedRow]) -> Iterator[str]:
    if not rows:
        return
    line = "{:<16} {:<30} {:>8} {:>7}  {}"
    yield "\n" + line.format("source", "table", "on chain", "served", "difference, as of now")
    for source, table in sorted({(row.source, row.table or "-") for row in rows}):
        own = [row for row in rows if (row.source, row.table or "-") == (source, table)]
        counts = Counter(row.state for row in own)
        told = ", ".join(f"{counts[state]} {state}" for state in DIFFERING if counts[state])
        expected, served = sum(bool(row.expected) for row in own), sum(bool(row.served) for row in own)
        yield line.format(source, table, expected, served, told or "none")


def _operation(operation: Operation) -> Iterator[str]:
    index = "" if operation.op_index is None else f", operation {operation.op_index}"
    yield f"Transaction {operation.tx_hash}{index}" if operation.tx_hash else "Rows that name no transaction"
    if operation.call:
        yield from _laid_out("call", _inside(operation.call, "invoke_host_function", "host_function"), 1)
    if operation.result:
        yield from _laid_out("result", _inside(operation.result, "opinner"), 1)
    for event in operation.events:
        yield f"  event {event['event_index']} of {event['contract_id']}"
        yield from _laid_out("topics", event["topics"], 2)
        yield from _laid_out("data", event["data"], 2)
    for row in operation.rows:
        yield from _row(row)


def _row(row: ComparedRow) -> Iterator[str]:
    place = f"{row.source} in {row.table}"
    if row.state == "undecodable":
        yield f"  UNDECODABLE for {row.source}: {row.problem}"
    elif row.state == "not_stored":
        yield f"  not stored, by the layout's write filter: {place}"
    elif row.expected and row.served and row.state == "changed":
        yield f"  CHANGED: {place}"
        for name, value in row.expected.items():
            if value != row.served.get(name):
                yield f"    {name}: {_cell(value)} on chain, {_cell(row.served.get(name))} served"
    elif row.served and row.state == "served":
        values = " ".join(f"{name}={_cell(value)}" for name, value in row.served.items() if name != "tx_hash")
        yield f"  served as on chain: {place}"
        yield from VALUES.wrap(values)
    else:
        yield f"  {row.state.upper()}: {place}"
        for name, value in (row.expected or row.served or {}).items():
            yield f"    {name}: {_cell(value)}"


def _cell(value: str | None) -> str:
    return "null" if value is None else value.replace("\n", "\\n")


def _inside(value: Any, *wrappers: str) -> Any:
    for name in wrappers:
        value = value.get(name, value) if isinstance(value, dict) else value
    return value


def _laid_out(label: str, value: Any, depth: int) -> Iterator[str]:
    """On one line if that fits, and else one member a line."""
    indent, members = "  " * depth, _members(value)
    line = f"{indent}{label}: {_inline(value)}"
    if len(line) <= WIDTH or not members:
        yield line
    elif len(members) == 1 and members[0][0]:
        yield from _laid_out(f"{label}.{members[0][0]}", members[0][1], depth)
    else:
        yield f"{indent}{label}:"
        for number, (name, member) in enumerate(members):
            yield from _laid_out(name or f"[{number}]", member, depth + 1)


def _members(value: Any) -> list[tuple[str, Any]] | None:
    """The named or listed parts of a value, or None for a single one."""
    match value:
        case {"map": list(entries)}:
            return [(_inline(entry["key"]), entry["val"]) for entry in entries]
        case {"vec": list(items)} | list(items):
            return [("", item) for item in items]
        case dict() if not (len(value) == 1 and value.keys() <= PLAIN_VALUES | {"string"}):
            return list(value.items())
    return None


def _inline(value: Any) -> str:
    if (members := _members(value)) is not None:
        inner = ", ".join(f"{name}: {_inline(item)}" if name else _inline(item) for name, item in members)
        return f"[{inner}]" if isinstance(value, list) or "vec" in value else f"{{{inner}}}"
    if isinstance(value, dict):
        ((kind, inner),) = value.items()
        # An integer's type is part of an event's shape, so it is shown.
        return f'"{inner}"' if kind == "string" else f"{inner} ({kind})" if kind[0] in "iu" else str(inner)
    return value if isinstance(value, str) else json.dumps(value)
