"""The `ledgers` source."""

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.applied import Transactions
from stellar_completeness.decoders.ledger.cells import hexadecimal, int64
from stellar_completeness.decoders.ledger.rows import Makers, Problems, assemble, row_type
from stellar_completeness.decoders.ledger.values import Numbers, note, offsets_of, places, read
from stellar_completeness.decoders.protocols.ledger import LEDGER
from stellar_completeness.xdr.buffers import Flags, number_array

_ROW = row_type(LEDGER)
_SIGNED = "scpValue.ext.lcValueSignature.{0} scpValue.ext.signedMsValue.lcValueSignature.{0}"
_FIELDS: cells.Table = {
    "previous_hash": (hexadecimal, "previousLedgerHash"),
    "tx_set_hash": (hexadecimal, "scpValue.txSetHash"),
    "result_set_hash": (hexadecimal, "txSetResultHash"),
    "bucket_list_hash": (hexadecimal, "bucketListHash"),
    "protocol_version": (int64, "ledgerVersion"),
    "total_coins": (int64, "totalCoins"),
    "fee_pool": (int64, "feePool"),
    "inflation_sequence": (int64, "inflationSeq"),
    "id_pool": (cells.unsigned, "idPool"),
    "base_fee": (int64, "baseFee"),
    "base_reserve": (int64, "baseReserve"),
    "max_tx_set_size": (int64, "maxTxSetSize"),
    "node_id": (cells.address, _SIGNED.format("nodeID")),
    "signature": (hexadecimal, _SIGNED.format("signature")),
}


def decode_ledgers(
    columns: pa.Array, header_xdr: pa.Array, envelopes_xdr: pa.Array, results_xdr: pa.Array
) -> pa.Array:
    """Each ledger's two lists hold its transactions in one order. A null list is empty."""
    problems: Problems = {}
    headers, _ = read(header_xdr, "LedgerHeader", "StellarValue", "ledger's header", problems)
    sizes, result_sizes = (
        lists.value_lengths().fill_null(0).to_numpy() for lists in (envelopes_xdr, results_xdr)
    )
    is_paired = sizes == result_sizes
    if not is_paired.all():
        note(problems, np.flatnonzero(~is_paired), "The ledger lacks one result for each transaction.")
        envelopes_xdr, results_xdr = (lists.filter(is_paired) for lists in (envelopes_xdr, results_xdr))
    transactions = Transactions(envelopes_xdr.flatten(), results_xdr.flatten())
    offsets = offsets_of(sizes * is_paired)
    owners, _ = places(offsets)
    for row, sentence in transactions.problems.items():
        problems.setdefault(int(owners[row]), sentence)

    def total(counts: Numbers | Flags) -> pa.Array:
        return number_array(np.diff(offsets_of(counts)[offsets]).astype(np.int64))

    is_successful, operation_counts = transactions.is_successful, transactions.operations.counts
    makers: Makers = {
        **cells.fields(headers, _FIELDS),
        "ledger_hash": lambda: hexadecimal(cells.digest(headers)),
        "header_xdr": lambda: cells.base64(headers),
        "transaction_count": lambda: total(np.ones_like(is_successful)),
        "successful_transaction_count": lambda: total(is_successful),
        "failed_transaction_count": lambda: total(~is_successful),
        "operation_count": lambda: total(operation_counts),
        "successful_operation_count": lambda: total(operation_counts * is_successful),
    }
    return assemble(_ROW, columns, makers, np.arange(len(header_xdr) + 1, dtype=np.int32), problems)
