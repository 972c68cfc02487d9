"""Finds the envelope of each result. A transaction set is not in apply order, so only the hash joins them."""

import numpy as np
from numba import types

from stellar_completeness.lake.cells import Cells
from stellar_completeness.lake.marks import ENVELOPE, RESULT_PAIR, SIGNED_PART
from stellar_completeness.xdr.buffers import Bytes, room
from stellar_completeness.xdr.envelopes import hash_envelope
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.walker import END, MARK, MARKS, START, Marks
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, same_bytes, u32

# The rows of a pairing. `pairing[PAIRED, i]` is the row in the marks of the i-th result's envelope, or -1.
# The others are room to work in.
PAIRED, _ROWS, _HEADS, _LINKS = range(4)


def pairing_room(mark_count: int) -> tuple[Cells, Bytes]:
    """Memory costs nothing until it is touched."""
    return np.empty((4, mark_count + 1), np.int64), room(16 * mark_count)


@jit_as(types.UniTuple(INT, 3)(BYTES, MARKS, INT, BYTES, INT[:, ::1], OUTPUT))
def pair_envelopes(
    data: Bytes, marks: Marks, count: int, network: Bytes, pairing: Cells, digests: Bytes
) -> tuple[int, int, int]:
    """Returns the numbers of envelopes, results and pairs."""
    envelopes = results = pairs = 0
    for row in range(count - 1):
        if marks[row, MARK] == ENVELOPE and marks[row + 1, MARK] == SIGNED_PART:
            hash_envelope(network, data, marks[row + 1, START], marks[row + 1, END], digests, 32 * envelopes)
            pairing[_ROWS, envelopes] = row
            envelopes += 1

    # A chained hash table. Each envelope leaves its chain once a result has taken it.
    buckets = 2 * envelopes + 1
    for bucket in range(buckets):
        pairing[_HEADS, bucket] = -1
    for index in range(envelopes - 1, -1, -1):
        bucket = u32(digests, 32 * index) * buckets >> 32
        pairing[_LINKS, index], pairing[_HEADS, bucket] = pairing[_HEADS, bucket], index
    for row in range(count):
        if marks[row, MARK] == RESULT_PAIR:
            bucket = u32(data, marks[row, START]) * buckets >> 32
            previous, index = -1, pairing[_HEADS, bucket]
            while index >= 0 and not same_bytes(digests, 32 * index, data, marks[row, START], 32):
                previous, index = index, pairing[_LINKS, index]
            pairing[PAIRED, results] = -1
            if index >= 0:
                if previous < 0:
                    pairing[_HEADS, bucket] = pairing[_LINKS, index]
                else:
                    pairing[_LINKS, previous] = pairing[_LINKS, index]
                pairing[PAIRED, results] = pairing[_ROWS, index]
                pairs += 1
            results += 1
    return envelopes, results, pairs
