"""Writes rows of Python values to each kind of served side, in the types that its users would choose."""

import csv
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import cycle

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq


@dataclass(frozen=True)
class Json:
    value: object


class Wide(int):
    """An integer that is kept in a column of more than 64 bits."""


_ARROW = {
    **{bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string(), bytes: pa.binary()},
    **{datetime: pa.timestamp("us", "UTC"), Decimal: pa.decimal128(38, 7), Wide: pa.decimal128(38, 0)},
    **{Json: pa.json_(), list: pa.list_(pa.string())},
}
_POSTGRES = {
    **{bool: "boolean", int: "bigint", float: "double precision", str: "text", bytes: "bytea"},
    **{datetime: "timestamptz", Decimal: "numeric", Wide: "numeric(39)", Json: "jsonb", list: "text[]"},
}


def write_csv(tables, folder):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(map(_text, row.values()) for row in rows)])
    return folder


def write_json_lines(tables, folder):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        lines = (
            json.dumps(row, default=lambda it: it.value if type(it) is Json else _text(it)) for row in rows
        )
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    return folder


def write_parquet(tables, folder):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        pq.write_table(_arrow(rows), folder / f"{name}.parquet")
    return folder


def write_sqlite(tables, path):
    with closing(sqlite3.connect(path)) as database, database:
        for name, rows in tables.items():
            database.execute(f"create table {_quoted(name)} ({', '.join(map(_quoted, rows[0]))})")
            cells = (
                [it if type(it) in (int, bool, float, bytes) else _text(it) for it in row.values()]
                for row in rows
            )
            database.executemany(
                f"insert into {_quoted(name)} values ({', '.join('?' * len(rows[0]))})", cells
            )
    return path


def write_duckdb(tables, path):
    with duckdb.connect(path) as database:
        for name, rows in tables.items():
            database.register("given", _arrow(rows)).execute(f"create table {_quoted(name)} as from given")
    return path


def write_postgres(tables, server, schema):
    with server.connect("served") as connection:
        connection.execute(f"drop schema if exists {schema} cascade; create schema {schema}")
        for name, rows in tables.items():
            columns = ", ".join(
                f"{_quoted(column)} {_POSTGRES[kind]}" for column, kind in _types(rows).items()
            )
            connection.execute(f"create table {schema}.{_quoted(name)} ({columns})")
            with connection.cursor().copy(f"copy {schema}.{_quoted(name)} from stdin") as copy:
                for row in rows:
                    copy.write_row([_text(it) if type(it) in (Json, Wide) else it for it in row.values()])
    return server.url("served", "reader", schema=schema)


def write_clickhouse(tables, server, database):
    server.execute(f"drop database if exists {database}", f"create database {database}")
    for name, rows in tables.items():
        pq.write_table(
            _arrow(rows, json_type=pa.string()), path := server.folder / f"{database}.{name}.parquet"
        )
        server.execute(
            f"create table {database}.{_quoted(name)} order by tuple() as select * from file('{path}')"
        )
    return server.url(database)


def write_files(tables, folder):
    """In each format in turn."""
    for (name, rows), writer in zip(tables.items(), cycle((write_csv, write_json_lines, write_parquet))):
        writer({name: rows}, folder)
    return folder


FILE_WRITERS = {
    "files": write_files,
    **{"csv": write_csv, "jsonl": write_json_lines, "parquet": write_parquet},
    **{"sqlite": write_sqlite, "duckdb": write_duckdb},
}


def write(store, tables, request, tmp_path, name):
    """The value of --served."""
    if store in FILE_WRITERS:
        return FILE_WRITERS[store](tables, tmp_path / name)
    writer = write_postgres if store == "postgres" else write_clickhouse
    return writer(tables, request.getfixturevalue(store), name)


def _types(rows):
    return {name: next((type(row[name]) for row in rows if row[name] is not None), str) for name in rows[0]}


def _arrow(rows, json_type=_ARROW[Json]):
    columns = {}
    for name, kind in _types(rows).items():
        cells = [_text(row[name]) if kind is Json else row[name] for row in rows]
        columns[name] = pa.array(cells, json_type if kind is Json else _ARROW[kind])
    return pa.table(columns)


def _text(value):
    if isinstance(value, Json | list):
        return json.dumps(getattr(value, "value", value), separators=(",", ":"))
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return None if value is None else format(value, "f") if isinstance(value, Decimal) else str(value)


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'
