"""Runs inside Postgres: turns PL/Python's values into Arrow and back."""

from typing import Any

import pyarrow as pa

from stellar_completeness.engines.hosting import installed_udf
from stellar_completeness.udfs import Udf

__all__ = ["call_batch", "call_once", "installed_udf"]


def call_once(udf: Udf, *values: Any) -> Any:
    columns = [pa.array([value], kind) for value, kind in zip(values, udf.arguments.values(), strict=True)]
    return udf(*columns)[0].as_py()


def call_batch(udf: Udf, inputs: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    numbers, *columns = pa.array(inputs, pa.struct({"input_number": pa.int64(), **udf.arguments})).flatten()
    rows = udf(*columns)
    outputs = [numbers.take(rows.value_parent_indices()), *rows.flatten().flatten()]
    return list(zip(*(column.to_pylist() for column in outputs), strict=True))
