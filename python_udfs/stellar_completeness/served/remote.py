"""The UDF through which the models read served tables that are not in their own database.

Nothing of ours is installed there. Each statement is read-only and a transaction of its own, so nothing is
held on a live database between statements.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

import numpy as np
import pyarrow as pa

from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.errors import UserError
from stellar_completeness.served.files import open_files
from stellar_completeness.settings.host_limits import ALLOWED_POSTGRES_VARIABLE, is_listed, require_readable
from stellar_completeness.settings.urls import is_database, parse_url
from stellar_completeness.xdr.buffers import list_array

NO_PARAMETERS = ("",) * 6
MOST_CONNECTIONS = 2
_CONNECTIONS = BoundedSemaphore(MOST_CONNECTIONS)
_CELLS = pa.list_(pa.string())

# Runs a statement with its parameters, and gives its rows as text.
Fetch = Callable[[str, Sequence[str]], Any]


def query_served(
    place: pa.Array, file_tables: pa.Array, statement: pa.Array, *parameters: pa.Array
) -> pa.Array:
    """Every row has the same place. `file_tables` says, as JSON, how the columns of files are read."""
    columns = (column.to_pylist() for column in (statement, *parameters))
    requests = [(sql, [value or "" for value in values]) for sql, *values in zip(*columns, strict=True)]
    where, results = place[0].as_py() if requests else "", [pa.array([], _CELLS)] * len(requests)
    kinds = {table: it for tables in file_tables.to_pylist() for table, it in json.loads(tables).items()}
    waiting = iter(list(enumerate(requests)))

    def work() -> None:
        with connected(where) if is_database(where) else _opened(Path(where), kinds) as fetch:
            for number, request in waiting:
                rows = fetch(*request)
                results[number] = rows if isinstance(rows, pa.Array) else pa.array(rows, _CELLS)

    count = min(len(requests), MOST_CONNECTIONS if is_database(where) else 1)
    with ThreadPoolExecutor(MOST_CONNECTIONS) as pool:
        for worker in [pool.submit(work) for _ in range(count)]:
            worker.result()
    ends = np.cumsum([0, *map(len, results)], dtype=np.int32)
    cells = pa.concat_arrays([pa.array([], _CELLS), *results])
    return list_array(ends, pa.StructArray.from_arrays([cells], ["cells"]))


def fetch_once(place: str, statement: str) -> list[list[str | None]]:
    with connected(place) as fetch:
        rows: list[list[str | None]] = pa.array(fetch(statement, NO_PARAMETERS), _CELLS).to_pylist()
        return rows


@contextmanager
def connected(place: str) -> Iterator[Fetch]:
    url = parse_url(place)
    # On a server any user may call this function, so it connects only where its installer said.
    if not is_listed(ALLOWED_POSTGRES_VARIABLE, url.connection_key):
        raise UserError(
            f"This server's UDFs may not connect to {url.address}. Install them again with "
            "`stellar-completeness install-udfs --allow-served URL`, with the same options."
        )
    if url.engine == "postgres":
        from stellar_completeness.engines.postgres_connection import connect
        from stellar_completeness.served.postgres import fetch_text

        with _CONNECTIONS, connect(url) as connection:
            yield partial(fetch_text, connection)
    else:
        from stellar_completeness.engines import clickhouse_store

        with _CONNECTIONS, clickhouse_store.connect(url) as client:
            yield partial(clickhouse_store.fetch_text, client)


@contextmanager
def _opened(path: Path, tables: dict[str, dict[str, str | None]]) -> Iterator[Fetch]:
    require_readable(str(path))
    files = open_files(path, as_one_table=path.name.lower() in tables)
    files.register(register_layout_udfs)
    for table, kinds in tables.items():
        files.relation(table, kinds)

    def fetch(statement: str, parameters: Sequence[str]) -> pa.Array:
        # DuckDB refuses a parameter that goes unused.
        every_parameter = f"concat({', '.join(f'${number + 1}' for number in range(len(parameters)))})"
        as_text = (
            f"select cast(columns(*) as text) from (\n{statement}\n) where {every_parameter} is not null"
        )
        rows = files.query(f"select list_value(*columns(*)) from ({as_text})", parameters)
        return rows.column(0).combine_chunks().cast(_CELLS)

    yield fetch
