"""The embedded default: one DuckDB file in the work folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.engines.store import Row


@dataclass(frozen=True)
class DuckDbStore:
    workdir: Path
    schema: str = "completeness"
    file_name: str = "verdicts.duckdb"

    @property
    def path(self) -> Path:
        return self.workdir / self.file_name

    def profile(self) -> dict[str, Any]:
        return {
            "type": "duckdb",
            "path": str(self.path),
            "schema": self.schema,
            "plugins": [{"module": "stellar_completeness.engines.duckdb_plugin"}],
        }

    def query(self, sql: str) -> list[Row]:
        with duckdb.connect(self.path, read_only=True, config=NO_DOWNLOADS) as connection:
            rows: list[Row] = connection.sql(sql).to_arrow_table().to_pylist()
            return rows

    def check(self) -> None:
        """The file is made at the first run."""
