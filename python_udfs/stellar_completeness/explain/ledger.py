"""Stages one ledger again, and sorts what the models find there by operation."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from stellar_completeness.engines.duckdb_text import text
from stellar_completeness.engines.store import Row, Store
from stellar_completeness.errors import UserError
from stellar_completeness.explain.parts import ComparedRow, Explanation, Operation
from stellar_completeness.explain.values import readable
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.results.reader import Results
from stellar_completeness.results.values import shown, values_of
from stellar_completeness.runs.second_looks import PREFIX, second_look
from stellar_completeness.settings.validation import suggest

MAX_FINDINGS = 10_000


def explain(results: Results, ledger: int, sources: Collection[str], lake: str | None = None) -> Explanation:
    chosen = _chosen_sources(results, ledger, sources)
    with second_look(results, ledger, lake) as results:
        headers, staged_operations, events = _staged(results.store, ledger)
        rows = [(place, row) for place, row in _compared_rows(results.store) if row.source in chosen]
    at_ledger = f"first_ledger <= {ledger} and last_ledger >= {ledger}"
    findings = results.findings([at_ledger, f"source in ({', '.join(map(text, chosen))})"], MAX_FINDINGS)
    blamed = {(row["tx_hash"], row["op_index"]) for row in findings if row["tx_hash"]}
    operations: dict[tuple[Any, Any], Operation] = {}

    def operation_of(row: Row) -> Operation:
        place = row["tx_hash"], row["op_index"]
        has_finding = place in blamed or (row["tx_hash"], None) in blamed
        return operations.setdefault(place, Operation(*place, has_finding))

    for place, compared in rows:
        operation_of(place).rows.append(compared)
    for staged in staged_operations:
        operation = operation_of(staged)
        operation.call = readable("OperationBody", staged["body"]) or operation.call
        operation.result = readable("OperationResult", staged["result"]) or operation.result
    for event in events:
        topics = [readable("SCVal", topic) for topic in (event["topics"] or "").split(",") if topic]
        place = {name: event[name] for name in ("event_index", "contract_id")}
        operation_of(event).events.append(
            place | {"topics": topics, "data": readable("SCVal", event["data"])}
        )

    listed = [item for item in operations.values() if not sources or item.rows or item.has_finding]
    listed.sort(
        key=lambda item: (not item.needs_a_look, not item.rows, item.tx_hash or "", item.op_index or 0)
    )
    for header in headers:
        header["closed_at"] = datetime.fromtimestamp((header["closed_at"] or 0) / 1000, UTC)
    return Explanation(ledger, headers, findings, listed)


def _chosen_sources(results: Results, ledger: int, sources: Collection[str]) -> list[str]:
    """Outside the run's bounds its gate does not hold."""
    tip = results.run["tip_ledger"]
    judged = {row["name"]: row["first_ledger"] for row in results.facts("bounds")}
    for name in sources:
        if name not in judged:
            raise UserError(f"The latest run did not judge {name!r}. {suggest(name, judged)}")
    if not judged:
        raise UserError("The latest run judged no source.")
    first = min(judged[name] for name in sources or judged)
    if not first <= ledger <= tip:
        raise UserError(f"The latest run covered ledgers {first}..{tip}. Run `verify` over {ledger} first.")
    return [name for name in sources or judged if judged[name] <= ledger]


def _staged(store: Store, ledger: int) -> Iterator[list[Row]]:
    form = DIALECTS[store.profile()["type"]].form
    body, result, data, topic = (form("hex", name) for name in ("body_xdr", "result_xdr", "data_xdr", "item"))
    topics = form("joined", "topics_xdr", topic)
    for relation, columns in {
        "ledgers": "ledger_hash, previous_hash, closed_at",
        "operations": f"tx_hash, op_index, {body} as body, {result} as result",
        "events": f"event_index, tx_hash, op_index, contract_id, {topics} as topics, {data} as data",
    }.items():
        place = f"{store.schema}.stg_completeness__{relation} where ledger_sequence = {ledger}"
        yield store.query(f"select {columns} from {place} order by 1")


def _compared_rows(store: Store) -> Iterator[tuple[Row, ComparedRow]]:
    """Each copy of each row, after the row that gives its place."""
    tables = f"{store.schema}.{PREFIX}"
    targets = {row["part"]: row for row in store.query(f"select * from {tables}targets")}
    for row in store.query(f"select * from {tables}expected_details where not is_stored"):
        yield row, ComparedRow(row["source"], targets[row["part"]]["served_table"], "not_stored")
    for row in store.query(f"select * from {tables}row_differences order by part, row_text"):
        if not (target := targets.get(row["part"])):
            yield row, ComparedRow(row["part"].rstrip("/"), None, "undecodable", problem=row["row_text"])
            continue
        place, values = (target["source"], target["served_table"]), _values(target, row["row_text"])
        expected, served, changed = row["expected_count"], row["served_count"], int(bool(row["paired_text"]))
        if changed and expected:
            yield row, ComparedRow(*place, "changed", values, _values(target, row["paired_text"]))
        copies = [ComparedRow(*place, "served", values, values)] * min(expected, served)
        copies += [ComparedRow(*place, "missing", values)] * (expected - served - changed)
        copies += [ComparedRow(*place, "surplus", served=values)] * (served - expected - changed)
        yield from ((row, copy) for copy in copies)


def _values(target: Row, row_text: str) -> dict[str, str | None]:
    cells = zip(json.loads(target["typed_columns"]), values_of(row_text), strict=True)
    return {name: _shown(column_type, cell) for (name, column_type), cell in cells}


def _shown(column_type: str, cell: str) -> str | None:
    value = shown(column_type, cell)
    with suppress(ValueError):
        if column_type == "time" and value != cell:
            return datetime.fromisoformat(f"{value}Z").isoformat()
    return value
