"""Reads one ledger from both sides, and sorts what it finds by operation."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from stellar_completeness.engines.duckdb_text import text
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.explain.parts import Explanation, Operation
from stellar_completeness.explain.rows import compared_rows
from stellar_completeness.explain.values import readable
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.runs.runner import only_run_in
from stellar_completeness.settings.validation import suggest

MAX_FINDINGS = 10_000


def explain(results: Results, ledger: int, sources: Collection[str]) -> Explanation:
    chosen = _chosen_sources(results, ledger, sources)
    answer = _read(results, ledger, chosen)
    at_ledger = f"first_ledger <= {ledger} and last_ledger >= {ledger}"
    findings = results.findings([at_ledger, f"source in ({', '.join(map(text, chosen))})"], MAX_FINDINGS)
    blamed = {(row["tx_hash"], row["op_index"]) for row in findings if row["tx_hash"]}
    operations: dict[tuple[Any, Any], Operation] = {}

    def operation_of(row: Row) -> Operation:
        place = row["tx_hash"], _number(row["op_index"])
        has_finding = place in blamed or (row["tx_hash"], None) in blamed
        return operations.setdefault(place, Operation(*place, has_finding))

    for place, row in compared_rows(answer["targets"], answer.get("expected", []), answer.get("served", [])):
        operation_of(place).rows.append(row)
    for call in answer.get("calls", []):
        operation_of(call).call = readable("OperationBody", call["body"])
    for trade in answer.get("trades", []):
        operation_of(trade).result = readable("OperationResult", trade["result"])
    for event in sorted(answer.get("events", []), key=lambda event: int(event["event_index"])):
        operation_of(event).events.append(
            {
                "event_index": int(event["event_index"]),
                "contract_id": event["contract_id"],
                "topics": [readable("SCVal", topic) for topic in (event["topics"] or "").split(",") if topic],
                "data": readable("SCVal", event["data"]),
            }
        )

    shown = [item for item in operations.values() if not sources or item.rows or item.has_finding]
    shown.sort(
        key=lambda item: (not item.needs_a_look, not item.rows, item.tx_hash or "", item.op_index or 0)
    )
    headers = [
        header | {"closed_at": datetime.fromtimestamp(int(header["closed_at"]) / 1000, UTC)}
        for header in answer["headers"]
    ]
    return Explanation(ledger, headers, findings, shown)


def _chosen_sources(results: Results, ledger: int, sources: Collection[str]) -> list[str]:
    """Outside the run's bounds its gate, and what it knows of copies, do not hold."""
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


def _read(results: Results, ledger: int, sources: list[str]) -> Row:
    printed: list[str] = []
    workdir = results.location.workdir.resolve()
    command = ["run-operation", "explain_ledger", "--args", json.dumps({"ledger": ledger})]
    variables = results.settings | {"sources": sources, "archive": None, "feeds": False}
    with only_run_in(workdir):
        run_dbt(command, variables, results.store, workdir, printed.append)
    answer: Row = json.loads(printed[-1])
    # The gate is the whole run's, so rows of sources that were not asked about may have failed to decode.
    answer["expected"] = [row for row in answer.get("expected", []) if row["source"] in sources]
    return answer


def _number(cell: str | None) -> int | None:
    return int(cell) if cell and cell.isdecimal() else None
