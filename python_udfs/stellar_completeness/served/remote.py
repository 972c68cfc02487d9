"""The UDF through which the models read served tables that are not in their own database.

Nothing of ours is installed there. Each statement stands alone, on a connection of its own and read-only,
so nothing is held on a live database between statements.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from threading import BoundedSemaphore

import numpy as np
import pyarrow as pa

from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.errors import UserError
from stellar_completeness.served.files import open_files
from stellar_completeness.settings.host_limits import ALLOWED_POSTGRES_VARIABLE, is_listed, require_readable
from stellar_completeness.settings.urls import is_database, parse_url
from stellar_completeness.xdr.buffers import list_array

PARAMETER_COUNT = 5
_CONNECTIONS = BoundedSemaphore(2)
_CELLS = pa.list_(pa.string())


def query_served(place: pa.Array, tables: pa.Array, statement: pa.Array, *parameters: pa.Array) -> pa.Array:
    """The rows of each statement, as text. `tables` says, as JSON, how the columns of files are read."""
    columns = (column.to_pylist() for column in (place, tables, statement, *parameters))
    results = [
        fetch(where, sql, [value or "" for value in values], json.loads(kinds))
        for where, kinds, sql, *values in zip(*columns, strict=True)
    ]
    cells = pa.concat_arrays([pa.array([], _CELLS), *results])
    ends = np.cumsum([0, *map(len, results)], dtype=np.int32)
    return list_array(ends, pa.StructArray.from_arrays([cells], ["cells"]))


def fetch(
    place: str,
    statement: str,
    parameters: Sequence[str] = ("",) * PARAMETER_COUNT,
    tables: dict[str, dict[str, str | None]] | None = None,
) -> pa.Array:
    if not is_database(place):
        return _from_files(Path(place), statement, parameters, tables or {})
    url = parse_url(place)
    # On a server any user may call this function, so it connects only where its installer said.
    if not is_listed(ALLOWED_POSTGRES_VARIABLE, url.connection_key):
        raise UserError(
            f"This server's UDFs may not connect to {url.address}. Install them again with "
            "`stellar-completeness install-udfs --allow-served URL`, with the same options."
        )
    with _CONNECTIONS:
        if url.engine == "postgres":
            from stellar_completeness.served.postgres import fetch_text

            return pa.array(fetch_text(url, statement, parameters), _CELLS)
        from stellar_completeness.engines.clickhouse_store import ClickHouseStore

        named = {f"p{number}": value for number, value in enumerate(parameters, 1)}
        named = {name: value for name, value in named.items() if f"{{{name}:String}}" in statement}
        return pa.array(ClickHouseStore(url).fetch_text(statement, named), _CELLS)


def _from_files(
    path: Path, statement: str, parameters: Sequence[str], tables: dict[str, dict[str, str | None]]
) -> pa.Array:
    require_readable(str(path))
    files = open_files(path, as_one_table=path.name.lower() in tables)
    files.register(register_layout_udfs)
    for table, kinds in tables.items():
        files.relation(table, kinds)
    # DuckDB refuses a parameter that goes unused.
    every_parameter = f"concat({', '.join(f'${number + 1}' for number in range(len(parameters)))})"
    as_text = f"select cast(columns(*) as text) from (\n{statement}\n) where {every_parameter} is not null"
    query = f"select list_value(*columns(*)) from ({as_text})"
    return files.query(query, parameters).column(0).combine_chunks().cast(_CELLS)
