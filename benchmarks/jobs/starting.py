"""The fixed cost of a run, against dbt's own."""

import os
from collections.abc import Iterator
from functools import cache
from unittest.mock import patch

from benchmarks.bench import PROGRAM, Bench
from benchmarks.measure import Command, Timing, median, python_module, run
from benchmarks.rows import Row, at_most, timed
from benchmarks.workload.generate import Workload
from benchmarks.workload.repeated import COUNT, FIRST, realdata, repeated

TRIVIAL_PROJECT = {
    "dbt_project.yml": "{name: trivial, profile: trivial, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "trivial: {target: local, outputs: {local: {type: duckdb, path: trivial.duckdb}}}",
    "models/one.sql": "select 1 as one",
}
AGAINST = "a dbt build of one trivial model"


def start_up(bench: Bench) -> Iterator[Row]:
    _real_run(bench)
    ours = median(bench.repeats, lambda: _real_run(bench))
    yield at_most(f"One source on the {COUNT} real ledgers", ours, AGAINST, _trivial_build(bench), 1.6)


def follow(bench: Bench) -> Iterator[Row]:
    made = repeated(bench.cache, 150)
    _real_run(bench)
    arguments: Command = [made.galexie, made.served, made.first, bench.fresh("following")]
    ours = run([*python_module("programs.follow_cycles"), *arguments], bench.cores).inner
    yield at_most("One cycle of `--follow`", ours, AGAINST, _trivial_build(bench), 1)


def first_run(bench: Bench) -> Iterator[Row]:
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(bench.fresh("numba"))):
        bench.fresh("work")
        yield timed("The first `verify` after an install", f"{COUNT} real ledgers", _real_run(bench))


def _real_run(bench: Bench) -> Timing:
    real = realdata()
    options: Command = ["--served", real / "expected/sdex-run", "--source", "sdex"]
    return bench.verify(Workload(real, FIRST, FIRST + COUNT - 1), real / "ledger-meta/pubnet/run", options)


@cache
def _trivial_build(bench: Bench) -> Timing:
    trivial = bench.fresh("trivial")
    (trivial / "models").mkdir(parents=True)
    for name, content in TRIVIAL_PROJECT.items():
        (trivial / name).write_text(content)
    command = [PROGRAM.with_name("dbt"), "build"]
    run(command, bench.cores, folder=trivial)
    return median(bench.repeats, lambda: run(command, bench.cores, folder=trivial))
