"""Registers the UDFs on a DuckDB connection."""

from collections.abc import Callable, Iterable
from functools import partial
from inspect import Parameter, Signature
from typing import Any, cast

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import DuckDBPyType

from stellar_completeness.udfs import BOOLEAN, BYTES, INTEGER, LAYOUT_UDFS, TEXT, UDFS, Udf

SCALAR_TYPES = {TEXT: "varchar", BYTES: "blob", INTEGER: "bigint", BOOLEAN: "boolean"}


def register_udfs(connection: duckdb.DuckDBPyConnection, udfs: Iterable[Udf] = UDFS) -> None:
    for udf in udfs:
        connection.create_function(
            udf.sql_name,
            _as_function(udf),
            [_duckdb_type(kind) for kind in udf.arguments.values()],
            _duckdb_type(udf.returns),
            type=PythonUDFType.ARROW,
            # By default a null argument gives a null result, which would drop the row unseen.
            null_handling=FunctionNullHandling.SPECIAL,
            # Without this, a filter on the result runs the function twice.
            side_effects=True,
        )


def register_layout_udfs(connection: duckdb.DuckDBPyConnection) -> None:
    register_udfs(connection, LAYOUT_UDFS)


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
