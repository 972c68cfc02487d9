"""Puts a deployment's tables on the servers, with StellarIndex's column types, engines and keys."""

from hashlib import sha256

import pyarrow.parquet as pq

from fixtures.folders import to_arrow

POSTGRES_TYPES = {
    "String": "text",
    "LowCardinality(String)": "text",
    "Array(String)": "text[]",
    "UInt8": "smallint",
    "UInt16": "integer",
    "UInt32": "bigint",
    "Int32": "integer",
    "Int64": "bigint",
    "DateTime": "timestamptz",
    "DateTime('UTC')": "timestamptz",
}
CLICKHOUSE_TYPES = {
    "text": "Nullable(String)",
    "text[]": "Array(Nullable(String))",
    "bytea": "Nullable(String)",
    "boolean": "Nullable(Bool)",
    "smallint": "Nullable(Int16)",
    "integer": "Nullable(Int32)",
    "bigint": "Nullable(Int64)",
    "timestamptz": "Nullable(DateTime64(6, 'Asia/Kathmandu'))",
    "numeric": "Nullable(Int256)",
    "numeric[]": "Array(Int256)",
}
# The fixtures span few ledgers, so small partitions stand in for StellarIndex's million.
LEDGERS_PER_PARTITION = 20


def put_in_postgres(server, database, schema, tables):
    """Keys are indexed and not enforced, since a row served twice is one of the faults."""
    with server.connect(database) as connection, connection.transaction():
        connection.execute(f"drop schema if exists {schema} cascade; create schema {schema}")
        for name, table in tables.items():
            columns = (
                f'"{column}" {POSTGRES_TYPES.get(kind, kind)}' for column, kind in table.columns.items()
            )
            connection.execute(f"create table {schema}.{name} ({', '.join(columns)})")
            if table.rows:
                with connection.cursor().copy(f"copy {schema}.{name} from stdin") as copy:
                    for row in table.rows:
                        copy.write_row([row[column] for column in table.columns])
                connection.execute(f"create index on {schema}.{name} ({', '.join(table.key)})")


def put_lake_in_clickhouse(server, database, tables, ledgers_per_partition=LEDGERS_PER_PARTITION):
    """A partition is replaced only if its rows change, as on a live server. Copies stay unmerged."""
    held = server.partitions.setdefault(database, {})
    statements = [f"create database if not exists {database}", "set optimize_on_insert = 0"]
    for name, table in tables.items():
        columns = ", ".join(f"{column} {kind}" for column, kind in table.columns.items())
        statements += [
            f"create table if not exists {database}.{name} ({columns})"
            " engine = ReplacingMergeTree(ingested_at)"
            f" partition by intDiv(ledger_seq, {ledgers_per_partition}) order by ({', '.join(table.key)})"
            " settings max_bytes_to_merge_at_max_space_in_pool = 0,"
            " enable_block_number_column = 1, enable_block_offset_column = 1"  # which `update` needs
        ]
        partitions = {}
        for row in table.rows:
            partitions.setdefault(row["ledger_seq"] // ledgers_per_partition, []).append(row)
        old, new = held.get(name, {}), {number: _digest(rows) for number, rows in partitions.items()}
        held[name] = new
        statements += [
            f"alter table {database}.{name} drop partition {number}"
            for number in old
            if old[number] != new.get(number)
        ]
        changed = [row for number in new if new[number] != old.get(number) for row in partitions[number]]
        statements += _inserts(server, database, name, table.columns, changed)
    server.execute(*statements)


def put_served_in_clickhouse(server, database, tables):
    statements = [f"drop database if exists {database}", f"create database {database}"]
    for name, table in tables.items():
        if name != "soroban_events":
            columns = ", ".join(
                f"`{column}` {CLICKHOUSE_TYPES[kind]}" for column, kind in table.columns.items()
            )
            statements += [f"create table {database}.{name} ({columns}) engine = MergeTree order by tuple()"]
            statements += _inserts(server, database, name, table.columns, table.rows)
    server.execute(*statements)


def _inserts(server, database, name, columns, rows):
    if not rows:
        return []
    path = server.folder / f"{database}.{name}.parquet"
    pq.write_table(to_arrow(columns, rows), path)
    return [f"insert into {database}.{name} select * from file('{path}')"]


def _digest(rows):
    return sha256(repr(rows).encode()).digest()
