"""Transactions as they were applied: each envelope with its result, and each operation with its own."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.rows import Makers, Problems
from stellar_completeness.decoders.ledger.values import ABSENT, Values, each, note, places, read
from stellar_completeness.xdr.schema import enum_values

TYPES = {name.lower(): tag for name, tag in enum_values("OperationType").items()}
PATH_PAYMENTS = "pathPaymentStrictReceiveOp pathPaymentStrictSendOp"
DESTINATIONS = f"destination {each(f'paymentOp {PATH_PAYMENTS} createAccountOp', 'destination')}"
ASSETS_DELIVERED = f"paymentOp.asset {each(PATH_PAYMENTS, 'destAsset')}"
ASSETS_SENT = each(PATH_PAYMENTS, "sendAsset")

_SUCCESS, _FEE_BUMP_SUCCESS = (
    enum_values("TransactionResultCode")[name] for name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")
)


class Transactions:
    """One row for each input. Those that cannot be read are in `problems`."""

    def __init__(self, envelope_xdr: pa.Array, result_xdr: pa.Array) -> None:
        self.problems: Problems = {}
        self.envelopes, self.operations = read(
            envelope_xdr, "TransactionEnvelope", "Operation", "transaction's envelope", self.problems
        )
        self.results, self.outcomes = read(
            result_xdr, "TransactionResult", "OperationResult", "transaction's result", self.problems
        )
        self.v0, self.v1 = self.envelopes["v0.tx"], self.envelopes["v1.tx feeBump.tx.innerTx.v1.tx"]
        codes = self.results["result"].tags
        self.is_successful = self.results.is_present & ((codes == _SUCCESS) | (codes == _FEE_BUMP_SUCCESS))

        # A transaction that was rejected before its operations ran has no results for them.
        counts = self.outcomes.counts
        is_unequal = (counts != self.operations.counts) & (self.is_successful | (counts > 0))
        note(
            self.problems, np.flatnonzero(is_unequal), "The transaction lacks one result for each operation."
        )

    def field(self, name: str) -> Values:
        return self.v1[name] | self.v0[name]

    def sources(self) -> Values:
        """A V0 envelope's tag, 0, and the bare key after it read as an account."""
        return self.v1["sourceAccount"] | self.envelopes.where(self.v0.is_present)

    def inner_hashes(self) -> Values:
        return self.results["result.innerResultPair.transactionHash"]


class Operations:
    """One row for each operation of the transactions. `owners` are their rows there."""

    def __init__(self, transactions: Transactions) -> None:
        self.transactions = transactions
        self.offsets, self.whole = transactions.operations
        self.owners, self.indexes = places(self.offsets)
        self.bodies = self.whole["body"]
        self.is_successful = transactions.is_successful[self.owners]
        offsets, outcomes = transactions.outcomes
        rows = offsets[self.owners] + self.indexes
        self.results = outcomes.take(np.where(rows < offsets[self.owners + 1], rows, ABSENT))
        # An operation may report success and still be undone with its transaction.
        self.effects = self.results["tr"].where(self.is_successful)

    def sources(self) -> Values:
        return self.whole["sourceAccount"] | self.transactions.sources().take(self.owners)

    def delivered(self) -> Values:
        """The amounts that only a result holds."""
        return self.effects[
            "pathPaymentStrictSendResult.success.last.amount accountMergeResult.sourceAccountBalance"
        ]

    def spent(self) -> pa.Array:
        """What each path payment takes from its source."""
        success = self.effects["pathPaymentStrictReceiveResult.success"]
        offsets, atoms = success["offers"].items()
        owners, indexes = places(offsets)
        amounts = atoms["v0.amountBought orderBook.amountBought liquidityPool.amountBought"]
        assets = cells.raw(atoms["v0.assetBought orderBook.assetBought liquidityPool.assetBought"])
        # The first hop ends where another asset is bought. A later hop may buy the first asset again.
        codes = assets.dictionary_encode().indices.fill_null(ABSENT).to_numpy()
        changes = np.cumsum(np.diff(codes, prepend=ABSENT) != 0)
        is_first_hop = changes == changes[np.arange(len(owners)) - indexes]
        totals = np.append(0, np.cumsum(amounts.numbers(8, is_signed=True) * is_first_hop))
        summed = pa.array(np.diff(totals[offsets]), mask=np.diff(offsets) == 0)
        direct = cells.int64(success["last.amount"])
        return cells.first_of(summed, direct, cells.int64(self.bodies["pathPaymentStrictSendOp.sendAmount"]))


def memo_columns(find: Callable[[], Values]) -> Makers:
    memos = cache(find)

    def hashes() -> pa.Array:
        return cells.hexadecimal(memos()["hash retHash"])

    return {
        "memo_type": lambda: cells.named("MemoType", "MEMO_")(memos()),
        "memo": lambda: cells.first_of(
            cells.string(memos()["text"]), cells.unsigned(memos()["id"]), hashes()
        ),
        "memo_hash": hashes,
    }
