"""The input of the extraction programs: uncompressed LedgerCloseMeta values, each after its 4-byte length."""

import json
import mmap
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path


def extract_all(read_ledger: Callable[[memoryview], dict[str, int]]) -> None:
    """Add up and print the counts of each ledger in the file that the command line names."""
    with Path(sys.argv[1]).open("rb") as file:
        frames = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
    totals: Counter[str] = Counter()
    started = time.perf_counter()
    while frames:
        end = 4 + int.from_bytes(frames[:4], "big")
        totals.update(read_ledger(frames[4:end]))
        frames = frames[end:]
    print(json.dumps({**totals, "microseconds": round(1e6 * (time.perf_counter() - started))}))
