"""The dbt-duckdb plug-in that registers the UDFs. A profile names this module under `plugins`."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from typing import Any, cast

import duckdb
import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import DuckDBPyType

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.engines.hosting import sql_name
from stellar_completeness.udfs import BOOLEAN, BYTES, INTEGER, TEXT, UDFS, Udf

SCALAR_TYPES = {TEXT: "varchar", BYTES: "blob", INTEGER: "bigint", BOOLEAN: "boolean"}


def register_udfs(connection: duckdb.DuckDBPyConnection) -> None:
    for udf in UDFS:
        connection.create_function(
            sql_name(udf),
            _as_function(udf),
            [_duckdb_type(kind) for kind in udf.arguments.values()],
            _duckdb_type(udf.returns),
            type=PythonUDFType.ARROW,
            # By default a null argument gives a null result, which would drop the row unseen.
            null_handling=FunctionNullHandling.SPECIAL,
            # Without this, a filter on the result runs the function twice.
            side_effects=True,
        )


def _as_function(udf: Udf) -> Callable[..., pa.Array]:
    """DuckDB counts a function's parameters from its signature."""
    function: Any = partial(udf)
    function.__signature__ = Signature([Parameter(name, Parameter.POSITIONAL_ONLY) for name in udf.arguments])
    return cast(Callable[..., pa.Array], function)


def _duckdb_type(kind: pa.DataType) -> DuckDBPyType:
    if pa.types.is_list(kind):
        return duckdb.list_type(_duckdb_type(kind.value_type))
    if pa.types.is_struct(kind):
        return duckdb.struct_type({field.name: _duckdb_type(field.type) for field in kind})
    return duckdb.sqltype(SCALAR_TYPES[kind])


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        config.update({**NO_DOWNLOADS, "preserve_insertion_order": False, **config})

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        conn.execute("set global timezone = 'UTC'; set global parquet_metadata_cache = true")
        register_udfs(conn)
