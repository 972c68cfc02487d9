"""Time the runs of `verify --follow` on a folder to which a ledger is added before each.

Usage: python -m benchmarks.programs.follow_cycles GALEXIE SERVED FIRST_LEDGER SCRATCH
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

from stellar_completeness.runs.runner import verify

HELD, CYCLES = 100, 12

if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).rglob("*.zst"), reverse=True)
    lake, seconds = Path(sys.argv[4], "ledgers"), []
    lake.mkdir(parents=True)
    settings = {"lake": lake, "served": sys.argv[2], "sources": ["sdex"], "from_ledger": sys.argv[3]}
    for count, file in enumerate(files[: HELD + CYCLES], 1):
        (lake / file.name).symlink_to(file)
        if count >= HELD:
            started = time.perf_counter()
            verdict = verify(
                settings | {"to_ledger": "lake", "is_following": True}, Path(sys.argv[4], "work")
            )
            seconds.append(time.perf_counter() - started)
            assert verdict.passes, verdict.text
    print(json.dumps({"microseconds": round(1e6 * median(seconds[1:]))}))
