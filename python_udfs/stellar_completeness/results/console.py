"""The UDF that words a run's results for a terminal."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import pyarrow as pa

from stellar_completeness.engines.store import Row

_SOURCE_LINE = "{:<16} {:<11} {:>10} {:>10} {:>9} {:>9}  {}"
_FEED_LINE = "  {:<8} {:<16} {:<6} {:<7} {:>10}"
_EXPIRED_LINE = "{source}: the acceptance of {kind} at {first_ledger}..{last_ledger} expired on {expires}."
_PLACES = {"tx": "tx_hash", "operation": "op_index", "event": "event_index", "contract": "contract_id"}
WITNESSES = {
    "to": "as --to gives it",
    "lake": "from the lake",
    "load": "from the range that was loaded",
    "newest": "from the newest ledger there",
    "census": "from the ingest log",
    "cursor": "from the ingest cursor",
    "served": "from the served rows",
}

LEFT_OUT = {
    "served_left_out_count": "served row(s) outside its filters or contracts",
    "expected_left_out_count": "row(s) of the chain that the write filter leaves out",
    "ungated_event_count": "event(s) of other contracts",
}


def printed(document: pa.Array) -> pa.Array:
    """Each line of a document is the name of a table, and one of its rows as JSON."""
    return pa.array(map(_text, document.to_pylist()), pa.string())


def printable(text: str) -> str:
    """With no control character for a terminal to obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text)


def _tip_text(run: Row) -> str:
    settled = f", with {run['settle_count']} newer ledger(s) left to settle" if run["settle_count"] else ""
    return f"{run['tip_ledger']}, {WITNESSES[run['tip_source']]}{settled}"


def omissions(row: Row) -> list[str]:
    """What a source's verdict does not cover, within its ledgers."""
    start, found = row["projection_verified_from"], []
    if start > row["genesis_ledger"]:
        found.append(f"the rows of ledgers {row['genesis_ledger']}..{start - 1}")
    for column, what in LEFT_OUT.items():
        found += [f"{row[column]:,} {what}"] if start and row.get(column) else []
    return found


def _text(document: str) -> str:
    tables: dict[str, list[Row]] = defaultdict(list)
    for name, _, cells in (line.partition(" ") for line in document.split("\n")):
        tables[name] += json.loads(cells) if name == "expired" else [json.loads(cells)]
    sections = [
        *_verdict(tables),
        _feeds(tables["completeness_feeds"]),
        _hubble(tables["hubble_cross_check"]),
    ]
    return "\n\n".join(filter(None, ("\n".join(map(printable, lines)) for lines in sections)))


def _verdict(tables: dict[str, list[Row]]) -> Iterator[Iterator[str] | list[str]]:
    sources = sorted(tables["snapshot_history"], key=lambda row: row["source"])
    if not sources:
        return
    run, (spans,) = sources[0], tables["int_completeness__staging"]
    shown = [row for row in sources if row["is_selected"] and row["status"] != "not_applicable"]
    served = f"served {run['served']}" if run["served"] else "no served side"
    yield [
        f"Lake {run['lake']} ({run['network']}), {served}",
        f"Tip {_tip_text(run)}",
        "Read {staged_count} span(s) of ledgers, and reused {reused_count} from earlier runs".format(**spans)
        + ("; read the served side afresh" if run["served"] else ""),
    ]
    heading = _SOURCE_LINE.format("source", "status", "genesis", "watermark", "coverage", "rows", "evidence")
    yield [heading, *map(_source_line, shown)]
    yield [f"{row['source']}: not compared: {'; '.join(left)}." for row in shown if (left := omissions(row))]
    yield _notes(sources, shown, tables["expired"])
    others = sorted((row for row in sources if row not in shown), key=lambda row: row["detail"])
    yield [_group_line(list(rows)) for _, rows in groupby(others, lambda row: row["detail"])]
    yield _findings(tables["finding_history"], sum(row["finding_count"] for row in sources))


