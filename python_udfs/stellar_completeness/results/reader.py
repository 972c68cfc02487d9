"""A published run, read from any store without getting in a build's way."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.store import Row, Store
from stellar_completeness.errors import UserError
from stellar_completeness.results.exports import Exports, exports_of, reported
from stellar_completeness.results.location import Location

HISTORY_FORMAT_VERSION = 2
HISTORY_RUNS = 100
# A snapshot of format 1 lacks these, or has nulls there once its table is migrated.
_ADDED_COLUMNS = (
    *("expected_left_out_count", "served_left_out_count", "ungated_event_count", "settle_count"),
    *("tip_close_time", "required_evidence", "open_finding_count"),
)
# The columns of completeness_staleness that are rules, and the name under which each is reported.
STALENESS_RULES = {
    "has_no_verdict": "no_verdict",
    "is_verdict_old": "verdict_old",
    "is_cursor_silent": "cursor_silent",
    "is_cursor_far": "cursor_far",
    "is_tip_old": "tip_old",
}
STALENESS_REASONS = {
    "no_verdict": "No run has published a verdict.",
    "verdict_old": "The verdict is older than its limit.",
    "cursor_silent": "The indexer's ingest cursor has not been written within its limit.",
    "cursor_far": "The indexer's ingest cursor is too many ledgers from the verdict's tip.",
    "tip_old": "The verdict's tip closed longer ago than the limit on a verdict's age.",
    "cursor_unreadable": "The indexer's ingest cursor cannot be read.",
}


@dataclass(frozen=True)
class Staleness:
    reasons: list[str]
    cursor_ledger: int | None = None


class Results:
    """One look at a store. Everything is of one run: the one named, or the latest at the first read."""

    def __init__(self, location: Location, run_number: int | None = None) -> None:
        self.location = location
        self.store = location.store()
        self._run_number = run_number
        self._tables: Store | Exports = self.store
        # The exports hold only the latest run whole.
        if isinstance(self.store, DuckDbStore) and run_number is None:
            self._tables = exports_of(self.store.path)
        elif isinstance(self.store, DuckDbStore) and not self.store.path.exists():
            raise UserError(f"There is no run {run_number}, since there is no {self.store.path}.")

    @cached_property
    def sources(self) -> list[Row]:
        """Empty if there is no such run."""
        number = self._run_number or f"(select max(run_number) from {self.relation('snapshot_history')})"
        rows = self._rows("snapshot_history", f"where run_number = {number}")
        if any(row["format_version"] > HISTORY_FORMAT_VERSION for row in rows):
            raise UserError("The verdicts were written by a newer release. Upgrade stellar-completeness.")
        rows = [dict.fromkeys(_ADDED_COLUMNS) | row for row in rows]
        for row in rows:
            row["open_finding_count"] = row["open_finding_count"] or row["finding_count"]
        return sorted(rows, key=lambda row: row["source"])

    @cached_property
    def listed_sources(self) -> list[Row]:
        """Those that apply and that the run was asked about."""
        return [row for row in self.sources if row["is_selected"] and row["status"] != "not_applicable"]

    @property
    def run(self) -> Row:
        """A snapshot, for the columns that are the same in all of a run's."""
        place = self.location.given or self.location.workdir
        if not self.sources and self._run_number:
            raise UserError(f"There is no run {self._run_number} in {place}.")
        if not self.sources:
            raise UserError(
                f"There is no verdict in {place}. Run `verify` first. "
                "After a plain `dbt build`, name its database, as in --store demo.duckdb."
            )
        return self.sources[0]

    def findings(self, conditions: Sequence[str], limit: int) -> list[Row]:
        chosen = "".join(f"and {condition} " for condition in conditions)
        return self.of_run("finding_history", f"{chosen}order by finding_number limit {limit}")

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

    @property
    def reuse(self) -> dict[str, Row]:
        """By model, how many ranges were `reused` and `built`."""
        return {row["name"]: json.loads(row["fact"]) for row in self.facts("reuse")}

    @cached_property
    def backlog_totals(self) -> Row | None:
        """None if the run read no events. `detail` is worded as StellarIndex's readers parse it."""
        for row in self.facts("backlog"):
            totals: Row = row | json.loads(row["fact"])
            detail = "{shapes} unrecognized shape(s) on {contracts} unowned contract(s)"
            return totals | {"detail": (detail + " (earliest ledger {earliest_ledger})").format(**totals)}
        return None

    def of_run(self, table: str, rest: str = "") -> list[Row]:
        return self._rows(table, f"where run_id = '{self.run['run_id']}' {rest}") if self.sources else []

    def has(self, table: str) -> bool:
        return table in self._present

    def relation(self, table: str) -> str:
        return f"{self._tables.schema}.{table}"

    def query(self, sql: str) -> list[Row]:
        with reported(f"The results in {self.location.given or self.location.workdir}"):
            return self._tables.query(sql)

    def feeds(self) -> list[Row]:
        return self._side_check("completeness_feeds", "order by domain, feed")

    def hubble_check(self, ledgers: int) -> list[Row]:
        """The row of the whole range, then the first ledgers that differ."""
        return self._side_check(
            "hubble_cross_check", f"order by subject desc, first_ledger limit {ledgers + 1}"
        )

    def _side_check(self, table: str, rest: str) -> list[Row]:
        """The newest check: the one in the store, or one made on its own in the work folder."""
        checks = [self._rows(table, rest)]
        alone = exports_of(DuckDbStore(self.location.workdir.resolve()).path)
        if not self.location.given and alone is not self._tables and table in alone.tables:
            checks.append(alone.query(f"select * from {alone.schema}.{table} {rest}"))
        return max(filter(None, checks), key=lambda rows: rows[0]["checked_at"], default=[])

    def staleness(self) -> Staleness:
        """What the view completeness_staleness says now. If it cannot say, that too counts as stale."""
        if not self.sources:
            return Staleness(["no_verdict"])
        try:
            view = self.relation("completeness_staleness")
            if isinstance(self._tables, Exports):
                view = self._tables.staleness_view
            (row,) = self.query(f"select * from {view}")
        except UserError:
            return Staleness(["cursor_unreadable"])
        return Staleness(
            [reason for rule, reason in STALENESS_RULES.items() if row.get(rule)], row["cursor_ledger"]
        )

    @cached_property
    def _present(self) -> set[str]:
        if isinstance(self._tables, Exports):
            return self._tables.tables
        listing = (
            f"select table_name from information_schema.tables where table_schema = '{self._tables.schema}'"
        )
        return {row["table_name"] for row in self.query(listing)}

    def _rows(self, table: str, rest: str = "") -> list[Row]:
        return self.query(f"select * from {self.relation(table)} {rest}") if self.has(table) else []
