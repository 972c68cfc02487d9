"""Finds the envelope of each result. A transaction set is not in apply order, so only the hash joins them."""

import numpy as np
from numpy.typing import NDArray

from stellar_completeness.lake.marks import ENVELOPE, RESULT_PAIR, SIGNED_PART
from stellar_completeness.lake.sha256 import MAX_PADDING, hash_messages, pad_message
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_allocating
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.walker import END, MARK, START, Marks
from stellar_completeness.xdr.words import copy_bytes, put_u32, same_bytes, u32

Numbers = NDArray[np.int64]

_V0, _V1 = (enum_values("EnvelopeType")[name] for name in ("ENVELOPE_TYPE_TX_V0", "ENVELOPE_TYPE_TX"))

UNEQUAL_COUNTS, UNPAIRED_RESULT = -1, -2


@jit_allocating
def pair_envelopes(data: Bytes, marks: Marks, count: int, network_id: Bytes, paired: Numbers) -> int:
    """Set `paired[i]` to the row in `marks` of the i-th result's envelope. Returns 0 or an error."""
    envelopes, results, size = 0, 0, 0
    for row in range(count):
        results += marks[row, MARK] == RESULT_PAIR
        if marks[row, MARK] == ENVELOPE:
            envelopes += 1
            size += 32 + 4 + marks[row, END] - marks[row, START] + MAX_PADDING
    if envelopes != results:
        return UNEQUAL_COUNTS

    rows, offsets = np.empty(envelopes, np.int64), np.empty(envelopes + 1, np.int64)
    messages, digests = np.empty(size, np.uint8), np.empty(32 * envelopes, np.uint8)
    index, offsets[0] = 0, 0
    for row in range(count - 1):
        if marks[row, MARK] == ENVELOPE and marks[row + 1, MARK] == SIGNED_PART:
            start, used = marks[row, START], copy_bytes(network_id, 0, 32, messages, offsets[index])
            if u32(data, start) == _V0:
                # Hashed as V1, where its own tag, 0, reads as the type of its source account's key.
                put_u32(messages, used, _V1)
                used += 4
            used = copy_bytes(data, start, marks[row + 1, END] - start, messages, used)
            rows[index], offsets[index + 1] = row, pad_message(messages, offsets[index], used)
            index += 1
    if index != envelopes:
        return UNPAIRED_RESULT
    hash_messages(messages, offsets, envelopes, digests)

    # A chained hash table. Each envelope leaves its chain once a result has taken it.
    heads, links = np.empty(2 * envelopes, np.int64), offsets
    for bucket in range(len(heads)):
        heads[bucket] = -1
    for index in range(envelopes - 1, -1, -1):
        bucket = u32(digests, 32 * index) * len(heads) >> 32
        links[index], heads[bucket] = heads[bucket], index
    result = 0
    for row in range(count):
        if marks[row, MARK] == RESULT_PAIR:
            bucket = u32(data, marks[row, START]) * len(heads) >> 32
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
