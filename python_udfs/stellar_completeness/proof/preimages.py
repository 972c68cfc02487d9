"""The two hashes that cover many rows: a ledger's results, and a Soroban call's events."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

import numpy as np
import pyarrow as pa

from stellar_completeness.proof.arrays import Integers, hash_array, locate_required, one_row_each
from stellar_completeness.xdr.buffers import Flags, binary_parts, list_parts, validity


def hash_result_set(tx_indexes: pa.Array, pairs_xdr: pa.Array) -> pa.Array:
    """The hash of a TransactionResultSet."""
    pairs = XdrArrays(tx_indexes, pairs_xdr)
    digests = pairs.digests([b""] * len(pairs_xdr), pairs.is_sound)
    return one_row_each(digest=hash_array(digests, pairs.is_sound))


def hash_call(return_value_xdr: pa.Array, event_indexes: pa.Array, events_xdr: pa.Array) -> pa.Array:
    """The hash of an InvokeHostFunctionSuccessPreImage."""
    events = XdrArrays(event_indexes, events_xdr)
    is_sound = events.is_sound_after(return_value_xdr)
    return one_row_each(digest=hash_array(events.digests(return_value_xdr.to_pylist(), is_sound), is_sound))


class XdrArrays:
    """For each row, a list of items in any order and a list of their places. A null list is empty.

    A row is sound if no item is null and the places are 0, 1, 2 and so on, each once.
    """

    def __init__(self, indexes: pa.Array, items: pa.Array) -> None:
        counts = _lengths(items)
        self.bounds: Integers = np.concatenate([[0], np.cumsum(counts)])
        if (counts != _lengths(indexes)).any():
            raise ValueError("Every item needs an index.")
        rows = np.repeat(np.arange(len(counts)), counts)
        places = indexes.flatten().fill_null(-1).to_numpy()
        expected = np.arange(len(rows)) - self.bounds[rows]
        self.items = items.flatten()
        if (places != expected).any():
            order = np.lexsort((places, rows))
            places, self.items = places[order], self.items.take(order)
        self.is_sound: Flags = np.ones(len(counts), np.bool_)
        self.is_sound[rows[(places != expected) | ~validity(self.items)]] = False

    def is_sound_after(self, return_value_xdr: pa.Array) -> Flags:
        """Unless it is exactly one ScVal, a return value could swallow the events that follow it."""
        is_one_value: Flags = locate_required(return_value_xdr, "SCVal").errors == 0
        return self.is_sound & is_one_value

    def digests(self, prefixes: Sequence[bytes], wanted: Flags) -> Iterator[bytes]:
        """For each wanted row, the hash of its prefix, its item count and its items."""
        offsets, data = binary_parts(self.items)
        view, edges, counts = data.data, offsets[self.bounds].tolist(), np.diff(self.bounds).tolist()
        for row in np.flatnonzero(wanted).tolist():
            state = sha256(prefixes[row] + counts[row].to_bytes(4))
            state.update(view[edges[row] : edges[row + 1]])
            yield state.digest()


def _lengths(lists: pa.Array) -> Integers:
    return np.diff(list_parts(lists)[0]) * validity(lists)
