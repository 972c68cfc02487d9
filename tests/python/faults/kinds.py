"""The kinds of deployment on which every case runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pytest

from fixtures.folders import write_ledger_files, write_own_lake, write_served, write_stellarindex_lake
from servers.tables import put_in_postgres, put_lake_in_clickhouse, put_served_in_clickhouse


@dataclass(frozen=True)
class Kind:
    """Where a deployment's lake and served tables live.

    `install(deployment, folder, fixture)` stores the deployment and returns the settings that name it to
    `runner.verify`. `fixture(name)` gives a pytest fixture. Each build has its own `folder`, whose name
    is fit for a schema. A later call with the same folder replaces the data, and keeps earlier results.
    """

    name: str
    lake_format: str
    install: Callable
    marks: Sequence = ()


def _own_lake_and_csv(deployment, folder, fixture):
    return {
        "lake": str(write_own_lake(deployment, folder / "lake")),
        "served": str(write_served(deployment, folder / "served", "csv")),
    }


def _ledger_files_and_csv(deployment, folder, fixture):
    return {
        "lake": str(write_ledger_files(deployment, folder / "lake")),
        "served": str(write_served(deployment, folder / "served", "csv")),
    }


def _exported_lake_and_parquet(deployment, folder, fixture):
    return {
        "lake": str(write_stellarindex_lake(deployment, folder / "lake")),
        "served": str(write_served(deployment, folder / "served", "parquet")),
    }


def _served_in_postgres(deployment, folder, fixture):
    """A database with nothing of ours in it, and a role that can only read."""
    server = fixture("postgres")
    put_in_postgres(server, "served", folder.name, deployment.served)
    return server.url("served", "reader", schema=folder.name)


def _own_lake_and_postgres(deployment, folder, fixture):
    return {
        "lake": str(write_own_lake(deployment, folder / "lake")),
        "served": _served_in_postgres(deployment, folder, fixture),
    }


def _clickhouse_and_postgres(deployment, folder, fixture):
    server = fixture("clickhouse_with_postgres")
    put_lake_in_clickhouse(server, folder.name, deployment.lake)
    return {
        "lake": server.url(folder.name, work_schema=f"{folder.name}_work"),
        "served": _served_in_postgres(deployment, folder, fixture),
    }


def _own_lake_and_clickhouse(deployment, folder, fixture):
    server = fixture("clickhouse")
    put_served_in_clickhouse(server, folder.name, deployment.served)
    return {"lake": str(write_own_lake(deployment, folder / "lake")), "served": server.url(folder.name)}


def _all_in_clickhouse(deployment, folder, fixture):
    server = fixture("clickhouse")
    put_lake_in_clickhouse(server, folder.name, deployment.lake)
    put_served_in_clickhouse(server, f"{folder.name}_served", deployment.served)
    return {
        "lake": server.url(folder.name, work_schema=f"{folder.name}_work"),
        "served": server.url(f"{folder.name}_served"),
    }


def _all_in_postgres(deployment, folder, fixture):
    server = fixture("postgres")
    put_in_postgres(server, "lake", folder.name, deployment.lake | deployment.served)
    url = server.url("lake", "verifier", schema=folder.name, work_schema=f"{folder.name}_work")
    return {"lake": url, "served": url}


ON_POSTGRES, ON_CLICKHOUSE = pytest.mark.postgres, pytest.mark.clickhouse

DUCKDB = Kind("duckdb", "parquet", _own_lake_and_csv)
LAKELESS = Kind("lakeless", "ledgers", _ledger_files_and_csv)
DUCKDB_ON_EXPORT = Kind("duckdb_export", "stellarindex", _exported_lake_and_parquet)
DUCKDB_WITH_POSTGRES = Kind("duckdb_postgres", "parquet", _own_lake_and_postgres, [ON_POSTGRES])
DUCKDB_WITH_CLICKHOUSE = Kind("duckdb_clickhouse", "parquet", _own_lake_and_clickhouse, [ON_CLICKHOUSE])
CLICKHOUSE = Kind("clickhouse", "stellarindex", _all_in_clickhouse, [ON_CLICKHOUSE])
CLICKHOUSE_WITH_POSTGRES = Kind(
    "clickhouse_postgres", "stellarindex", _clickhouse_and_postgres, [ON_CLICKHOUSE, ON_POSTGRES]
)
POSTGRES = Kind("postgres", "stellarindex", _all_in_postgres, [ON_POSTGRES])
FILE_KINDS = [DUCKDB, LAKELESS, DUCKDB_ON_EXPORT]
SERVER_KINDS = [DUCKDB_WITH_POSTGRES, DUCKDB_WITH_CLICKHOUSE, CLICKHOUSE, CLICKHOUSE_WITH_POSTGRES, POSTGRES]
KINDS = FILE_KINDS + SERVER_KINDS
# Servers take long to plan each batch, so by default they run only a few builds.
USES_EVERY_KIND = bool(os.environ.get("FAULTS_ON_EVERY_KIND"))
