"""Connections to Postgres. libpq finds the password: PGPASSWORD, or the password file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import ServerUrl

CONNECT_TIMEOUT_SECONDS = 10


@contextmanager
def connect(url: ServerUrl) -> Iterator[psycopg.Connection[Any]]:
    """One transaction on a connection of its own. Any failure becomes a message that names the server."""
    target = make_conninfo(
        host=url.host,
        port=url.port,
        user=url.user,
        dbname=url.database,
        application_name="stellar-completeness",
        client_encoding="utf8",
        connect_timeout=CONNECT_TIMEOUT_SECONDS,
        **url.tls_options,
    )
    try:
        # No prepared statements, which a pooler in transaction mode may not keep.
        with psycopg.connect(target, prepare_threshold=None) as connection:
            yield connection
    except psycopg.Error as error:
        cause = error.diag.message_primary or " ".join(str(error).split())
        raise UserError(f"Postgres at {url.address}: {cause}{_advice(url, cause)}") from error


def _advice(url: ServerUrl, cause: str) -> str:
    if "row-level security" in cause:
        return (
            ". Rows hidden from this role cannot be told from missing ones. Use a role that sees every row: "
            f"alter role {url.user} bypassrls."
        )
    if "password" in cause:
        return ". Set PGPASSWORD, or add a line to ~/.pgpass, for the process that connects."
    return ""
