"""What a ledger header hashes to, and what it says."""

from hashlib import sha256

import pyarrow as pa

from stellar_completeness.proof.arrays import (
    hash_array,
    hashes_at,
    integers_at,
    locate_required,
    one_row_each,
)
from stellar_completeness.xdr.buffers import binary_parts, number_array
from stellar_completeness.xdr.columns import sentences
from stellar_completeness.xdr.walker import START

# In the order in which they occur.
FIELDS = (
    "LedgerHeader.ledgerVersion",
    "LedgerHeader.previousLedgerHash",
    "StellarValue.closeTime",
    "LedgerHeader.txSetResultHash",
    "LedgerHeader.ledgerSeq",
)


def hash_header(header_xdr: pa.Array) -> pa.Array:
    errors, _, marks = locate_required(header_xdr, "LedgerHeader", FIELDS)
    data, is_valid = binary_parts(header_xdr)[1], errors == 0
    version, previous_hash, close_time, result_set_hash, sequence = marks[:, START].reshape(-1, len(FIELDS)).T
    headers = header_xdr.filter(number_array(is_valid)).to_pylist()
    return one_row_each(
        header_hash=hash_array((sha256(header).digest() for header in headers), is_valid),
        header_sequence=number_array(integers_at(data, sequence, ">u4", is_valid), is_valid),
        header_previous_hash=hashes_at(data, previous_hash, is_valid),
        header_close_time=number_array(integers_at(data, close_time, ">i8", is_valid), is_valid),
        header_protocol_version=number_array(integers_at(data, version, ">u4", is_valid), is_valid),
        result_set_hash=hashes_at(data, result_set_hash, is_valid),
        problem=sentences(errors),
    )
