"""What a validated TransactionResult says of its transaction, from inside numba functions."""

from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.words import BYTES, INT, i32, u32

FAILED = -1

_SUCCESS, _FEE_BUMP_SUCCESS = (
    enum_values("TransactionResultCode")[name] for name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")
)


@jit_as(INT(BYTES, INT))
def applied_operations(data: Bytes, at: int) -> int:
    """The number of operation results of a successful transaction, or else FAILED."""
    code = i32(data, at + 8)
    if code == _SUCCESS:
        return u32(data, at + 12)
    # Past the inner transaction's hash, fee and code.
    return u32(data, at + 56) if code == _FEE_BUMP_SUCCESS else FAILED
