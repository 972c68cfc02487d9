"""One run of the verdict, from settings to rows. Every judgement is made by the dbt project."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.servers import require_extra, store_for
from stellar_completeness.engines.store import Row, Store
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.reader import BUILT_IN, layout_document
from stellar_completeness.results.location import note_store
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.settings import accepted
from stellar_completeness.settings.row_files import csv_rows
from stellar_completeness.settings.urls import ServerUrl, parse_url
from stellar_completeness.settings.validation import validated
from stellar_completeness.settings.variables import Registration, Settings


@dataclass(frozen=True)
class Verdict:
    sources: list[Row]
    findings: list[Row]
    text: str  # as the build prints it

    @property
    def applies(self) -> bool:
        return any(row["is_selected"] and row["status"] != "not_applicable" for row in self.sources)

    @property
    def passes(self) -> bool:
        return all(row["is_passing"] for row in self.sources)


def verify(settings: Mapping[str, Any], workdir: Path, full_refresh: bool = False) -> Verdict:
    """Build the project with these vars. `lake` and `served` may also be URLs."""
    workdir = workdir.resolve()
    variables = dbt_variables(settings)
    store = open_store(str(settings["lake"]), workdir)
    store.check()
    printed: list[str] = []
    with only_run_in(workdir):
        command = ["build", *(["--full-refresh"] if full_refresh else [])]
        run_id = run_dbt(command, variables, store, workdir, printed.append)
        note_store(workdir, str(settings["lake"]))
        of_this_run = f"where run_id = '{run_id}'"
        sources = store.query(f"select * from {store.schema}.snapshot_history {of_this_run} order by source")
        findings = store.query(
            f"select * from {store.schema}.finding_history {of_this_run} order by finding_number"
        )
    if not sources:
        raise UserError(f"The build published no verdict. See {workdir / 'logs' / 'dbt.log'}.")
    return Verdict(sources, findings, "\n".join(printed))


def open_store(lake: str, workdir: Path) -> Store:
    return store_for(lake) if _is_url(lake) else DuckDbStore(workdir)


@contextmanager
def only_run_in(workdir: Path) -> Iterator[None]:
    if "{{" in str(workdir) or "{%" in str(workdir):
        raise UserError(f"dbt would read the braces in {workdir} as a template. Choose another --workdir.")
    workdir.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workdir / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run in {workdir} to end.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def dbt_variables(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The vars, checked before dbt can log them, and with files inlined that a server could not read."""
    given = {name: str(value) if isinstance(value, Path) else value for name, value in settings.items()}
    given = {name: value for name, value in given.items() if value is not None}
    checked = validated(Settings, given, "Settings")
    lake = parse_url(checked.lake) if _is_url(checked.lake) else None
    served = parse_url(checked.served) if checked.served and _is_url(checked.served) else None
    if lake:
        given["lake"] = lake.schema
        if "folder" in lake.options:
            given |= {"lake": lake.options["folder"], "lake_format": "parquet"}
        if checked.served and not served:
            raise UserError(
                "Served files are read by DuckDB, so they need a lake folder. Give --served a URL."
            )
        if isinstance(checked.registry, str):
            given["registry"] = csv_rows(Registration, Path(checked.registry), "Registry")
        if isinstance(checked.accepted_findings, str):
            path = Path(checked.accepted_findings)
            given["accepted_findings"] = csv_rows(accepted.Acceptance, path, accepted.SUBJECT)
    if lake and served and share_a_connection(lake, served):
        given["served"] = served.schema
    elif served:
        require_extra(served.engine)
    if isinstance(checked.layout, str) and checked.layout not in BUILT_IN:
        given["layout"] = layout_document(checked.layout)
    if checked.archive and not _is_url(checked.archive):
        given["archive"] = str(Path(checked.archive).resolve())
    return given


def share_a_connection(lake: ServerUrl, served: ServerUrl) -> bool:
    if lake.engine == served.engine == "clickhouse":
        return (lake.host, lake.port, lake.user) == (served.host, served.port, served.user)
    return lake.engine == served.engine and lake.address == served.address


def _is_url(place: str) -> bool:
    return "://" in place
