"""Extract trades and events with stellar-sdk's objects."""

from typing import Any

from stellar_sdk import xdr

from benchmarks.frames import extract_all
from benchmarks.peers.sdk_trades import trades

SUCCESS = xdr.TransactionResultCode.txSUCCESS, xdr.TransactionResultCode.txFEE_BUMP_INNER_SUCCESS


def read_ledger(frame: memoryview) -> dict[str, int]:
    ledger: Any = xdr.LedgerCloseMeta.from_xdr_bytes(bytes(frame)).v2
    sold: list[int] = []
    topics: list[int] = []
    for transaction in ledger.tx_processing:
        outcome = transaction.result.result.result
        if outcome.code not in SUCCESS:
            continue
        for result in outcome.results or outcome.inner_result_pair.result.result.results:
            sold += [atom.amount_sold.int64 for atom in trades(result)]
        for operation in transaction.tx_apply_processing.v4.operations:
            topics += [len(event.body.v0.topics) for event in operation.events]
    return {"trades": len(sold), "amount_sold": sum(sold), "events": len(topics), "topics": sum(topics)}


if __name__ == "__main__":
    extract_all(read_ledger)
