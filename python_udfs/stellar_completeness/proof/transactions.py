"""What a transaction's envelope hashes to, and what its result says."""

import numpy as np
import pyarrow as pa

from stellar_completeness.proof.arrays import (
    HASH_SIZE,
    hash_array,
    hashes_at,
    integers_at,
    locate_required,
    one_row_each,
)
from stellar_completeness.xdr.buffers import Bytes, binary_parts, number_array, room, validity
from stellar_completeness.xdr.columns import Located, locate, sentences
from stellar_completeness.xdr.envelopes import MAX_OVERHEAD, SIGNED_PARTS, hash_envelopes, network_id
from stellar_completeness.xdr.walker import END, START

CODE_OFFSET = 8
SUCCESS, FEE_BUMP_INNER_SUCCESS = 0, 1


def hash_transaction(passphrase: pa.Array, envelope_xdr: pa.Array, result_xdr: pa.Array) -> pa.Array:
    """A null envelope has no hash and is no problem. `call_hash` is that of a successful Soroban call."""
    envelopes = locate(envelope_xdr, "TransactionEnvelope", (SIGNED_PARTS,))
    has_envelope = validity(envelope_xdr) & (envelopes.errors == 0)
    results = locate_required(result_xdr, "TransactionResult", ("InvokeHostFunctionResult.success",))
    has_result = results.errors == 0

    offsets, data = binary_parts(result_xdr)
    codes = integers_at(data, offsets[:-1][has_result] + CODE_OFFSET, ">i4", has_result)
    is_successful = has_result & ((codes == SUCCESS) | (codes == FEE_BUMP_INNER_SUCCESS))
    is_call = is_successful & (np.diff(results.offsets) > 0)
    return one_row_each(
        envelope_hash=hash_array([_hashes(passphrase, envelope_xdr, envelopes).tobytes()], has_envelope),
        has_succeeded=number_array(is_successful, has_result),
        call_hash=hashes_at(data, results.marks[results.offsets[:-1][is_call], START], is_call),
        problem=sentences(np.minimum(envelopes.errors, results.errors)),
    )


def _hashes(passphrase: pa.Array, envelope_xdr: pa.Array, envelopes: Located) -> Bytes:
    """The hash of each valid envelope. A run is on one network, so every row has the same passphrase."""
    outermost = envelopes.marks[envelopes.offsets[:-1][np.diff(envelopes.offsets) > 0]]
    parts, count = outermost[:, START : END + 1].astype(np.int64), len(outermost)
    digests = np.empty(HASH_SIZE * count, np.uint8)
    if count:
        offsets, data = binary_parts(envelope_xdr)
        messages = room(int(offsets[-1] - offsets[0]) + MAX_OVERHEAD * count)
        network = network_id(passphrase[0].as_py())
        hash_envelopes(network, data, parts, count, messages, np.empty(count + 1, np.int64), digests)
    return digests
