"""What the report shows of each source."""

from collections import defaultdict
from dataclasses import dataclass

from stellar_completeness.engines.store import Row
from stellar_completeness.report.bars import Stretch, failing_cells, lane
from stellar_completeness.report.words import CLAIMS
from stellar_completeness.results.open_findings import ORDER, OpenFindings
from stellar_completeness.results.reader import Results

LISTED_CONTRACTS = 1000
INPUTS = {"lake": "the lake", "served": "the served side", "layout": "the layout", "network": "the network"}
# By source and then by kind. Each row carries the `group_count` of its source and kind.
Findings = dict[str, dict[str, list[Row]]]


@dataclass(frozen=True)
class SourceView:
    row: Row
    tone: str
    label: str
    lanes: dict[str, list[Stretch]]
    findings: dict[str, list[Row]]
    history: list[Row]
    tables: list[Row]
    contracts: dict[str, str]  # the first few, each with the reason why it is the source's
    contract_count: int


def source_views(results: Results, found: OpenFindings, findings: Findings) -> list[SourceView]:
    """Those that need attention come first."""
    failing = failing_cells(results)
    judged = (row for row in results.history if row["is_selected"] and row["status"] != "not_applicable")
    history = _by([_with_outcome(row) for row in judged], "source")
    scope = results.of_run("completeness_scope", "order by name, reason")
    tables = _by([row for row in scope if row["subject"] == "table"], "source")
    reasons = {f"{row['source']} {row['name']}": row["reason"] for row in scope}
    # The record keeps the gate, also when a later run has replaced the scope.
    gate: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for fact in results.facts("gate"):
        source, _, contract = fact["name"].partition(" ")
        gate[source].append((contract, reasons.get(fact["name"], fact["fact"].partition(" ")[0])))
    views = [
        SourceView(
            row,
            *_standing(row, found),
            lanes={claim: lane(row, claim, failing) for claim in CLAIMS},
            findings=findings.get(row["source"], {}),
            history=_with_changes(history[row["source"]]),
            tables=tables[row["source"]],
            contracts=dict(gate[row["source"]][:LISTED_CONTRACTS]),
            contract_count=len(gate[row["source"]]),
        )
        for row in map(_with_outcome, results.listed_sources)
    ]
    return sorted(views, key=lambda view: ("bad", "unsure", "good").index(view.tone))


def first_findings(results: Results, found: OpenFindings, limit: int) -> tuple[Findings, Findings]:
    """This run's, and earlier ones. Those that are not accepted come first, as the ones to act on."""
    group = f"partition by source, kind, found_in_run = {results.run['run_number']}"
    # Only the numbers are sorted, which takes little memory however many findings there are.
    rows = results.query(
        f"""
        select * from ({found.select}) as found
        inner join (
            select * from (
                select
                    found_in_run as listed_run,
                    finding_number as listed_number,
                    coalesce(first_ledger, 0) as listed_ledger,
                    count(*) over ({group}) as group_count,
                    row_number() over ({group} order by accepted_reason is not null, {ORDER}) as place
                from ({found.select}) as counted
            ) as numbered
            where place <= {limit}
        ) as listed
            on found_in_run = listed_run and finding_number = listed_number
            and coalesce(first_ledger, 0) = listed_ledger
        order by place, finding_number
        """
    )
    own: Findings = {}
    earlier: Findings = {}
    for row in rows:
        sources = own if row["found_in_run"] == results.run["run_number"] else earlier
        sources.setdefault(row["source"], {}).setdefault(row["kind"], []).append(row)
    return own, earlier


def input_changes(before: Row, after: Row) -> list[str]:
    return [
        f"{name} changed from {before[column] or 'none'} to {after[column] or 'none'}"
        for column, name in INPUTS.items()
        if before[column] != after[column]
    ]


def _standing(row: Row, found: OpenFindings) -> tuple[str, str]:
    """Its tone and its label."""
    is_failing = row["source"] in found.failing_sources
    if row["status"] == "incomplete":
        return "bad" if is_failing else "unsure", "incomplete"
    if not row["is_whole"]:
        return "unsure", row["status"]
    if not row["is_passing"]:
        return "bad", "weak evidence"
    if row["source"] in found.carried:
        return "bad" if is_failing else "unsure", "findings open"
    return "good", row["outcome"]


def _with_outcome(row: Row) -> Row:
    """With no served side, the lake's axis is the one that was asked about."""
    axis = "" if row["served"] else "lake_"
    return row | {
        "is_whole": row[f"{axis}complete"],
        "through_ledger": row[f"{axis}watermark_ledger"],
        "outcome": "lake complete" if axis and row["lake_complete"] else row["status"],
    }


def _with_changes(history: list[Row]) -> list[Row]:
    pairs = zip(history[:1] + history, history, strict=False)
    return [row | {"changes": input_changes(before, row)} for before, row in pairs]


def _by(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
