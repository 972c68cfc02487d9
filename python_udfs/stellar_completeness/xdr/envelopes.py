"""Hashes transactions as the network does, from inside numba functions."""

from hashlib import sha256

import numpy as np
from numba import types
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes, bytes_view
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.sha256 import MAX_PADDING, hash_messages, pad_message
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, copy_bytes, put_u32, u32

# The signed part of each kind of envelope. It is hashed together with the envelope type before it.
SIGNED_PARTS = "TransactionV0 Transaction FeeBumpTransaction"
# What a message can add to its envelope: the network id, another type, and padding.
MAX_OVERHEAD = 32 + 4 + MAX_PADDING

_V0, _V1 = (enum_values("EnvelopeType")[name] for name in ("ENVELOPE_TYPE_TX_V0", "ENVELOPE_TYPE_TX"))


def network_id(passphrase: str) -> Bytes:
    return bytes_view(sha256(passphrase.encode()).digest())


@jit_as(types.void(BYTES, BYTES, INT[:, ::1], INT, OUTPUT, INT[::1], OUTPUT))
def hash_envelopes(
    network: Bytes,
    data: Bytes,
    parts: NDArray[np.int64],
    count: int,
    messages: Bytes,
    offsets: NDArray[np.int64],
    digests: Bytes,
) -> None:
    """Write 32 bytes to `digests` for each signed part, whose start and end are a row of `parts`.

    `messages` and `offsets` are room to work in: the parts with MAX_OVERHEAD each, and `count` + 1 numbers.
    """
    offsets[0] = 0
    for index in range(count):
        start, used = parts[index, 0] - 4, copy_bytes(network, 0, 32, messages, offsets[index])
        if u32(data, start) == _V0:
            # Hashed as V1, where its own tag, 0, reads as the type of its source account's key.
            put_u32(messages, used, _V1)
            used += 4
        used = copy_bytes(data, start, parts[index, 1] - start, messages, used)
        offsets[index + 1] = pad_message(messages, offsets[index], used)
    hash_messages(messages, offsets, count, digests)
