"""Build Arrow tables from columns that may be constants."""

from typing import Any

import numpy as np
import pyarrow as pa


def table(rows: int, columns: dict[str, Any], schema: pa.Schema) -> pa.Table:
    """A column that `columns` lacks is null."""

    def column(value: Any, kind: pa.DataType) -> pa.Array:
        if isinstance(value, np.ndarray | list):
            value = pa.array(value)
        return value.cast(kind) if isinstance(value, pa.Array) else pa.repeat(pa.scalar(value, kind), rows)

    return pa.table([column(columns.get(field.name), field.type) for field in schema], schema=schema)
