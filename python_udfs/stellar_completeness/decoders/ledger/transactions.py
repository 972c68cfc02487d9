"""The `transactions` source."""

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.applied import Transactions, memo_columns
from stellar_completeness.decoders.ledger.cells import int64, listed, unsigned
from stellar_completeness.decoders.ledger.rows import Makers, assemble, row_type
from stellar_completeness.decoders.ledger.values import Values
from stellar_completeness.decoders.protocols.ledger import TRANSACTION
from stellar_completeness.xdr.buffers import number_array

_ROW = row_type(TRANSACTION)
_SIGNATURES = listed(lambda signatures: cells.base64(signatures["signature"]))
_ENVELOPE_FIELDS: cells.Table = {
    "signatures": (_SIGNATURES, "v0.signatures v1.signatures feeBump.signatures"),
    "inner_signatures": (_SIGNATURES, "feeBump.tx.innerTx.v1.signatures"),
    "fee_bump_max_fee": (int64, "feeBump.tx.fee"),
}
_V1_FIELDS: cells.Table = {
    "min_ledger": (int64, "cond.v2.ledgerBounds.minLedger"),
    "max_ledger": (int64, "cond.v2.ledgerBounds.maxLedger"),
    "min_sequence_number": (int64, "cond.v2.minSeqNum"),
    "min_sequence_age": (unsigned, "cond.v2.minSeqAge"),
    "min_sequence_ledger_gap": (int64, "cond.v2.minSeqLedgerGap"),
    "extra_signers": (listed(cells.signer), "cond.v2.extraSigners"),
    "resource_fee": (int64, "ext.sorobanData.resourceFee"),
    "instructions": (int64, "ext.sorobanData.resources.instructions"),
    "disk_read_bytes": (int64, "ext.sorobanData.resources.diskReadBytes"),
    "write_bytes": (int64, "ext.sorobanData.resources.writeBytes"),
    "archived_entries": (listed(unsigned), "ext.sorobanData.ext.resourceExt.archivedSorobanEntries"),
}
_RESULT_FIELDS: cells.Table = {
    "fee_charged": (int64, "feeCharged"),
    "result_code": (cells.named("TransactionResultCode"), "result"),
    "inner_result_code": (cells.named("TransactionResultCode"), "result.innerResultPair.result.result"),
}


def decode_transactions(columns: pa.Array, envelope_xdr: pa.Array, result_xdr: pa.Array) -> pa.Array:
    transactions = Transactions(envelope_xdr, result_xdr)
    envelopes, results = transactions.envelopes, transactions.results

    def time_bounds() -> Values:
        return transactions.v1["cond.timeBounds cond.v2.timeBounds"] | transactions.v0["timeBounds"]

    makers: Makers = {
        **cells.fields(envelopes, _ENVELOPE_FIELDS),
        **cells.fields(transactions.v1, _V1_FIELDS),
        **cells.fields(results, _RESULT_FIELDS),
        **cells.account_columns("account", transactions.sources),
        **cells.account_columns("fee_account", lambda: envelopes["feeBump.tx.feeSource"]),
        **memo_columns(lambda: transactions.field("memo")),
        "sequence_number": lambda: int64(transactions.field("seqNum")),
        "max_fee": lambda: int64(transactions.field("fee")),
        "operation_count": lambda: number_array(transactions.operations.counts),
        "is_successful": lambda: number_array(transactions.is_successful),
        "min_time": lambda: unsigned(time_bounds()["minTime"]),
        "max_time": lambda: unsigned(time_bounds()["maxTime"]),
        "inner_hash": lambda: cells.hexadecimal(transactions.inner_hashes()),
        "envelope_xdr": lambda: cells.whole(envelope_xdr, envelopes.is_present),
        "result_xdr": lambda: cells.whole(result_xdr, results.is_present),
    }
    offsets = np.arange(len(envelope_xdr) + 1, dtype=np.int32)
    return assemble(_ROW, columns, makers, offsets, transactions.problems)
