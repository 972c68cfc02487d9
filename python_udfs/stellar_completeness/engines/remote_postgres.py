"""The UDF through which another engine reads a Postgres that has nothing of ours installed.

Each statement has a connection and a read-only transaction of its own, so nothing is held on a live
database between statements, and everything that one statement compares is from one snapshot.
"""

from threading import BoundedSemaphore

import psycopg
import pyarrow as pa
from psycopg.types.string import StrDumper

from stellar_completeness.engines.postgres_connection import connect
from stellar_completeness.errors import UserError
from stellar_completeness.settings.host_limits import ALLOWED_POSTGRES_VARIABLE, is_listed
from stellar_completeness.settings.urls import ServerUrl, parse_url
from stellar_completeness.udfs import TEXT, rows

CONNECTIONS = BoundedSemaphore(2)

# With row_security off, a policy that would hide rows is an error. The lock timeout keeps us from
# waiting for long behind a migration. Left to sort, Postgres writes every served row to a temporary
# file to group it by ledger. The rest fix how values are written as text.
TRANSACTION_SETTINGS = """
    set local row_security = off;
    set local lock_timeout = '30s';
    set local enable_sort = off;
    set local jit = off;
    set local timezone = 'UTC';
    set local datestyle = 'ISO, YMD';
    set local bytea_output = 'hex';
    set local extra_float_digits = 3;
    set local standard_conforming_strings = on
"""


def query_postgres(url: pa.Array, statement: pa.Array, parameter: pa.Array) -> pa.Array:
    calls = zip(url.to_pylist(), statement.to_pylist(), parameter.to_pylist(), strict=True)
    results = [[(cells,) for cells in fetch_text(_allowed(text), sql, value)] for text, sql, value in calls]
    return pa.array(results, rows(cells=pa.list_(TEXT)))


def fetch_text(url: ServerUrl, statement: str, parameter: str | None = None) -> list[list[bytes | None]]:
    """The rows of one statement, each value as Postgres prints it. `$1` is text, and empty for a null."""
    with CONNECTIONS, connect(url) as connection:
        connection.read_only = True
        connection.execute(TRANSACTION_SETTINGS)
        connection.execute(
            "select set_config('search_path', quote_ident(%s) || ', public', true)", [url.schema]
        )
        # A typed parameter need not be used. Sending one makes Postgres refuse a second statement, which
        # could otherwise end the read-only transaction.
        connection.adapters.register_dumper(str, StrDumper)
        result = psycopg.RawCursor(connection).execute(statement.encode(), [parameter or ""]).pgresult
        assert result is not None
        columns = range(result.nfields)
        return [[result.get_value(row, column) for column in columns] for row in range(result.ntuples)]


def _allowed(text: str) -> ServerUrl:
    """On a server any user may call this function, so it connects only where its installer said."""
    url = parse_url(text)
    if url.engine != "postgres":
        raise UserError("Served tables on another server must be in Postgres: give a postgresql:// URL.")
    if not is_listed(ALLOWED_POSTGRES_VARIABLE, url.connection_key):
        raise UserError(
            f"This server's UDFs may not connect to {url.address}. Install them again with "
            "`stellar-completeness install-udfs --allow-served URL`, with the same TLS options."
        )
    return url
