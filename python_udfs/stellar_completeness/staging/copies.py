"""Puts a lake table's rows in order, each once, and tells where a row has two versions."""

import numpy as np
import pyarrow as pa

from stellar_completeness.lake.cells import NULL, SIZE, Cells, Heap, Table, members, select
from stellar_completeness.lake.tables import LATER_COLUMNS, SCHEMAS
from stellar_completeness.xdr.buffers import Flags, binary_array, numbers

_KEYS = {
    "ledgers": ["ledger_sequence"],
    "transactions": ["ledger_sequence", "tx_index"],
    "contract_events": ["ledger_sequence", "tx_index", "op_index", "event_index"],
    "fee_events": ["ledger_sequence", "tx_index", "stage", "event_index"],
    "contract_data_keys": SCHEMAS["contract_data_keys"].names,
}


def without_copies(heap: Heap, name: str, table: Table) -> tuple[Table, Cells]:
    """The rows in order of their key, and the ledgers in which a key has two versions.

    `ledgers` keeps every version. Other tables keep one, so that what is decoded is what was proved.
    """
    schema, keys = SCHEMAS[name], _KEYS[name]
    if _ascends([_ranks(heap, table[key], schema.field(key).type) for key in keys]):
        return table, np.empty(0, np.int64)
    others = [column for column in schema.names if column not in keys]
    ranks = {column: _ranks(heap, table[column], schema.field(column).type) for column in keys + others}
    # A copy that an earlier format wrote without a column comes after one that has it, and agrees with it.
    order = np.lexsort(
        [~ranks[column] if column in LATER_COLUMNS else ranks[column] for column in ranks][::-1]
    )
    is_same = {column: np.diff(cells[order]) == 0 for column, cells in ranks.items()}
    for column in is_same.keys() & LATER_COLUMNS:
        is_same[column] |= ranks[column][order[1:]] == NULL
    is_copy = np.logical_and.reduce(list(is_same.values()))
    is_version = np.logical_and.reduce([is_same[key] for key in keys])
    is_kept = np.append(True, ~(is_copy if name == "ledgers" else is_version))
    return select(table, order[is_kept]), table["ledger_sequence"][order[1:][is_version & ~is_copy]]


def _ascends(keys: list[Cells]) -> bool:
    is_above: Flags = keys[-1][1:] > keys[-1][:-1]
    for key in keys[-2::-1]:
        is_above = (key[1:] > key[:-1]) | (key[1:] == key[:-1]) & is_above
    return bool(is_above.all())


def _ranks(heap: Heap, cells: Cells, kind: pa.DataType) -> Cells:
    """Numbers that are equal where the values are."""
    if pa.types.is_primitive(kind) or len(cells) < 2:
        return cells
    if pa.types.is_list(kind):
        items = heap.items[members(cells)]
        ranks = _ranks(heap, items, kind.value_type)
        values = binary_array(
            np.append(0, 8 * (cells & SIZE).cumsum()).astype(np.int32), ranks.view(np.uint8)
        )
    else:
        values = heap.array(cells, pa.binary())
    return np.where(cells == NULL, NULL, numbers(values.dictionary_encode().indices).astype(np.int64))
