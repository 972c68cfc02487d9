"""The report's first sentence and its colour. Only a run that passes with nothing open is green."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stellar_completeness.engines.store import Row
from stellar_completeness.report import words
from stellar_completeness.results.open_findings import Carried


class Headline(NamedTuple):
    tone: str  # good, bad or unsure
    text: str


def headline(rows: Sequence[Row], carried: Mapping[str, Carried]) -> Headline:
    """`rows` are the snapshots of the run's sources, each with `is_whole`."""
    incomplete = [row for row in rows if row["status"] == "incomplete"]
    unsure = [row for row in rows if not row["is_whole"] and row not in incomplete]
    weak = [row for row in rows if row["is_whole"] and not row["is_passing"]]
    is_failing = any(earlier.is_failing for earlier in carried.values())
    if incomplete:
        text = _some(incomplete, rows, "is incomplete", "are incomplete")
        if is_failing or not all(row["is_passing"] for row in rows):
            return Headline("bad", text)
        return Headline("unsure", f"{text}, with every finding accepted")
    if weak:
        return Headline("bad", f"{_some(weak, rows, 'lacks', 'lack')} the required evidence")
    if unsure:
        return Headline(
            "bad" if is_failing else "unsure", f"{_some(unsure, rows, 'could', 'could')} not be verified"
        )
    if count := sum(earlier.finding_count for earlier in carried.values()):
        text = f"{words.counted(count, 'earlier finding')} {'is' if count == 1 else 'are'} still open"
        return Headline("bad", text) if is_failing else Headline("unsure", f"{text}, and accepted")
    if not rows:
        return Headline("unsure", "No source was checked")
    subject = f"The lake is complete for {words.counted(len(rows), 'source')}"
    if rows[0]["served"]:
        subject = _some(rows, rows, "is complete", "are complete")
    return Headline("good", f"{subject} {_proved_ledgers(rows)}, on {weakest_evidence(rows)} evidence")


def weakest_evidence(rows: Sequence[Row]) -> str:
    return min((row["evidence"] or "none" for row in rows), key=["none", *words.EVIDENCE].index)


def _some(some: Sequence[Row], rows: Sequence[Row], singular: str, plural: str) -> str:
    if len(some) == 1:
        return f"{some[0]['source']} {singular}"
    if len(some) < len(rows):
        return f"{len(some)} of {len(rows)} sources {plural}"
    return f"{'Both' if len(rows) == 2 else f'All {len(rows)}'} sources {plural}"


def _proved_ledgers(rows: Sequence[Row]) -> str:
    """Those that are proved for every source. Before its own genesis, a source has nothing to prove."""
    starts = [
        max(row["genesis_ledger"], row["projection_verified_from"])
        for row in rows
        if not row["is_full_history"] or row["projection_verified_from"] > row["genesis_ledger"]
    ]
    tip = rows[0]["tip_ledger"]
    return f"in {words.in_ledgers(max(starts), tip)}" if starts else f"through ledger {tip}"
