"""Runs a few models again on what the latest run left, to list rows that it did not."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from stellar_completeness.engines.store import Store
from stellar_completeness.errors import UserError
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.runs.runner import only_run_in
from stellar_completeness.settings.hidden import hide

PREFIX = "int_completeness__"
_ROW_MODELS = ("decoded_rows", "differing_ledgers", "expected_details", "served_details", "row_differences")
# Any number of rows may differ, so past this DuckDB sorts them on disk.
_LIMITS = {"memory_limit": "600MB", "threads": 2}


@contextmanager
def second_look(results: Results, look_at: int | Literal["all"], lake: str | None) -> Iterator[Results]:
    """Within this block the store holds the rows of one ledger, or of every ledger that differs now.

    It gives the latest results, which are newer than `results` if a run ended meanwhile. `lake` is the
    whole of a URL of which the run recorded only the start.
    """
    workdir = results.location.workdir.resolve()
    with only_run_in(workdir):
        results = Results(results.location)
        _require_finished(results.store, results.run)
        if lake and hide("lake", lake) != results.settings["lake"]:
            raise UserError(f"The latest run read {results.settings['lake']}, which is not this --lake.")
        asked = {"look_at": look_at, "to_ledger": results.run["tip_ledger"], "archive": None, "feeds": False}
        models = ("served_digests", *_ROW_MODELS) if look_at == "all" else _ROW_MODELS
        command = ["run", "--select", *(PREFIX + model for model in models)]
        run_dbt(command, results.settings | asked, results.store, workdir, lambda _: None, _LIMITS)
        yield results


def _require_finished(store: Store, run: dict[str, object]) -> None:
    if run["format_version"] == 1:
        raise UserError("The latest verdict is from release 0.1.0. Run `verify` again first.")
    started = store.query(f"select distinct run_id from {store.schema}.{PREFIX}witnesses")
    if started != [{"run_id": run["run_id"]}]:
        raise UserError(
            "The last run did not finish, so some contracts may be unknown. Run `verify` again first."
        )
