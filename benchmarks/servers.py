"""The test suite's throwaway servers, filled from a workload's Parquet files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import Skipped, test_module
from benchmarks.workload.lake_schema import SORT_KEYS
from stellar_completeness.engines.hosting import Hosting

CLICKHOUSE_TYPES = {
    "uint8": "UInt8",
    "uint16": "UInt16",
    "uint32": "UInt32",
    "int16": "Int16",
    "int32": "Int32",
    "int64": "Int64",
    "bool": "Bool",
    "string": "String",
    "binary": "String",
    "decimal128": "Int128",
    "timestamp": "DateTime('UTC')",
    "list": "Array(String)",
}
LOW_CARDINALITY = {"memo_type", "op_type", "event_type", "change_type", "entry_type"}
POSTGRES_TYPES = {
    **dict.fromkeys(("uint8", "uint16", "int16", "int32"), "integer"),
    **dict.fromkeys(("uint32", "int64"), "bigint"),
    "bool": "boolean",
    "string": "text",
    "binary": "bytea",
    "decimal128": "numeric(39, 0)",
    "timestamp": "timestamptz",
    "list": "text[]",
}
POSTGRES_TEXT = {"binary": r"'\x' || hex({0})", "list": "'{{' || array_to_string({0}, ',') || '}}'"}


def _test_servers(name: str, driver: str) -> Any:
    if find_spec(driver) is None:
        raise Skipped(f"`{driver}` is not installed")
    return test_module(f"servers.{name}")


@contextmanager
def clickhouse(folder: Path) -> Iterator[Any]:
    module = _test_servers("clickhouse", "chdb")
    os.environ["CLICKHOUSE_PASSWORD"] = module.PASSWORD
    folder.mkdir()
    with module.running_clickhouse(folder) as server:
        server.install_udfs(Hosting())
        yield server
    shutil.rmtree(folder)


@contextmanager
def postgres() -> Iterator[Any]:
    module = _test_servers("postgres", "psycopg")
    if (programs := module.find_programs()) is None:
        raise Skipped(module.HOW_TO_GET)
    os.environ["PGPASSWORD"] = module.PASSWORD
    with module.running_postgres(programs) as server:
        yield server


def _family(kind: pa.DataType) -> str:
    """The name of a type without its parameters."""
    return str(kind).replace("<", "(").replace("[", "(").partition("(")[0]


def fill_clickhouse(server: Any, database: str, folder: Path) -> None:
    """Lake tables get StellarIndex's engine and keys. All parts are merged before anything is timed."""
    server.execute(f"create database {database}")
    for file in sorted(folder.glob("*.parquet")):
        types = {field.name: CLICKHOUSE_TYPES[_family(field.type)] for field in pq.read_schema(file)}
        if file.stem in SORT_KEYS:
            types |= dict.fromkeys(types.keys() & LOW_CARDINALITY, "LowCardinality(String)")
            engine = "ReplacingMergeTree(ingested_at) partition by intDiv(ledger_seq, 1000000)"
            engine += f" order by ({', '.join(SORT_KEYS[file.stem])})"
        else:
            nullable = {"live_until_ledger", "authorized"} & types.keys()
            types |= {name: f"Nullable({types[name]})" for name in nullable}
            engine = f"MergeTree order by {'ledger' if 'ledger' in types else '()'}"
        table = f"{database}.{file.stem}"
        columns = ", ".join(f"{name} {kind}" for name, kind in types.items())
        server.execute(f"create table {table} ({columns}) engine = {engine}")
        if pq.read_metadata(file).num_rows:
            server.execute(
                f"insert into {table} select * from file('{file}')", f"optimize table {table} final"
            )


def fill_postgres(server: Any, schema: str, files: list[Path], scratch: Path) -> None:
    csv = scratch / "table.csv"
    with server.connect() as connection:
        connection.execute(f"create schema {schema}")
        for file in files:
            families = {field.name: _family(field.type) for field in pq.read_schema(file)}
            cells = [
                POSTGRES_TEXT.get(family, "{0}").format(f'"{name}"') for name, family in families.items()
            ]
            duckdb.read_parquet(str(file)).select(", ".join(cells)).write_csv(str(csv), header=False)
            table = f"{schema}.{file.stem}"
            columns = ", ".join(f'"{name}" {POSTGRES_TYPES[family]}' for name, family in families.items())
            connection.execute(f"create table {table} ({columns})")
            with connection.cursor().copy(f"copy {table} from stdin csv") as copy, csv.open("rb") as rows:
                shutil.copyfileobj(rows, copy, 1 << 20)
            for ledger in families.keys() & {"ledger", "ledger_seq"}:
                connection.execute(f"create index on {table} ({ledger})")
        connection.execute("vacuum analyze")
    csv.unlink()
