"""Reads a Postgres that has nothing of ours installed."""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg.types.string import StrDumper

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


def fetch_text(
    connection: psycopg.Connection[Any], statement: str, parameters: Sequence[str]
) -> list[list[bytes | None]]:
    """The rows of one statement, each value as Postgres prints it."""
    connection.read_only = True
    connection.execute(TRANSACTION_SETTINGS)
    # A typed parameter need not be used. Sending one makes Postgres refuse a second statement, which
    # could otherwise end the read-only transaction.
    connection.adapters.register_dumper(str, StrDumper)
    result = psycopg.RawCursor(connection).execute(statement.encode(), parameters, prepare=False).pgresult
    connection.rollback()
    assert result is not None
    columns = range(result.nfields)
    return [[result.get_value(row, column) for column in columns] for row in range(result.ntuples)]
