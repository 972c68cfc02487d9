"""The `data` of /v1/coverage, under StellarIndex's field names."""

from datetime import UTC, datetime

from stellar_completeness.engines.store import Row
from stellar_completeness.results.console import LEFT_OUT
from stellar_completeness.results.open_findings import OpenFindings
from stellar_completeness.results.reader import Results

FIELDS = (
    *("source", "complete", "lake_complete", "substrate_ok", "recognition_ok", "projection_ok"),
    *("genesis_ledger", "watermark_ledger", "tip_ledger", "projection_evidenced_at", "coverage_pct"),
    "computed_at",
)
OMITTED_IF_EMPTY = (
    "projection_verified_from",
    "projection_reconciled_from",
    "first_problem_ledger",
    "detail",
)
OWN_FIELDS = (
    *("status", "evidence", "lake_watermark_ledger", "is_full_history", "finding_count"),
    *("accepted_finding_count", "open_finding_count", "has_moved_back", "required_evidence"),
    *("expected_row_count", "served_row_count", *LEFT_OUT),
)
BACKLOG_MEANING = (
    "Shapes of event that no decoder knows, on contracts that no source owns. "
    "They are a backlog for discovery, and affect no source's verdict."
)


def coverage(results: Results) -> Row:
    applicable = [row for row in results.sources if row["status"] != "not_applicable"]
    judged = [row for row in applicable if _has_verdict(row)]
    failing = OpenFindings(results).failing_sources
    return {
        "sources": [_source(row) | {"is_passing": row["source"] not in failing} for row in judged],
        "failing_sources": sorted(failing),
        "tip": _tip(results.run) if results.sources else None,
        "recognition": _recognition(results),
        "usd_volume_pricing": None,
        "complete_sources": sum(row["complete"] for row in judged),
        "lake_complete_sources": sum(row["lake_complete"] for row in judged),
        "total_sources": len(applicable),
        "network": results.run["network"] if results.sources else None,
        "not_applicable_sources": [_reason(row) for row in results.sources if row not in applicable],
        "unverified_sources": [_reason(row) for row in applicable if row not in judged],
        # Every source of a run has the same tip.
        "lagging_sources": [],
        "run_id": results.run["run_id"] if results.sources else None,
    }


def _has_verdict(row: Row) -> bool:
    """With no served side a source is `unverified`, and still has a verdict on its lake."""
    return bool(row["status"] != "unverified" or (row["lake_complete"] and not row["served"]))


def _source(row: Row) -> Row:
    names = (*FIELDS, *(name for name in OMITTED_IF_EMPTY if row[name]), *OWN_FIELDS)
    return {name: row[name] for name in names}


def _reason(row: Row) -> Row:
    return {"source": row["source"], "reason": row["detail"], "open_finding_count": row["open_finding_count"]}


def _tip(run: Row) -> Row:
    seconds = run["tip_close_time"]
    return {
        "ledger": run["tip_ledger"],
        "source": run["tip_source"],
        "settle_count": run["settle_count"],
        "closed_at": None if seconds is None else datetime.fromtimestamp(seconds, UTC),
    }


def _recognition(results: Results) -> Row | None:
    if not (totals := results.backlog_totals):
        return None
    unknown = {"earliest_ledger": totals["earliest_ledger"], "detail": totals["detail"]}
    return {
        "all_shapes_recognized": totals["shapes"] == 0,
        "unrecognized_shapes": totals["shapes"],
        "unrecognized_contracts": totals["contracts"],
        **(unknown if totals["shapes"] else {}),
        "scanned_from_ledger": totals["first_ledger"],
        "tip_ledger": totals["last_ledger"],
        "meaning": BACKLOG_MEANING,
        "computed_at": results.run["computed_at"],
    }
