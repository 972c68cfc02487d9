"""Time and peak memory on the large workload, against the small one."""

import shutil
from collections.abc import Callable, Iterator

from benchmarks.bench import Bench
from benchmarks.jobs.verifying import timed_verify
from benchmarks.measure import Timing, median
from benchmarks.rows import Row, grows
from benchmarks.verdicts import require_every_row
from benchmarks.workload.empty_tables import add_empty_tables
from benchmarks.workload.generate import Workload


def growth(bench: Bench) -> Iterator[Row]:
    small, large = bench.both_workloads()
    factor = large.ledger_count / small.ledger_count
    jobs: dict[str, Callable[[Bench, Workload], Timing]] = {
        "healthy": _healthy,
        "every served row missing": _with_nothing_served,
    }
    for job, measure in jobs.items():
        yield grows(
            f"{factor:g} times the ledgers: {job}", measure(bench, large), measure(bench, small), factor
        )


def _healthy(bench: Bench, made: Workload) -> Timing:
    return timed_verify(bench, made, made.galexie, made.served)


def _with_nothing_served(bench: Bench, made: Workload) -> Timing:
    lake, served = made.galexie, bench.fresh("nothing-served")
    served.mkdir()
    for registry in ("soroswap_pairs", "protocol_contracts"):
        shutil.copy(made.served / f"{registry}.parquet", served)
    add_empty_tables(served)
    timing = median(
        bench.repeats_for(made), lambda: bench.verify(made, lake, ["--served", served], exit_status=1)
    )
    return require_every_row(timing, made)
