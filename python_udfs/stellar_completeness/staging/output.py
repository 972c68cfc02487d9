"""Collects rows of the staged relations as cells, and gives them as Arrow."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numba import types
from numpy.typing import NDArray

from stellar_completeness.lake.cells import CELLS, NULL, SIZE, Cells, Heap
from stellar_completeness.staging.relations import RELATIONS
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.text import ACCOUNT, MAX_TEXT, STRKEY_SIZE, write_hex, write_strkey
from stellar_completeness.xdr.words import INT, OUTPUT

Column = NDArray[Any] | int | str


class Output:
    def __init__(self, heap: Heap) -> None:
        self.heap = heap
        self._parts: dict[str, list[dict[str, NDArray[Any]]]] = {name: [] for name in RELATIONS}

    def add(self, relation: str, rows: Mapping[str, Column], **columns: Column) -> None:
        """The relation's columns come from `columns`, else from `rows`, and else are null."""
        given = {**rows, **columns}
        if count := np.size(given["ledger_sequence"]):
            cells = {name: given.get(name, NULL) for name in RELATIONS[relation].names}
            self._parts[relation].append({name: self._cells(value, count) for name, value in cells.items()})

    def batches(self) -> dict[str, pa.RecordBatch]:
        """Of the relations that have rows."""
        return {
            relation: self.heap.batch(
                {name: _joined([part[name] for part in parts]) for name in parts[0]},
                RELATIONS[relation],
            )
            for relation, parts in self._parts.items()
            if parts
        }

    def text(self, text: str) -> int:
        return self.heap.add(text.encode())

    def sentences(self, codes: Cells, sentence: Callable[[int], str]) -> Cells:
        """NULL for the code 0."""
        cells = np.full(len(codes), NULL)
        for code in set(codes[codes != 0].tolist()):
            cells[codes == code] = self.text(sentence(code))
        return cells

    def numbers(self, values: Cells) -> Cells:
        """As eight bytes each, the highest first."""
        start = self.heap.add(values.astype(">i8").tobytes()) >> 32
        return np.where(values == NULL, NULL, (start + 8 * np.arange(len(values))) << 32 | 8)

    def hex(self, spans: Cells) -> Cells:
        used, texts = self.heap.reserve(2 * int((spans & SIZE).sum())), spans.copy()
        _write_hex(self.heap.data, used, texts)
        return texts

    def accounts(self, keys: Cells) -> Cells:
        """The strkeys of the keys at these positions."""
        texts = self.heap.slots(len(keys), STRKEY_SIZE)
        self.heap.reserve(MAX_TEXT)
        _write_accounts(self.heap.data, keys, texts)
        return texts

    def _cells(self, value: Column, count: int) -> NDArray[Any]:
        if isinstance(value, np.ndarray):
            return value
        return np.full(count, self.text(value) if isinstance(value, str) else value)


def _joined(parts: list[NDArray[Any]]) -> Cells:
    return np.concatenate(parts, dtype=np.int64) if len(parts) > 1 else parts[0].astype(np.int64, copy=False)


@jit_as(types.void(OUTPUT, INT, CELLS))
def _write_hex(heap: Bytes, used: int, spans: Cells) -> None:
    previous = text = NULL
    for row in range(len(spans)):
        if spans[row] != NULL:
            if spans[row] != previous:
                previous, start = spans[row], used
                used = write_hex(heap, previous >> 32, previous & SIZE, heap, used)
                text = start << 32 | used - start
            spans[row] = text


@jit_as(types.void(OUTPUT, CELLS, CELLS))
def _write_accounts(heap: Bytes, keys: Cells, texts: Cells) -> None:
    for row in range(len(keys)):
        write_strkey(ACCOUNT, heap, keys[row], heap, texts[row] >> 32)
