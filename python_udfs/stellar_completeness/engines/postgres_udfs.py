"""Installs the UDFs in Postgres as PL/Python functions.

A function that returns rows takes a whole batch, as an array of its own input type. Each input
carries a number, which comes back on the rows made from it.
"""

import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

import psycopg
import pyarrow as pa
from psycopg import sql

import stellar_completeness
from stellar_completeness.engines.hosting import Hosting, returns_rows, signature
from stellar_completeness.engines.postgres_connection import connect
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import ServerUrl
from stellar_completeness.udfs import BOOLEAN, BYTES, INTEGER, TEXT, UDFS, Udf

SCHEMA = "stellar_udfs"
SCALAR_TYPES = {TEXT: "text", BYTES: "bytea", INTEGER: "bigint", BOOLEAN: "boolean"}

LOAD_PACKAGE = """
import sys
sys.path[:0] = [folder for folder in {python_path!r} if folder not in sys.path]
from stellar_completeness.engines import plpython
"""


def default_python_path() -> list[Path]:
    """Where this process finds the package and its dependencies."""
    folders = [Path(stellar_completeness.__file__).parents[1], Path(sysconfig.get_path("platlib"))]
    return list(dict.fromkeys(folders))


def install_udfs(url: ServerUrl, hosting: Hosting, python_path: Sequence[Path], roles: Sequence[str]) -> None:
    """Replace the functions in one transaction, which is undone unless the server can run them."""
    load_package = LOAD_PACKAGE.format(python_path=[str(folder.resolve()) for folder in python_path])
    with connect(url) as connection:
        try:
            connection.execute("create extension if not exists plpython3u")
            connection.execute(sql.SQL("do language plpython3u {}").format(load_package))
        except psycopg.errors.ExternalRoutineException as error:
            raise UserError(
                f"The server's Python cannot load stellar-completeness ({error.diag.message_primary}). "
                "Install it on the server, for the Python version of plpython3u, in a folder that the "
                "server's user can read, and name its site-packages with --python-path."
            ) from error
        except psycopg.Error as error:
            raise UserError(
                f"Cannot use PL/Python: {error.diag.message_primary}. Installing needs a superuser and the "
                "server's plpython3 package. Without them, keep the lake in Parquet or ClickHouse and "
                "give this database as --served."
            ) from error
        for statement in _statements(load_package, hosting, roles):
            connection.execute(statement)


def _statements(load_package: str, hosting: Hosting, roles: Sequence[str]) -> Iterator[sql.Composed]:
    schema = sql.Identifier(SCHEMA)
    yield sql.SQL("drop schema if exists {0} cascade; create schema {0}").format(schema)
    for udf in UDFS:
        yield _function(udf, load_package, hosting)
    # Closing the schema would not be enough: members of pg_read_all_data may use any.
    yield sql.SQL("revoke all on all functions in schema {} from public").format(schema)
    grant = sql.SQL("grant usage on schema {0} to {1}; grant execute on all functions in schema {0} to {1}")
    for role in roles:
        yield grant.format(schema, sql.Identifier(role))


def _function(udf: Udf, load_package: str, hosting: Hosting) -> sql.Composed:
    name, arguments = f"{SCHEMA}.{udf.sql_name}", _columns(pa.struct(udf.arguments))
    if returns_rows(udf):
        call = "call_batch"
        head = (
            f"create type {name}_input as (input_number bigint, {arguments}); "
            f"create function {name}(inputs {name}_input[]) "
            f"returns table (input_number bigint, {_columns(udf.returns.value_type)})"
        )
    else:
        call = "call_once"
        head = f"create function {name}({arguments}) returns {_postgres_type(udf.returns)}"
    declared = f"{udf.name!r}, {signature(udf)!r}, {hosting.environment()!r}"
    body = f"{load_package}return plpython.{call}(plpython.installed_udf({declared}), *args)"
    return sql.SQL("{} language plpython3u as {}").format(sql.SQL(head), body)


def _columns(struct: pa.DataType) -> str:
    return ", ".join(f'"{field.name}" {_postgres_type(field.type)}' for field in struct)


def _postgres_type(kind: pa.DataType) -> str:
    return f"{_postgres_type(kind.value_type)}[]" if pa.types.is_list(kind) else SCALAR_TYPES[kind]
