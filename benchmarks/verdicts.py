"""Check what `verify --json` printed, so that a run that skipped its work gives no figure."""

import pyarrow.parquet as pq

from benchmarks.measure import Timing, require_same
from benchmarks.workload.generate import Workload
from benchmarks.workload.served import SCHEMAS


def verdict_counts(timing: Timing) -> dict[str, int]:
    sources = timing.printed["sources"]
    return {
        "rows": sum(source["expected_row_count"] or 0 for source in sources),
        "findings": sum(source["finding_count"] or 0 for source in sources),
    }


def stated_rows(made: Workload) -> int:
    return sum(pq.read_metadata(made.served / f"{table}.parquet").num_rows for table in SCHEMAS)


def require_every_row(timing: Timing, made: Workload) -> Timing:
    require_same("The generator", {"rows": verdict_counts(timing)["rows"]}, {"rows": stated_rows(made)})
    return timing
