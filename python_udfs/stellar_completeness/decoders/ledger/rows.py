"""The result of a decoder: for each input, a list of rows or one problem."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa

from stellar_completeness.xdr.buffers import Offsets, list_array, number_array

# A column is only made if it is asked for.
Makers = dict[str, Callable[[], pa.Array]]
# A sentence for each input that cannot be read.
Problems = dict[int, str]

_PLACE = ("op_index", "event_index", "item_index")
_NOT_TEXT = {"int64": pa.int64(), "time": pa.int64(), "boolean": pa.bool_()}


def row_type(declared: Mapping[str, str]) -> pa.DataType:
    columns = {name: _NOT_TEXT.get(kind, pa.string()) for name, kind in declared.items()}
    return pa.struct(dict.fromkeys(_PLACE, pa.int64()) | {"problem": pa.string()} | columns)


def wanted(columns: pa.Array) -> set[str]:
    names = columns[0].as_py() if len(columns) else None
    return {*_PLACE, *(names or "").split(",")}


def assemble(
    kind: pa.DataType, columns: pa.Array, makers: Makers, offsets: Offsets, problems: Problems
) -> pa.Array:
    """Input i has the rows from `offsets[i]` to `offsets[i + 1]`, unless it has a problem."""
    made = {name: makers[name]() for name in wanted(columns) & makers.keys()}
    if problems:
        is_bad = np.isin(np.arange(len(offsets) - 1), list(problems))
        counts = np.where(is_bad, 1, np.diff(offsets))
        before, offsets = offsets, np.append(0, counts.cumsum()).astype(np.int32)
        rows = np.arange(offsets[-1]) + np.repeat((before - offsets)[:-1], counts)
        kept = number_array(rows, np.repeat(~is_bad, counts))
        made = {name: column.take(kept) for name, column in made.items()}
        owners = np.repeat(np.arange(len(counts)), counts).tolist()
        made["problem"] = pa.array(map(problems.get, owners), pa.string())
    nulls = {of: pa.nulls(offsets[-1], of) for of in (pa.int64(), pa.bool_(), pa.string())}
    arrays = [made[field.name] if field.name in made else nulls[field.type] for field in kind]
    return list_array(offsets, pa.StructArray.from_arrays(arrays, type=kind))
