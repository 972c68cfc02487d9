"""Builds the decoders' one result type, from buffers or from Python rows."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Offsets, list_array, number_array

_FIELDS = ["row_kind", "event_position", "item_index", "problem", "field_values"]


class TextRow(NamedTuple):
    kind: str | None
    position: int
    item_index: int
    problem: str | None
    cells: Sequence[str | None]


def problem_row(position: int, sentence: str) -> TextRow:
    return TextRow(None, position, 0, sentence, ())


def from_buffers(
    offsets: Offsets,
    kinds: pa.Array,
    positions: NDArray[np.int64],
    items: NDArray[np.int64],
    problems: dict[int, str | None],
    cells: pa.Array,
) -> pa.Array:
    """`problems` holds the sentence of each row that has one."""
    count = len(kinds)
    sentences = (
        pa.array(map(problems.get, range(count)), pa.string()) if problems else pa.nulls(count, pa.string())
    )
    return _rows(offsets, [kinds, number_array(positions), number_array(items), sentences, cells])


def from_rows(rows_by_input: Iterable[Sequence[TextRow]], **more: pa.Array) -> pa.Array:
    groups = list(rows_by_input)
    offsets = np.fromiter(accumulate(map(len, groups), initial=0), np.int32)
    columns = list(zip(*(row for group in groups for row in group), strict=True)) or [()] * len(_FIELDS)
    types = (pa.string(), pa.int64(), pa.int64(), pa.string(), pa.list_(pa.string()))
    return _rows(offsets, list(map(pa.array, columns, types)), **more)


def _rows(offsets: Offsets, columns: list[pa.Array], **more: pa.Array) -> pa.Array:
    return list_array(offsets, pa.StructArray.from_arrays([*columns, *more.values()], [*_FIELDS, *more]))
