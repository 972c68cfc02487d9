"""The latest published run, read from any store without getting in a build's way."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.store import Row, Store
from stellar_completeness.errors import UserError
from stellar_completeness.results.exports import Exports, exports_of
from stellar_completeness.results.location import Location

HISTORY_FORMAT_VERSION = 1
HISTORY_RUNS = 100
# The columns of completeness_staleness that are rules, and the name under which each is reported.
STALENESS_RULES = {
    "has_no_verdict": "no_verdict",
    "is_verdict_old": "verdict_old",
    "is_cursor_silent": "cursor_silent",
    "is_cursor_far": "cursor_far",
}
STALENESS_REASONS = {
    "no_verdict": "No run has published a verdict.",
    "verdict_old": "The verdict is older than its limit.",
    "cursor_silent": "The indexer's ingest cursor has not been written within its limit.",
    "cursor_far": "The indexer's ingest cursor is too many ledgers from the verdict's tip.",
    "cursor_unreadable": "The indexer's ingest cursor cannot be read.",
}


@dataclass(frozen=True)
class Staleness:
    reasons: list[str]
    cursor_ledger: int | None = None
    problem: str | None = None


class Results:
    """One look at a store. Everything is of the run that was the latest at the first read."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.store = location.store()
        is_file = isinstance(self.store, DuckDbStore)
        self._tables: Store | Exports = exports_of(self.store.path) if is_file else self.store

    @cached_property
    def sources(self) -> list[Row]:
        """Empty if no run has finished."""
        rows = self._rows("snapshot_history", "where run_number = (select max(run_number) from {table})")
        if any(row["format_version"] > HISTORY_FORMAT_VERSION for row in rows):
            raise UserError("The verdicts were written by a newer release. Upgrade stellar-completeness.")
        return sorted(rows, key=lambda row: row["source"])

    @property
    def run(self) -> Row:
        """A snapshot, for the columns that are the same in all of a run's."""
        if not self.sources:
            raise UserError(
                f"There is no verdict in {self.location.given or self.location.workdir}. Run `verify` first; "
                "after a plain `dbt build`, name its database, as in --store demo.duckdb."
            )
        return self.sources[0]

    @cached_property
    def findings(self) -> list[Row]:
        return self.findings_where("true")

    def findings_where(self, condition: str, limit: int | None = None) -> list[Row]:
        rest = f"and {condition} order by finding_number" + (f" limit {limit}" if limit else "")
        return self.of_run("finding_history", rest)

    @cached_property
    def history(self) -> list[Row]:
        first, last = self.run["run_number"] - HISTORY_RUNS + 1, self.run["run_number"]
        return self._rows(
            "snapshot_history", f"where run_number between {first} and {last} order by run_number"
        )

    def facts(self, subject: str) -> list[Row]:
        return self.of_run("run_records", f"and subject = '{subject}' order by name, first_ledger")

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {row["name"]: json.loads(row["fact"]) for row in self.facts("setting")}

    @cached_property
    def backlog_totals(self) -> Row | None:
        """None if the run read no events."""
        return next((row | json.loads(row["fact"]) for row in self.facts("backlog")), None)

    def of_run(self, table: str, rest: str = "") -> list[Row]:
        return self._rows(table, f"where run_id = '{self.run['run_id']}' {rest}") if self.sources else []

    def side_check(self, table: str) -> list[Row]:
        """The newest check: the one made with a verdict, or one made on its own in the work folder."""
        checks = [self._rows(table)]
        alone = exports_of(DuckDbStore(self.location.workdir.resolve()).path)
        if table in alone.tables:
            checks.append(alone.query(f"select * from {alone.schema}.{table}"))
        return max(filter(None, checks), key=lambda rows: rows[0]["checked_at"], default=[])

    def staleness(self) -> Staleness:
        """What the view completeness_staleness says now. If it cannot say, the verdict is not known to be fresh."""
        if not self.sources:
            return Staleness(["no_verdict"])
        try:
            tables = self._tables
            view = (
                tables.staleness_view
                if isinstance(tables, Exports)
                else f"{tables.schema}.completeness_staleness"
            )
            (row,) = tables.query(f"select * from {view}")
        except UserError as error:
            return Staleness(["cursor_unreadable"], problem=str(error))
        return Staleness(
            [reason for rule, reason in STALENESS_RULES.items() if row[rule]], row["cursor_ledger"]
        )

    @cached_property
    def _present(self) -> set[str]:
        if isinstance(self._tables, Exports):
            return self._tables.tables
        listing = (
            f"select table_name from information_schema.tables where table_schema = '{self._tables.schema}'"
        )
        return {row["table_name"] for row in self._tables.query(listing)}

    def _rows(self, table: str, rest: str = "") -> list[Row]:
        if table not in self._present:
            return []
        relation = f"{self._tables.schema}.{table}"
        return self._tables.query(f"select * from {relation} {rest.replace('{table}', relation)}")


def is_listed(source: Row) -> bool:
    """Whether a run was asked about a source that applies, and so has something to say of it."""
    return bool(source["is_selected"] and source["status"] != "not_applicable")
