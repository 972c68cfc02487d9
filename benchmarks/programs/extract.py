"""Extract trades and events with the XDR kernel, which also validates every byte of the ledger."""

import numpy as np

from benchmarks.frames import extract_all
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.program import compile_program
from stellar_completeness.xdr.walker import MARK, MARKS, START, Marks, walk_whole
from stellar_completeness.xdr.words import BYTES, INT, i32, i64, u32

ATOMS = ("ClaimOfferAtomV0", "ClaimOfferAtom", "ClaimLiquidityAtom")
RESULT, SOLD, BOUGHT, TOPICS = range(4)
PROGRAM = compile_program(
    "LedgerCloseMeta",
    (
        "TransactionResult.result",
        " ".join(f"{atom}.amountSold" for atom in ATOMS),
        " ".join(f"{atom}.amountBought" for atom in ATOMS),
        "OperationMetaV2.events/ContractEventV0.topics",
    ),
)
FOUND = np.empty((1_000_000, 3), np.int32)


@jit_as((BYTES, MARKS, INT))
def tally(data: Bytes, marks: Marks, count: int) -> tuple[int, int, int, int]:
    trades = total_sold = events = topics = sold = 0
    is_successful = False
    for row in range(count):
        mark, at = marks[row, MARK], marks[row, START]
        if mark == RESULT:
            is_successful = 0 <= i32(data, at) <= 1
        elif is_successful and mark == SOLD:
            sold = i64(data, at)
        elif is_successful and mark == BOUGHT and (sold or i64(data, at)):
            trades, total_sold = trades + 1, total_sold + sold
        elif is_successful and mark == TOPICS:
            events, topics = events + 1, topics + u32(data, at)
    return trades, total_sold, events, topics


def read_ledger(frame: memoryview) -> dict[str, int]:
    data = np.frombuffer(frame, np.uint8)
    position, count = walk_whole(PROGRAM, data, 0, len(data), FOUND, 0)
    if position < 0:
        raise ValueError(describe(position))
    return dict(zip(("trades", "amount_sold", "events", "topics"), tally(data, FOUND, count), strict=True))


if __name__ == "__main__":
    extract_all(read_ledger)
