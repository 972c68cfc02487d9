"""Builds the models in a schema of the Postgres that holds the lake."""

from dataclasses import dataclass
from typing import Any

from psycopg.rows import dict_row

from stellar_completeness.engines.postgres_connection import connect
from stellar_completeness.engines.secrets import password_reference
from stellar_completeness.engines.store import Row
from stellar_completeness.settings.urls import ServerUrl


@dataclass(frozen=True)
class PostgresStore:
    url: ServerUrl

    @property
    def schema(self) -> str:
        return self.url.work_schema

    def profile(self) -> dict[str, Any]:
        return {
            "type": "postgres",
            "host": self.url.host,
            "port": self.url.port,
            "user": self.url.user,
            "password": password_reference("postgres"),
            "dbname": self.url.database,
            "schema": self.schema,
            "application_name": "stellar-completeness",
            **self.url.tls_options,
        }

    def query(self, sql: str) -> list[Row]:
        with connect(self.url) as connection:
            connection.read_only = True
            connection.execute("set local timezone = 'UTC'")
            return connection.cursor(row_factory=dict_row).execute(sql.encode()).fetchall()

    def check(self) -> None:
        self.query("select 1")
