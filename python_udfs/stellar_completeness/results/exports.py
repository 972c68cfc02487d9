"""The copies that a build leaves beside its DuckDB file. Readers use these, and never lock the file."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import duckdb

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS, identifier, literal_glob, text
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError

FORMAT_VERSION = 2


class Exports:
    """An in-memory database of the exported tables, with the staleness view as the build defined it."""

    def __init__(self, files: list[Path]) -> None:
        self.schema = "exported"
        self.tables: set[str] = set()
        self._one_at_a_time = Lock()
        self._database = duckdb.connect(config=NO_DOWNLOADS)
        with reported(f"The results in {files[0].parent}" if files else "The results"):
            self._database.execute("set global timezone = 'UTC'; create schema exported")
            for file in files:
                self._load(file)
        # A cursor in a database is read through a UDF.
        if "views" in self.tables and self.query("from exported.views where sql like '%stellar_query_%'"):
            from stellar_completeness.engines.duckdb_plugin import register_udfs

            register_udfs(self._database)

    def query(self, sql: str) -> list[Row]:
        with reported("The exported results"), self._database.cursor() as cursor:
            found = cursor.sql(sql)
            names = found.columns
            return [dict(zip(names, row, strict=True)) for row in found.fetchall()]

    @cached_property
    def staleness_view(self) -> str:
        """Made at first use, since it reads the indexer's cursor, which may be out of reach."""
        if not (views := self.query("from exported.views")):
            raise UserError("The run that published this verdict built no staleness view.")
        view = views[0]
        database, schema = identifier(view["database_name"]), identifier(view["schema_name"])
        with self._one_at_a_time, reported("The staleness view"), self._database.cursor() as cursor:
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
        if versions not in [[(str(version),)] for version in range(1, FORMAT_VERSION + 1)]:
            cause = "is from a newer release. Upgrade stellar-completeness"
            raise UserError(f"{file} {cause if versions else 'holds no results of ours. Move it away'}.")
        # Column by column, since each is null in all the other tables' rows.
        for table in self._database.sql(f"from read_parquet({path})").columns:
            name = identifier(table)
            self._database.execute(
                f"create table exported.{name} as"
                f" select unnest({name}) from read_parquet({path}) where {name} is not null"
            )
            self.tables.add(table)


def exports_of(database: Path) -> Exports:
    """The exports as they are now. They are loaded again only when a build has replaced one."""
    while True:
        files = _identities(database)
        exports = _loaded(files)
        # A file that was replaced while it was being read would mix two runs.
        if _identities(database) == files:
            return exports


def _identities(database: Path) -> tuple[tuple[Path, int, int], ...]:
    files = sorted(database.parent.glob(f"{glob.escape(database.name)}.*.parquet"))
    return tuple((file, file.stat().st_ino, file.stat().st_mtime_ns) for file in files)


@lru_cache(maxsize=2)
def _loaded(files: tuple[tuple[Path, int, int], ...]) -> Exports:
    return Exports([file for file, _, _ in files])


@contextmanager
def reported(subject: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise UserError(f"{subject} cannot be read: {str(error).splitlines()[0]}") from error
