"""Finds the envelope of each result. A transaction set is not in apply order, so only the hash joins them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stellar_completeness.lake.marks import ENVELOPE, RESULT_PAIR, SIGNED_PART
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.envelopes import MAX_OVERHEAD, hash_envelopes
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.walker import END, MARK, START, Marks
from stellar_completeness.xdr.words import same_bytes, u32

Numbers = NDArray[np.int64]

UNEQUAL_COUNTS, UNPAIRED_RESULT = -1, -2


class Pairing(NamedTuple):
    """`paired[i]` is the row in the marks of the i-th result's envelope. The rest is room to work in."""

    paired: Numbers
    rows: Numbers
    parts: Numbers
    heads: Numbers
    links: Numbers
    messages: Bytes
    digests: Bytes


def pairing_for(mark_count: int, ledger_size: int) -> Pairing:
    """Room for a ledger up to this large. Memory costs nothing until it is touched."""
    most = mark_count // 2 + 1
    numbers = (np.empty(shape, np.int64) for shape in (most, most, (most, 2), 2 * most, most))
    paired, rows, parts, heads, links = numbers
    messages = np.empty(ledger_size + MAX_OVERHEAD * most, np.uint8)
    return Pairing(paired, rows, parts, heads, links, messages, np.empty(32 * most, np.uint8))


@jit
def pair_envelopes(data: Bytes, marks: Marks, count: int, network: Bytes, pairing: Pairing) -> int:
    """Fill `pairing.paired`. Returns 0 or an error."""
    paired, rows, parts, heads, links, messages, digests = pairing
    envelopes, results = 0, 0
    for row in range(count):
        results += marks[row, MARK] == RESULT_PAIR
        if marks[row, MARK] == ENVELOPE:
            if row + 1 == count or marks[row + 1, MARK] != SIGNED_PART:
                return UNPAIRED_RESULT
            rows[envelopes] = row
            parts[envelopes, 0], parts[envelopes, 1] = marks[row + 1, START], marks[row + 1, END]
            envelopes += 1
    if envelopes != results:
        return UNEQUAL_COUNTS
    hash_envelopes(network, data, parts, envelopes, messages, links, digests)

    # A chained hash table. Each envelope leaves its chain once a result has taken it.
    buckets = 2 * envelopes
    for bucket in range(buckets):
        heads[bucket] = -1
    for index in range(envelopes - 1, -1, -1):
        bucket = u32(digests, 32 * index) * buckets >> 32
        links[index], heads[bucket] = heads[bucket], index
    result = 0
    for row in range(count):
        if marks[row, MARK] == RESULT_PAIR:
            bucket = u32(data, marks[row, START]) * buckets >> 32
            previous, index = -1, heads[bucket]
            while index >= 0 and not same_bytes(digests, 32 * index, data, marks[row, START], 32):
                previous, index = index, links[index]
            if index < 0:
                return UNPAIRED_RESULT
            if previous < 0:
                heads[bucket] = links[index]
            else:
                links[previous] = links[index]
            paired[result] = rows[index]
            result += 1
    return 0
