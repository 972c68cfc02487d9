"""What `init` tells its user: what matched, what did not, what to confirm, and what to run next."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from stellar_completeness.drafting.built_in import Likeness
from stellar_completeness.drafting.chain_rows import RAW_EVENTS
from stellar_completeness.drafting.draft import Draft
from stellar_completeness.drafting.entries import Entry
from stellar_completeness.drafting.fields import Field
from stellar_completeness.results.values import shorten

REMOTE_WINDOW = 1000
_FLAGS = {"network": "--network", "key_layout": "--key-layout", "request_retries": "--retries"}
_PLACES = {
    "ledger": "its ledger",
    "operation_id": "an id that holds its ledger",
    "closed_at": "its ledger's close time",
}


def summary(draft: Draft, settings: Mapping[str, Any], plugins: tuple[str, ...], out: str) -> str:
    paragraphs = ["\n".join(_entry(entry)) for entry in draft.entries]
    paragraphs.append("\n".join(f"{name}: not drafted. {reason}" for name, reason in draft.reasons.items()))
    window, remarks = _window(draft, settings)

    def command(*layout: str) -> str:
        words = [
            "--lake",
            _lake(draft, settings),
            "--served",
            settings["served"],
            "--layout",
            *layout,
            *window,
        ]
        words += [
            word
            for name, flag in _FLAGS.items()
            if settings.get(name) is not None
            for word in (flag, settings[name])
        ]
        words += ["--signed"] * bool(settings.get("signed_requests"))
        words += [word for plugin in plugins for word in ("--plugin", plugin)]
        return f"  stellar-completeness verify {shlex.join(map(str, words))}"

    if _lake(draft, settings) != settings["lake"]:
        remarks.append("The lake's URL may hold a key, so it is cut short below. Give all of it.")
    endings = [f"Wrote {out}. Read it, and then run:\n\n{command(out)}"] if draft.entries else []
    for like in draft.built_in:
        if not like.sources:
            remarks.append(
                f"The built-in layout {like.layout} has the columns of {_tables(like)}. "
                "A layout can extend it."
            )
            continue
        sources = (word for source in like.sources for word in ("--source", source))
        ending = f"The built-in layout {like.layout} fits {_tables(like)}. To use it, run:\n\n"
        ending += command(like.layout, *sources)
        endings.insert(0 if draft.is_of_named_tables else len(endings), ending)
    return "\n\n".join(filter(None, (*paragraphs, "\n".join(remarks), *endings)))


def _entry(entry: Entry) -> Iterator[str]:
    sample, counts, rows = entry.sample, entry.comparison, entry.fit.rows.decoded
    ledgers = set(sample.places.values())
    placed = f"{sample.place.field.name} gives {_PLACES[sample.place.key]}"
    yield f"{entry.name}: {rows.kind} rows of {entry.source}. {placed}."
    yield (
        f"  {counts.served_count - counts.unknown_count:,} of {counts.served_count:,} sampled rows match, "
        f"in {len(ledgers)} ledger(s) from {min(ledgers)} to {max(ledgers)}."
    )
    lines = [
        (name, f"{counts.served_count - counts.wrong_counts[name]:,}", _described(column))
        for name, column in entry.columns.items()
    ]
    lines.insert(0, ("column", "rows", "on the chain"))
    widths = [max(len(line[at]) for line in lines) for at in range(2)]
    yield from (
        f"    {name:<{widths[0]}}  {count:>{widths[1]}}  {described}" for name, count, described in lines
    )
    if counts.unknown_count or counts.lacking_count:
        yield (
            f"  The table has {counts.unknown_count:,} row(s) that the chain does not, "
            f"and lacks {counts.lacking_count:,}. `verify` will report them."
        )
    if counts.lacking_count > counts.served_count:
        yield "  If it leaves rows out on purpose, say which in `write_filter`. No simple rule was found."
    if uncompared := entry.uncompared:
        yield f"  NOT COMPARED: {', '.join(it.name for it in uncompared)}. A wrong value there will pass."
        yield from (f"    {it.name}: {reason}" for it in uncompared if (reason := _reason(entry, it)))
    if learned := [name for name in entry.columns if entry.matches[name][0].is_learned]:
        yield (
            f"  CONFIRM the rule for {', '.join(learned)}. "
            "It was read off the table, with any mistake that it always makes."
        )
    if entry.contracts:
        yield (
            f"  CONFIRM the contracts: {_some(entry.contracts.values)}. "
            "One whose rows were all lost cannot show in the table."
        )
    elif entry.source == RAW_EVENTS:
        yield "  The table is taken to hold the events of every contract."
    for rule in (rule for rule in entry.filter.rules if rule is not entry.contracts):
        yield f"  CONFIRM the filter {shorten(rule.sql)}. Rows that were all lost would look the same."
    if entry.filter.rules:
        kept_count = counts.served_count - counts.unknown_count + counts.lacking_count
        total = entry.filter.row_count
        yield f"  That leaves out {total - kept_count:,} of the chain's {total:,} such rows in the sample."


def _described(column: Mapping[str, Any]) -> str:
    options = (f"{key} {value}" for key, value in column.items() if key not in ("expected", "served"))
    return ", ".join((shorten(column["expected"]), *options))


def _reason(entry: Entry, served: Field) -> str | None:
    for near, (match, share) in entry.fit.near_misses.items():
        if near.name == served.name:
            gaps = (
                "It is empty where the chain has a value"
                if share == 1
                else f"That holds in only {int(100 * share)}% of rows"
            )
            return (
                f"WARNING: it looks like {match.expected}. {gaps}. If that is damage, add it under `columns`."
            )
    if served.name in entry.refused:
        return f"WARNING: {entry.refused[served.name]}"
    return None if any(served.cells) else "It is empty in the sample."


def _some(values: tuple[str, ...]) -> str:
    return ", ".join(values[:3]) + (f" and {len(values) - 3} more" if values[3:] else "")


def _tables(like: Likeness) -> str:
    return _some(
        tuple(name if name.lower() == own else f"{name} (as {own})" for name, own in like.tables.items())
    )


def _lake(draft: Draft, settings: Mapping[str, Any]) -> str:
    return draft.extent.lake.name if "://" in settings["lake"] else str(settings["lake"])


def _window(draft: Draft, settings: Mapping[str, Any]) -> tuple[list[object], list[str]]:
    """A stored lake is verified whole, so that rows lost at either end of the table show."""
    extent, samples = draft.extent, [entry.sample for entry in draft.entries]
    first, last = settings.get("from_ledger") or extent.first, settings.get("to_ledger") or extent.last
    starts = (it.table.first_ledger(it.place) or min(it.ledgers) for it in samples)
    start, end = min(starts, default=first), max((max(it.ledgers) for it in samples), default=last)
    if not extent.lake.is_remote:
        remark = (
            f"The rows run from ledger {start} to {end}, and the command covers {first} to {last}. "
            "Narrow it only if the indexer was never meant to cover the rest."
        )
        return ["--from", first, "--to", last], [remark] if (start, end) != (first, last) else []
    window, remarks = list[object](), []
    if not settings.get("from_ledger"):
        first = max(start, end - REMOTE_WINDOW + 1)
        first = first if extent.held([first]) else min((min(it.ledgers) for it in samples), default=end)
        remarks.append(
            f"--from keeps the first download small. Rows lost before {first} show only if you lower it."
        )
    if not settings.get("to_ledger") and last - end > REMOTE_WINDOW:
        window = ["--to", end]
        remarks.append(
            f"--to is the table's newest row, and the chain is at {last}. Rows lost after it will not show."
        )
    return ["--from", first, *(["--to", last] if settings.get("to_ledger") else window)], remarks
