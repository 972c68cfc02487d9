"""What a transaction's envelope hashes to, and what its result says."""

from collections.abc import Iterator
from hashlib import sha256

import numpy as np
import pyarrow as pa

from stellar_completeness.proof.arrays import (
    hash_array,
    hashes_at,
    integers_at,
    locate_required,
    one_row_each,
    sentences,
)
from stellar_completeness.xdr.buffers import binary_parts, number_array, validity
from stellar_completeness.xdr.columns import Located, locate
from stellar_completeness.xdr.walker import END, MARK, START

# The signed part of each kind of envelope. It is hashed together with the envelope type before it.
SIGNED_PARTS = ("TransactionV0Envelope.tx", "TransactionV1Envelope.tx", "FeeBumpTransactionEnvelope.tx")
# A V0 transaction is hashed as V1. Its own envelope type, 0, then reads as the type of its source key.
PREFIXES = ((2).to_bytes(4), b"", b"")
CODE_OFFSET = 8
SUCCESS, FEE_BUMP_INNER_SUCCESS = 0, 1


def hash_transaction(passphrase: pa.Array, envelope_xdr: pa.Array, result_xdr: pa.Array) -> pa.Array:
    """A null envelope has no hash and is no problem. `call_hash` is that of a successful Soroban call."""
    envelopes = locate(envelope_xdr, "TransactionEnvelope", SIGNED_PARTS)
    has_envelope = validity(envelope_xdr) & (envelopes.errors == 0)
    results = locate_required(result_xdr, "TransactionResult", ("InvokeHostFunctionResult.success",))
    has_result = results.errors == 0

    offsets, data = binary_parts(result_xdr)
    codes = integers_at(data, offsets[:-1][has_result] + CODE_OFFSET, ">i4", has_result)
    is_successful = has_result & ((codes == SUCCESS) | (codes == FEE_BUMP_INNER_SUCCESS))
    is_call = is_successful & (np.diff(results.offsets) > 0)
    return one_row_each(
        envelope_hash=hash_array(_digests(passphrase, envelope_xdr, envelopes), has_envelope),
        has_succeeded=number_array(is_successful, has_result),
        call_hash=hashes_at(data, results.marks[results.offsets[:-1][is_call], START], is_call),
        problem=sentences(np.minimum(envelopes.errors, results.errors)),
    )


def _digests(passphrase: pa.Array, envelope_xdr: pa.Array, envelopes: Located) -> Iterator[bytes]:
    """The hash of each valid envelope. A run is on one network, so every row has the same passphrase."""
    outermost = envelopes.marks[envelopes.offsets[:-1][np.diff(envelopes.offsets) > 0]]
    if len(outermost) == 0:
        return
    network_id = sha256(passphrase[0].as_py().encode()).digest()
    begin = [sha256(network_id + prefix).copy for prefix in PREFIXES]
    data = binary_parts(envelope_xdr)[1].data
    kinds, starts, ends = outermost[:, MARK], outermost[:, START] - 4, outermost[:, END]
    for kind, start, end in zip(kinds.tolist(), starts.tolist(), ends.tolist(), strict=True):
        state = begin[kind]()
        state.update(data[start:end])
        yield state.digest()
