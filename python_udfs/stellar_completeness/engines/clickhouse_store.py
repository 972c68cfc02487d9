"""Builds the models in a database of the ClickHouse that holds the lake."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import clickhouse_connect
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError

from stellar_completeness.engines.introspection import CLICKHOUSE_SETTINGS
from stellar_completeness.engines.secrets import password_reference
from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import PASSWORD_VARIABLES, ServerUrl

SETTINGS = {
    **CLICKHOUSE_SETTINGS,
    # Our tables are on this server alone, so a shard is sent what it needs of them.
    "prefer_global_in_and_join": 1,
    # A layout of many tables makes long statements.
    "max_query_size": 16_000_000,
    "max_ast_elements": 2_000_000,
    "max_expanded_ast_elements": 2_000_000,
    "output_format_arrow_compression_method": "none",
}
STATEMENT_TIMEOUT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class ClickHouseStore:
    url: ServerUrl

    @property
    def schema(self) -> str:
        return self.url.work_schema

    def profile(self) -> dict[str, Any]:
        return {
            "type": "clickhouse",
            "driver": "http",
            "host": self.url.host,
            "port": self.url.port,
            "secure": self.url.is_secure,
            "user": self.url.user,
            "password": password_reference("clickhouse"),
            "schema": self.schema,
            "check_exchange": False,
            "send_receive_timeout": STATEMENT_TIMEOUT_SECONDS,
            "custom_settings": dict(SETTINGS),
        }

    def query(self, sql: str) -> list[Row]:
        with connect(self.url) as client:
            return list(client.query(sql, settings=SETTINGS).named_results())

    def check(self) -> None:
        name = self.url.schema
        if not self.query(f"select name from system.databases where name = '{name}'"):
            raise UserError(f"ClickHouse at {self.url.address}: this user can see no database {name}.")


@contextmanager
def connect(url: ServerUrl) -> Iterator[Client]:
    try:
        client = clickhouse_connect.get_client(
            host=url.host,
            port=url.port,
            interface="https" if url.is_secure else "http",
            username=url.user,
            password=os.environ.get(PASSWORD_VARIABLES["clickhouse"], ""),
            send_receive_timeout=STATEMENT_TIMEOUT_SECONDS,
            tz_mode="aware",
        )
        with closing(client):
            yield client
    except ClickHouseError as error:
        raise UserError(f"ClickHouse at {url.address}: {_cause(error)}") from error


def fetch_text(client: Client, statement: str, parameters: Sequence[str]) -> list[list[str | None]]:
    """The rows of one statement, each value as text. It may have the parameters p1, p2 and so on."""
    named = {
        f"p{number}": value for number, value in enumerate(parameters, 1) if f"{{p{number}:" in statement
    }
    as_text = f"select * apply(cell -> cast(cell as Nullable(String))) from (\n{statement}\n)"
    return [list(row) for row in client.query(as_text, named, SETTINGS).result_rows]


def _cause(error: BaseException) -> str:
    """What the server or the system said, without the layers that the HTTP client adds."""
    while not str(error).startswith("Received") and (earlier := error.__cause__ or error.__context__):
        error = earlier
    cause = " ".join(str(error).rpartition("DB::Exception: ")[2].split()).partition(" (for url ")[0]
    if "Authentication failed" in cause:
        return f"{cause.partition(':')[0]}. Set {PASSWORD_VARIABLES['clickhouse']} for this user."
    return cause
