"""Builds the models in a schema of the Postgres that holds the lake."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from psycopg import pq
from psycopg.rows import dict_row

from stellar_completeness.engines.postgres_connection import connect, parameters
from stellar_completeness.engines.secrets import password_reference
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import ServerUrl

# The libpq parameters that a dbt profile has keys for.
PROFILE_KEYS = {
    **dict.fromkeys(("host", "user", "dbname", "application_name"), str),
    **dict.fromkeys(("sslmode", "sslrootcert", "sslcert", "sslkey"), str),
    **dict.fromkeys(("port", "connect_timeout", "keepalives_idle"), int),
}
# Those that have done their work once the server is chosen, or reach dbt in another way.
SETTLED = ("service", "target_session_attrs", "load_balance_hosts", "password")


@dataclass(frozen=True)
class PostgresStore:
    url: ServerUrl

    @property
    def schema(self) -> str:
        return self.url.work_schema

    def profile(self) -> dict[str, Any]:
        given = parameters(self._one_server)
        variables = {
            each.keyword.decode(): (each.envvar or b"").decode() for each in pq.Conninfo.get_defaults()
        }
        for name, value in given.items():
            variable = variables[name]
            if name not in (*PROFILE_KEYS, *SETTLED) and os.environ.get(variable) != value:
                advice = f"Set {variable} in the environment instead." if variable else "Leave it out."
                raise UserError(f"dbt-postgres cannot be given the option {name} for a lake. {advice}")
        try:
            told = {name: kind(given[name]) for name, kind in PROFILE_KEYS.items() if name in given}
        except ValueError:
            raise UserError("In a Postgres URL, connect_timeout and keepalives_idle are seconds.") from None
        password = password_reference("postgres", given.get("password"))
        return {"type": "postgres", **told, "password": password, "schema": self.schema}

    @cached_property
    def _one_server(self) -> ServerUrl:
        """dbt needs one host, port, role and database. Where the URL leaves a choice, libpq makes it once."""
        given = self.url.libpq_parameters
        chosen = {"port": os.environ.get("PGPORT") or str(self.url.port)} | given
        is_open = not all(given.get(name) for name in ("host", "user", "dbname")) or "," in self.url.host
        if is_open or given.keys() & SETTLED:
            with connect(self.url) as connection:
                info = connection.info
                chosen |= {
                    "host": info.host,
                    "port": str(info.port),
                    "user": info.user,
                    "dbname": info.dbname,
                }
        return replace(self.url, libpq_parameters=chosen)

    def query(self, sql: str) -> list[Row]:
        with connect(self._one_server) as connection:
            connection.read_only = True
            connection.execute("set local timezone = 'UTC'")
            return connection.cursor(row_factory=dict_row).execute(sql.encode()).fetchall()

    def check(self) -> None:
        self.profile()
        self.query("select 1")
