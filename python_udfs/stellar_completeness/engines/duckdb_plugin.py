"""The dbt-duckdb plug-in that registers the UDFs. A profile names this module under `plugins`."""

from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.engines.duckdb_udfs import register_udfs
from stellar_completeness.staging.handover import StandIn
from stellar_completeness.staging.relations import RELATIONS

__all__ = ["Plugin", "register_udfs"]


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        config.update({**NO_DOWNLOADS, "preserve_insertion_order": False, **config})

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        conn.execute("set global timezone = 'UTC'; set global parquet_metadata_cache = true")
        register_udfs(conn)

    def configure_cursor(self, cursor: duckdb.DuckDBPyConnection) -> None:
        for relation in RELATIONS:
            cursor.register(f"stellar_staged_{relation}", StandIn(relation))
