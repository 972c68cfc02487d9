"""What release 0.1.0 left behind. format_1/README.md describes it."""

import tarfile
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from operating.indexer import FIRST

# By source, kind and ledger, those of its second and last run.
OLD_FINDINGS = [
    ("rozo", "changed_row", FIRST + 2),
    ("sdex", "missing_row", FIRST + 12),
    ("sdex", "changed_row", FIRST + 15),
]
HISTORY = ("snapshot_history", "finding_history", "run_records")
CLICKHOUSE_TYPES = {
    "BIGINT": "Int64",
    "VARCHAR": "String",
    "BOOLEAN": "Bool",
    "DOUBLE": "Float64",
    "TIMESTAMP WITH TIME ZONE": "DateTime64(6, 'UTC')",
}


def unpack(folder):
    with tarfile.open(Path(__file__).parent / "format_1" / "indexer.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def put_history_in_postgres(folder, server, schema):
    with server.connect("lake") as connection:
        connection.execute(f"set role verifier; create schema {schema}")
        for name, types, rows in _history(folder):
            columns = ", ".join(f"{column} {kind}" for column, kind in types)
            columns = columns.replace("VARCHAR", "text").replace("DOUBLE", "double precision")
            connection.execute(f"create table {schema}.{name} ({columns})")
            with connection.cursor().copy(f"copy {schema}.{name} from stdin") as copy:
                for row in rows.to_pylist():
                    copy.write_row(list(row.values()))
        # Postgres fixes a view's columns when it is made, and drops no table under it.
        connection.execute(f"create view {schema}.completeness_snapshots as table {schema}.snapshot_history")
        connection.execute(f"create view {schema}.completeness_findings as table {schema}.finding_history")


def put_history_in_clickhouse(folder, server, schema):
    statements = [f"create database {schema}"]
    for name, types, rows in _history(folder):
        columns = ", ".join(f"{column} Nullable({CLICKHOUSE_TYPES[kind]})" for column, kind in types)
        pq.write_table(rows, path := server.folder / f"{schema}.{name}.parquet")
        statements += [
            f"create table {schema}.{name} ({columns}) engine = MergeTree order by tuple()",
            f"insert into {schema}.{name} select * from file('{path}')",
        ]
    server.execute(*statements)


def _history(folder):
    with duckdb.connect(folder / "work" / "verdicts.duckdb", read_only=True) as connection:
        for name in HISTORY:
            table = connection.table(f"completeness.{name}")
            yield name, list(zip(table.columns, map(str, table.types), strict=True)), table.to_arrow_table()
