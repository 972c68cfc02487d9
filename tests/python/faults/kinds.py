"""The kinds of deployment on which every case runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fixtures.folders import write_own_lake, write_served, write_stellarindex_lake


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


def _exported_lake_and_parquet(deployment, folder, fixture):
    return {
        "lake": str(write_stellarindex_lake(deployment, folder / "lake")),
        "served": str(write_served(deployment, folder / "served", "parquet")),
    }


DUCKDB = Kind("duckdb", "parquet", _own_lake_and_csv)
DUCKDB_ON_EXPORT = Kind("duckdb_export", "stellarindex", _exported_lake_and_parquet)
KINDS = [DUCKDB, DUCKDB_ON_EXPORT]
