"""Time and peak memory on the large workload, against the small one."""

import shutil
from collections.abc import Callable, Iterator

from benchmarks.bench import Bench
from benchmarks.jobs.loading import timed_load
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
        "`load`": timed_load,
        "`verify`, healthy": _healthy,
        "`verify`, every served row missing": _with_nothing_served,
    }
    for job, measure in jobs.items():
        yield grows(
            f"{factor:g} times the ledgers: {job}", measure(bench, large), measure(bench, small), factor
        )


def _healthy(bench: Bench, made: Workload) -> Timing:
    return timed_verify(bench, made, bench.own_lake(made), made.served)


def _with_nothing_served(bench: Bench, made: Workload) -> Timing:
    lake, served = bench.own_lake(made), bench.fresh("nothing-served")
    served.mkdir()
    shutil.copy(made.served / "soroswap_pairs.parquet", served)
    add_empty_tables(served)
    timing = median(
        bench.repeats_for(made), lambda: bench.verify(made, lake, ["--served", served], exit_status=1)
    )
    return require_every_row(timing, made)
