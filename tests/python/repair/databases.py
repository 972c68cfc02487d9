"""A served database of each engine, which a test fills, reads, and applies a script to as a user would."""

import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ENGINES = [
    "sqlite",
    "duckdb",
    pytest.param("postgres", marks=pytest.mark.postgres),
    pytest.param("clickhouse", marks=pytest.mark.clickhouse),
]


def database_of(engine, folder, fixture):
    kind = {"sqlite": Sqlite, "duckdb": DuckDb, "postgres": Postgres, "clickhouse": ClickHouse}[engine]
    return kind(folder, fixture)


class Sqlite:
    def __init__(self, folder, fixture=None):
        self.place = folder / "served.sqlite"

    def execute(self, statement, rows=None):
        with closing(sqlite3.connect(self.place)) as connection, connection:
            run = connection.execute(statement) if rows is None else connection.executemany(statement, rows)
            return run.fetchall()

    def insert(self, table, rows):
        values = [[self._stored(value) for value in row.values()] for row in rows]
        self.execute(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", values)

    def apply(self, script):
        with closing(sqlite3.connect(self.place, isolation_level=None)) as connection:
            connection.executescript(script.read_bytes().decode())

    def _stored(self, value):
        match value:
            case datetime():
                return f"{value:%Y-%m-%dT%H:%M:%S}.000Z"
            case list():
                return "{" + ",".join(value) + "}"
            case Decimal():
                return format(value, "f")
        return value


class DuckDb(Sqlite):
    def __init__(self, folder, fixture=None):
        self.place = folder / "served.duckdb"

    def execute(self, statement, rows=None):
        with duckdb.connect(self.place) as connection:
            connection.execute("set timezone = 'Asia/Kathmandu'")
            if rows is None:
                return connection.execute(statement).fetchall()
            marks = statement.partition(" values ")[2]
            return connection.execute(
                statement + f", {marks}" * (len(rows) - 1), [it for row in rows for it in row]
            )

    def apply(self, script):
        self.execute(script.read_bytes().decode())

    def _stored(self, value):
        return format(value, "f") if isinstance(value, Decimal) else value


class Postgres:
    def __init__(self, folder, fixture):
        self.server, self.schema = fixture("postgres"), folder.name.lower()
        self.place = self.server.url("served", "reader", schema=self.schema)
        self.execute(f"create schema {self.schema}")

    def execute(self, statement):
        return self.server.execute(f"set search_path = {self.schema}", statement, database="served")

    def insert(self, table, rows):
        statement = f"copy {self.schema}.{table} from stdin"
        with self.server.connect("served") as connection, connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row([*row.values()])

    def apply(self, script):
        apply_on_postgres(self.server, "served", script)


class ClickHouse:
    def __init__(self, folder, fixture):
        self.server, self.schema = fixture("clickhouse"), folder.name.lower()
        self.place = self.server.url(self.schema)
        self.server.execute(f"create database {self.schema}")

    def execute(self, statement):
        return self.server.execute(f"use {self.schema}", statement)

    def insert(self, table, rows):
        path = self.server.folder / f"{self.schema}.parquet"
        plain = [
            {name: format(it, "f") if isinstance(it, Decimal) else it for name, it in row.items()}
            for row in rows
        ]
        pq.write_table(pa.Table.from_pylist(plain), path)
        self.execute(f"insert into {table} select * from file('{path}')")

    def apply(self, script):
        apply_on_clickhouse(self.server, script)


def apply_on_postgres(server, database, script):
    from servers.postgres import find_programs

    command = [find_programs() / "psql", server.url(database), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def apply_on_clickhouse(server, script):
    """Its HTTP interface takes one statement at a time."""
    lines = (line for line in script.read_bytes().decode().split("\n") if not line.startswith("--"))
    server.execute(*filter(str.strip, "\n".join(lines).split(";\n")))
