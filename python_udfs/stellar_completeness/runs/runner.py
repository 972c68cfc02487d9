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
from stellar_completeness.errors import NO_VERDICT, UserError
from stellar_completeness.layouts.reader import BUILT_IN, layout_document
from stellar_completeness.results.location import note_store
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.settings import accepted
from stellar_completeness.settings.hidden import hide
from stellar_completeness.settings.row_files import csv_rows
from stellar_completeness.settings.urls import ServerUrl, is_database, parse_url, refuse_secrets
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

    @property
    def exit_status(self) -> int:
        return NO_VERDICT if not self.applies else int(not self.passes)


def verify(settings: Mapping[str, Any], workdir: Path, full_refresh: bool = False) -> Verdict:
    """Build the project with these vars. `lake` and `served` may also be URLs."""
    workdir, variables, lake = workdir.resolve(), dbt_variables(settings), str(settings["lake"])
    store = open_store(lake, workdir)
    store.check()
    printed: list[str] = []
    with only_run_in(workdir):
        command = ["run", *(["--full-refresh"] if full_refresh else [])]
        run_id = run_dbt(command, variables, store, workdir, printed.append)
        note_store(workdir, server_of(lake))
        of_this_run = f"where run_id = '{run_id}'"
        sources = store.query(f"select * from {store.schema}.snapshot_history {of_this_run} order by source")
        listing = f"select * from {store.schema}.finding_history {of_this_run} order by finding_number"
        findings = store.query(listing) if any(row["finding_count"] for row in sources) else []
    if not sources:
        raise UserError(f"The build published no verdict. See {workdir / 'logs' / 'dbt.log'}.")
    return Verdict(sources, findings, "\n".join(printed))


def open_store(lake: str, workdir: Path) -> Store:
    return store_for(lake) if server_of(lake) else DuckDbStore(workdir)


def server_of(lake: str) -> str | None:
    """The URL of the database that holds the lake and so runs the models. Files are judged on DuckDB."""
    return lake if is_database(lake) and "folder" not in parse_url(lake).options else None


@contextmanager
def only_run_in(workdir: Path) -> Iterator[None]:
    if "{{" in str(workdir.resolve()) or "{%" in str(workdir.resolve()):
        raise UserError(f"dbt would read the braces in {workdir} as a template. Choose another --workdir.")
    if "?" in str(workdir.resolve()):
        raise UserError(
            f"DuckDB cannot write below the question mark in {workdir}. Choose another --workdir."
        )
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
    for name in {"lake", "served", "archive", "hubble"} & given.keys():
        refuse_secrets(str(given[name]))
        given[name] = hide(name, given[name]) if name in ("lake", "archive") else given[name]
    checked = validated(Settings, given, "Settings")
    lake = parse_url(checked.lake) if is_database(checked.lake) else None
    served = parse_url(checked.served) if checked.served and is_database(checked.served) else None
    if checked.served and not served and "://" in checked.served:
        raise UserError("--served takes a folder, a file, or the URL of a Postgres or ClickHouse database.")
    if lake and "folder" in lake.options:
        given["lake"], lake = lake.options["folder"], None
    if lake:
        given["lake"] = lake.schema
        if checked.served and not served:
            raise UserError(
                "Served files are read by DuckDB, so they need a lake of files. Give --served a URL."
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
    if checked.archive and "://" not in checked.archive:
        given["archive"] = str(Path(checked.archive).resolve())
    return given


def share_a_connection(lake: ServerUrl, served: ServerUrl) -> bool:
    if lake.engine == served.engine == "clickhouse":
        return (lake.host, lake.port, lake.user) == (served.host, served.port, served.user)
    return lake.connection_key == served.connection_key
