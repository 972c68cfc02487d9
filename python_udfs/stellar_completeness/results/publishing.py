"""Upserts a run's verdicts into a StellarIndex's own `completeness_snapshots`."""

from psycopg import sql

from stellar_completeness.engines.postgres_connection import connect
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.results.console import omissions
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.urls import ServerUrl

TABLE = "completeness_snapshots"
REQUIRED_COLUMNS = (
    *("source", "genesis_ledger", "tip_ledger", "watermark_ledger", "coverage_pct", "complete"),
    *("lake_complete", "substrate_ok", "recognition_ok", "projection_ok", "first_problem_ledger"),
    *("detail", "computed_at"),
)
# Later migrations added these. Each is written where the table has it.
LATER_COLUMNS = ("projection_verified_from", "projection_reconciled_from", "projection_evidenced_at")
# No source passes here by being declared absent, so an earlier writer's flags must not linger.
CLEARED_COLUMNS = {"absent_by_design": False, "absent_declared_but_present": False}

# StellarIndex's own rule is that a lower tip is accepted only with a problem. An older verdict never is.
UPSERT = sql.SQL(
    "insert into {table} as stored ({columns}) values ({values})"
    " on conflict (source) do update set ({columns}) = ({new_values})"
    " where (excluded.tip_ledger >= stored.tip_ledger or excluded.first_problem_ledger > 0)"
    " and excluded.computed_at >= coalesce(stored.computed_at, '-infinity')"
)


def publish(results: Results, url: ServerUrl, allow_partial_history: bool) -> dict[str, bool]:
    """In one transaction. Gives, for each source, whether its row was written."""
    rows = _rows(results, allow_partial_history)
    with connect(url) as connection:
        listing = (
            "select column_name from information_schema.columns where (table_schema, table_name) = (%s, %s)"
        )
        held = {name for (name,) in connection.execute(listing, (url.schema, TABLE))}
        if absent := [name for name in REQUIRED_COLUMNS if name not in held]:
            lack = f"lacks {', '.join(absent)}" if held else "is absent, or closed to this role"
            raise UserError(
                f"{url.schema}.{TABLE} at {url.address} {lack}. StellarIndex's migrations make it."
            )
        names = [name for name in (*REQUIRED_COLUMNS, *LATER_COLUMNS, *CLEARED_COLUMNS) if name in held]
        statement = UPSERT.format(
            table=sql.Identifier(url.schema, TABLE),
            columns=sql.SQL(", ").join(map(sql.Identifier, names)),
            values=sql.SQL(", ").join(map(sql.Placeholder, names)),
            new_values=sql.SQL(", ").join(sql.Identifier("excluded", name) for name in names),
        )
        return {
            row["source"]: connection.execute(statement, row | CLEARED_COLUMNS).rowcount > 0 for row in rows
        }


def _rows(results: Results, allow_partial_history: bool) -> list[Row]:
    if not results.run["served"]:
        raise UserError("The latest run judged the lake alone. Run `verify` with --served, then publish.")
    if not results.listed_sources:
        raise UserError("No source applied to the latest run, so there is nothing to publish.")
    partial = [row["source"] for row in results.listed_sources if not row["is_full_history"]]
    if partial and not allow_partial_history:
        raise UserError(
            f"The latest run did not start at the genesis of {partial[0]}, and StellarIndex's API would show "
            "its verdict as one of all history. To publish it anyway, add --allow-partial-history."
        )
    return [*(row | {"detail": _detail(row)} for row in results.listed_sources), *_backlog_row(results)]


def _detail(row: Row) -> str:
    """StellarIndex has no columns for what a verdict leaves out."""
    left, earlier = omissions(row), row["open_finding_count"] - row["finding_count"]
    notes = [f"Not compared: {'; '.join(left)}."] if left else []
    notes += [f"{earlier} earlier finding(s) are still open."] if earlier else []
    return " ".join([row["detail"], *notes])


def _backlog_row(results: Results) -> list[Row]:
    """StellarIndex keeps its backlog as the source `recognition`, and parses the start of `detail`."""
    if not (totals := results.backlog_totals):
        return []
    first, tip, is_empty = totals["first_ledger"], totals["last_ledger"], totals["shapes"] == 0
    watermark = tip if is_empty else totals["earliest_ledger"] - 1
    row = {
        "source": "recognition",
        "genesis_ledger": first,
        "tip_ledger": tip,
        "watermark_ledger": watermark,
        "coverage_pct": 1 if is_empty else max(0, watermark - first) / max(1, tip - first),
        **dict.fromkeys(("complete", "lake_complete", "recognition_ok"), is_empty),
        **dict.fromkeys(("substrate_ok", "projection_ok"), True),
        "first_problem_ledger": totals["earliest_ledger"],
        "projection_verified_from": 0,
        "projection_reconciled_from": 0,
        "projection_evidenced_at": None,
        "detail": totals["detail"],
        "computed_at": results.run["computed_at"],
    }
    return [row]
