"""The findings that no run has cleared: those of a run, and the earlier ones that it carries."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from stellar_completeness.results.reader import Results

CARRIED = "int_completeness__carried_findings"
_COLUMNS = (
    "format_version, run_id, finding_number, source, claim, kind, first_ledger, last_ledger, target, tx_hash,"
    " op_index, event_index, contract_id, column_name, expected, served, detail, fault_count,"
    " accepted_reason, accepted_until"
)
# A range that was cleared in its middle is carried as two rows of one number.
ORDER = "found_in_run, finding_number, coalesce(first_ledger, 0)"


@dataclass(frozen=True)
class Carried:
    """One source's earlier findings, and the ledgers that a run must cover to clear them."""

    finding_count: int
    is_failing: bool
    first_ledger: int
    last_ledger: int


class OpenFindings:
    """The rows of the view completeness_open_findings, but of one run, and from the exports too."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @property
    def select(self) -> str:
        results, run = self._results, self._results.run
        of_run = f"where run_id = '{run['run_id']}'"
        row_key = "nullif('', '') as row_key" if run["format_version"] == 1 else "row_key"
        select = (
            f"select {_COLUMNS}, {row_key}, cast({run['run_number']} as bigint) as found_in_run"
            f" from {results.relation('finding_history')} {of_run}"
        )
        if self.carried:
            select += (
                f" union all select {_COLUMNS}, row_key, found_in_run"
                f" from {results.relation(CARRIED)} {of_run}"
            )
        return select

    @cached_property
    def carried(self) -> dict[str, Carried]:
        """By source. As in a run, an acceptance counts only under `--fail-on new`, until it expires."""
        results = self._results
        if not results.sources or results.run["format_version"] == 1:
            return {}
        rows = results.query(
            f"""
            select
                source,
                count(*) as carried_count,
                count(case when accepted_until >= '{datetime.now(UTC).date()}' then 1 end) as accepted_count,
                min(pinned_ledger) as first_open,
                max(greatest(coalesce(last_ledger, 0), pinned_ledger)) as last_open
            from {results.relation(CARRIED)}
            where run_id = '{results.run["run_id"]}'
            group by source
            order by source
            """
        )
        excuses = bool(rows and results.facts("policy"))
        return {
            row["source"]: Carried(
                row["carried_count"],
                not (excuses and row["accepted_count"] == row["carried_count"]),
                row["first_open"],
                row["last_open"],
            )
            for row in rows
        }

    @cached_property
    def failing_sources(self) -> set[str]:
        """Those that fail the run, and those that an earlier finding still fails."""
        failing = {row["source"] for row in self._results.sources if not row["is_passing"]}
        return failing | {name for name, carried in self.carried.items() if carried.is_failing}
