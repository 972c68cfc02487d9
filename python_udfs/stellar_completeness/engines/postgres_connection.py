"""Connections to Postgres. libpq finds the password: PGPASSWORD, or the password file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo

from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import ServerUrl

DEFAULTS = {"application_name": "stellar-completeness", "connect_timeout": "10"}


def parameters(url: ServerUrl) -> dict[str, str]:
    """The URL's parameters and its service's, which psycopg would let PGHOST override."""
    given = url.libpq_parameters
    if "service" not in given:
        return DEFAULTS | given
    # Only a connection shows what libpq made of the service file. This one is dropped before it logs in.
    started = pq.PGconn.connect_start(make_conninfo("", **given).encode())
    found = {option.keyword.decode(): option.val.decode() for option in started.info if option.val}
    started.finish()
    usual = {option.keyword.decode(): (option.val or b"").decode() for option in pq.Conninfo.get_defaults()}
    # These two get their defaults only in a connection.
    usual["sslcertmode"] = usual.get("sslcertmode") or "allow"
    usual["passfile"] = usual["passfile"] or os.path.expanduser("~/.pgpass")  # noqa: PTH111 (there may be no home)
    return DEFAULTS | {name: value for name, value in found.items() if value != usual[name]} | given


@contextmanager
def connect(url: ServerUrl) -> Iterator[psycopg.Connection[Any]]:
    """One transaction on a connection of its own. Any failure becomes a message that names the server."""
    target = make_conninfo("", **parameters(url) | {"client_encoding": "utf8"})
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
            f"alter role {url.user or 'NAME'} bypassrls."
        )
    if "password" in cause:
        return ". Set PGPASSWORD, or add a line to ~/.pgpass, for the process that connects."
    return ""
