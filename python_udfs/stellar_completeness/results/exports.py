"""The copies that a build leaves beside its DuckDB file. Readers use these, and never lock the file."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import duckdb

from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.plan.duckdb_files import NO_DOWNLOADS, identifier, literal_glob, text

FORMAT_VERSION = 1


class Exports:
    """An in-memory database of the exported tables, with the staleness view as the build defined it."""

    def __init__(self, files: list[Path]) -> None:
        self.schema = "exported"
        self.tables: set[str] = set()
        self._one_at_a_time = Lock()
        self._database = duckdb.connect(config=NO_DOWNLOADS)
        with _reported(f"The results in {files[0].parent}" if files else "The results"):
            self._database.execute("set global timezone = 'UTC'; create schema exported")
            for file in files:
                self._load(file)
        # A cursor in Postgres is read through a UDF.
        if "views" in self.tables and self.query("from exported.views where sql like '%stellar_query_%'"):
            from stellar_completeness.engines.duckdb_plugin import register_udfs

            register_udfs(self._database)

    def query(self, sql: str) -> list[Row]:
        with _reported("The exported results"), self._database.cursor() as cursor:
            rows: list[Row] = cursor.sql(sql).to_arrow_table().to_pylist()
            return rows

    @cached_property
    def staleness_view(self) -> str:
        """Made at first use, since it reads the indexer's cursor, which may be out of reach."""
        if not (views := self.query("from exported.views")):
            raise UserError("The run that published this verdict built no staleness view.")
        view = views[0]
        database, schema = identifier(view["database_name"]), identifier(view["schema_name"])
        with self._one_at_a_time, _reported("The staleness view"), self._database.cursor() as cursor:
            cursor.execute(
                f"attach if not exists ':memory:' as {database}; use {database};"
                f"create schema if not exists {database}.{schema};"
                f"create or replace view {database}.{schema}.snapshot_history"
                " as from memory.exported.snapshot_history;"
                + view["sql"].replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1)
            )
        return f"{database}.{schema}.{identifier(view['view_name'])}"

    def _load(self, file: Path) -> None:
        path = text(literal_glob(file))
        versions = self._database.sql(
            f"select decode(value) from parquet_kv_metadata({path}) where key = 'format_version'"
        ).fetchall()
        if versions != [(str(FORMAT_VERSION),)]:
            raise UserError(f"{file} is not of format {FORMAT_VERSION}. Upgrade, or run the build again.")
        # One read, so that a build which replaces the file meanwhile cannot mix two runs.
        self._database.execute(f"create or replace table loaded as from read_parquet({path})")
        for table in self._database.table("loaded").columns:
            name = identifier(table)
            self._database.execute(
                f"create table exported.{name} as select unnest({name}) from loaded where {name} is not null"
            )
            self.tables.add(table)
        self._database.execute("drop table loaded")


def exports_of(database: Path) -> Exports:
    """The exports as they are now. They are loaded again only when a build has replaced one."""
    files = sorted(database.parent.glob(f"{glob.escape(database.name)}.*.parquet"))
    return _loaded(tuple((file, file.stat().st_ino, file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=2)
def _loaded(files: tuple[tuple[Path, int, int], ...]) -> Exports:
    return Exports([file for file, _, _ in files])


@contextmanager
def _reported(subject: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise UserError(f"{subject} cannot be read: {str(error).splitlines()[0]}") from error
