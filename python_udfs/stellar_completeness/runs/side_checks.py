"""Runs one of the checks beside the verdict on its own, with no lake."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.servers import store_for
from stellar_completeness.engines.store import Row, Store
from stellar_completeness.results.location import Location
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.runs.runner import dbt_variables, only_run_in, share_a_connection
from stellar_completeness.settings.urls import ServerUrl, is_database, parse_url


def run_side_check(model: str, settings: Mapping[str, Any], workdir: Path) -> tuple[list[Row], str]:
    """The model's rows and the text that dbt printed. Both are empty if there was nothing to check."""
    workdir = workdir.resolve()
    variables = dbt_variables(settings)
    store: Store = DuckDbStore(workdir)
    # DuckDB reads files and Postgres. Tables in ClickHouse are read by their own server.
    if is_database(settings["served"]) and (url := parse_url(settings["served"])).engine == "clickhouse":
        store, variables["served"] = (
            store_for(_where_verdicts_are(url, workdir) or settings["served"]),
            url.schema,
        )
    printed: list[str] = []
    with only_run_in(workdir):
        run_dbt(["run", "--select", model], variables, store, workdir, printed.append)
        return store.query(f"select * from {store.schema}.{model}") if printed else [], "\n".join(printed)


def _where_verdicts_are(served: ServerUrl, workdir: Path) -> str | None:
    """The work folder's lake if it is on this server, since `serve` looks in that URL's work schema."""
    lake = Location(workdir).noted_url()
    return lake if lake and share_a_connection(parse_url(lake), served) else None