def _source_line(row: Row) -> str:
    if row["served"]:
        coverage = f"{int(row['coverage_pct'] * 10_000) / 100:.2f}%"
        cells = (
            row["status"],
            row["genesis_ledger"],
            row["watermark_ledger"],
            coverage,
            row["expected_row_count"],
        )
    else:
        status = "lake ok" if row["lake_complete"] else row["status"]
        cells = status, row["genesis_ledger"], row["lake_watermark_ledger"], "-", "-"
    return _SOURCE_LINE.format(row["source"], *cells, row["evidence"] or "-")


def _notes(sources: list[Row], shown: list[Row], expired: list[Row]) -> Iterator[str]:
    for row in shown:
        name = row["source"]
        if row["has_moved_back"]:
            axis = (
                "watermark"
                if row["watermark_ledger"] < row["previous_watermark_ledger"]
                else "lake_watermark"
            )
            before, now = row[f"previous_{axis}_ledger"], row[f"{axis}_ledger"]
            yield f"{name}: its {axis.replace('_', ' ')} MOVED BACK from {before} to {now}."
        if row["is_passing"] and row["finding_count"]:
            yield f"{name}: incomplete, but passes, since each of its findings is accepted."
        elif not row["is_passing"] and (row["complete"] if row["served"] else row["lake_complete"]):
            required = row["required_evidence"]
            yield f"{name}: FAILS, since its evidence is below the required level, {required}."
        elif not row["is_passing"] or row["detail"].endswith("was not compared."):
            yield f"{name}: {row['detail']}"
    for row in sources:
        if earlier := row["open_finding_count"] - row["finding_count"]:
            yield (
                f"{row['source']}: {earlier} earlier finding(s) are still open, "
                "in ledgers that this run did not check."
            )
    for entry in expired:
        yield _EXPIRED_LINE.format(**entry)


def _group_line(rows: list[Row]) -> str:
    names = ", ".join(row["source"] for row in rows) if len(rows) < 6 else f"{len(rows)} sources"
    return f"{rows[0]['status']}: {names}. {rows[0]['detail']}"


def _findings(findings: list[Row], total: int) -> Iterator[str]:
    if findings:
        yield f"Findings ({len(findings)} of {total}):"
    for row in sorted(findings, key=lambda row: (row["accepted_reason"] is not None, row["finding_number"])):
        ledgers = "..".join(map(str, dict.fromkeys((row["first_ledger"], row["last_ledger"]))))
        place = f" at ledger {ledgers}" if row["first_ledger"] is not None else ""
        yield f"  {row['source']} {row['kind']}{place}: {row['detail']}"
        named = {**_PLACES, "expected": "expected", "found": "served"}
        if facts := [f"{label} {row[column]}" for label, column in named.items() if row[column] is not None]:
            yield f"    {', '.join(facts)}"
        if row["accepted_reason"]:
            yield f"    accepted until {row['accepted_until']}: {row['accepted_reason']}"


def _feeds(feeds: list[Row]) -> Iterator[str]:
    if feeds:
        yield "Off-chain feeds, which are no part of the verdict:"
        yield _FEED_LINE.format("domain", "feed", "data", "writer", "age")
    for row in sorted(feeds, key=lambda row: (row["domain"], row["feed"])):
        writer = "-" if row["is_live"] is None else "live" if row["is_live"] else "silent"
        age = "-" if row["age_seconds"] is None else f"{row['age_seconds'] / 3600:.1f} h"
        yield _FEED_LINE.format(
            row["domain"], row["feed"], "fresh" if row["is_fresh"] else "stale", writer, age
        )


def _hubble(rows: list[Row]) -> Iterator[str]:
    for row in sorted(rows, key=lambda row: (row["subject"] != "range", row["first_ledger"])):
        if row["subject"] == "range":
            ledgers = f"{row['first_ledger']}..{row['last_ledger']}"
            yield f"Hubble cross-check of ledgers {ledgers}, which is no part of the verdict:"
            yield (
                "  {served_trade_count} trades served, {hubble_trade_count} in Hubble; "
                "{differing_ledger_count} ledger(s) differ."
            ).format(**row)
        else:
            yield (
                "  {first_ledger}: served {served_trade_count} trades, sold {served_selling_stroops}, "
                "bought {served_buying_stroops}; "
                "Hubble {hubble_trade_count}, {hubble_selling_stroops}, {hubble_buying_stroops}"
            ).format(**row)
