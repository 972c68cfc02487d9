"""Hashes transactions as the network does, from inside numba functions."""

from hashlib import sha256

import numpy as np
from numba import types

from stellar_completeness.xdr.buffers import Bytes, bytes_view
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.sha256 import HASH_SIZE, STATE_WORDS, add_to_hash, finish_hash, start_hash
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, scratch, u32

# The signed part of each kind of envelope. It is hashed together with the envelope type before it.
SIGNED_PARTS = "TransactionV0 Transaction FeeBumpTransaction"

_V0 = enum_values("EnvelopeType")["ENVELOPE_TYPE_TX_V0"]
_V1 = bytes_view(enum_values("EnvelopeType")["ENVELOPE_TYPE_TX"].to_bytes(4))


def network_id(passphrase: str) -> Bytes:
    return bytes_view(sha256(passphrase.encode()).digest())


@jit_as(types.void(BYTES, BYTES, INT, INT, OUTPUT, INT))
def hash_envelope(network: Bytes, data: Bytes, start: int, end: int, out: Bytes, at: int) -> None:
    """Write the transaction's hash to `out`, given the bounds of its envelope's signed part."""
    state = scratch(STATE_WORDS, np.int64)
    start_hash(state)
    add_to_hash(state, network, 0, HASH_SIZE)
    if u32(data, start - 4) == _V0:
        # Hashed as V1, where its own tag, 0, reads as the type of its source account's key.
        add_to_hash(state, _V1, 0, 4)
    add_to_hash(state, data, start - 4, end - start + 4)
    finish_hash(state, out, at)
