"""What the report shows of each source."""

from collections import defaultdict
from dataclasses import dataclass

from stellar_completeness.engines.store import Row
from stellar_completeness.report.bars import Stretch, failing_cells, lane
from stellar_completeness.report.words import CLAIMS
from stellar_completeness.results.reader import Results


@dataclass(frozen=True)
class SourceView:
    row: Row
    lanes: dict[str, list[Stretch]]
    findings: dict[str, list[Row]]  # the first of each kind, which all carry `group_count`
    history: list[Row]
    tables: list[Row]
    contract_count: int


def source_views(results: Results, max_findings: int) -> list[SourceView]:
    """Those that need attention come first."""
    failing = failing_cells(results)
    findings = _by(_first_findings(results, max_findings), "source")
    history = _by(
        [_with_outcome(row) for row in results.history if _is_comparable(row, results.run)], "source"
    )
    tables = _by(results.of_run("completeness_scope", "and subject = 'table' order by name"), "source")
    gate = _by([{"source": row["name"].partition(" ")[0]} for row in results.facts("gate")], "source")
    views = [
        SourceView(
            row=_with_outcome(row),
            lanes={claim: lane(row, claim, failing) for claim in CLAIMS},
            findings=_by(findings[row["source"]], "kind"),
            history=history[row["source"]],
            tables=tables[row["source"]],
            contract_count=len(gate[row["source"]]),
        )
        for row in results.listed_sources
    ]
    return sorted(views, key=lambda view: (view.row["is_whole"], view.row["status"] != "incomplete"))


def _with_outcome(row: Row) -> Row:
    """With no served side, the lake's axis is the one that was asked about."""
    axis = "" if row["served"] else "lake_"
    return row | {"is_whole": row[f"{axis}complete"], "through_ledger": row[f"{axis}watermark_ledger"]}


def _is_comparable(row: Row, run: Row) -> bool:
    is_judged = row["is_selected"] and row["status"] != "not_applicable"
    return bool(is_judged and (row["lake"], row["served"]) == (run["lake"], run["served"]))


def _first_findings(results: Results, limit: int) -> list[Row]:
    """Those that are not accepted first, since they are the ones to act on."""
    of_run = f"{results.relation('finding_history')} where run_id = '{results.run['run_id']}'"
    # Only the numbers are sorted, which takes little memory however many findings there are.
    return results.query(
        f"""
        select * from (select * from {of_run}) as found
        inner join (
            select
                finding_number as listed_number,
                count(*) over (partition by source, kind) as group_count,
                row_number() over (
                    partition by source, kind order by accepted_reason is not null, finding_number
                ) as place
            from {of_run}
        ) as numbered on found.finding_number = numbered.listed_number
        where place <= {limit}
        order by place, finding_number
        """
    )


def _by(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
