"""From ledger files to a verdict, with no lake."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from unittest.mock import patch

from benchmarks.bench import Bench
from benchmarks.jobs.loading import timed_go_load
from benchmarks.jobs.verifying import timed_go_count, timed_verify
from benchmarks.measure import REPOSITORY, Command, Skipped, Timing, median, python_module, require_same, run
from benchmarks.rows import Row, at_most, faster, note
from benchmarks.verdicts import require_every_row, verdict_counts
from benchmarks.workload.generate import staged
from benchmarks.workload.repeated import COUNT, repeated

RELEASE, RELEASE_COMMIT = "0.1.0", "d459601"
LATENCY_SECONDS = 0.05
TRADES_IN_THE_REAL_LEDGERS = 1153


def against_go(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.large)
    ours = timed_verify(bench, made, made.galexie, made.served)
    theirs = timed_go_load(bench, made) + timed_go_count(bench, made, made.stellarindex_lake, ours)
    job = f"Ledger files to a verdict, all StellarIndex sources, {made.ledger_count:,} ledgers"
    yield faster(job, ours, "the Go peers' load, then their count", theirs, 2)


def against_release(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.large)
    ours = timed_verify(bench, made, made.galexie, made.served)
    with patch.dict(os.environ, PYTHONPATH=_released_package(bench)):
        for workload in (bench.workload(bench.sample), made):
            bench.fresh("work")
            theirs = bench.load(workload) + bench.verify(
                workload, bench.own_lake(workload), ["--served", workload.served]
            )
            bench.forget_lakes()
    bench.fresh("work")
    yield at_most("The same, in CPU", ours.cpu, f"`load` and `verify` of release {RELEASE}", theirs.cpu, 0.5)


def _released_package(bench: Bench) -> str:
    folder = bench.builds / RELEASE_COMMIT
    if not folder.exists():
        archive = subprocess.run(["git", "archive", RELEASE_COMMIT], cwd=REPOSITORY, capture_output=True)
        if archive.returncode:
            raise Skipped(f"this checkout lacks commit {RELEASE_COMMIT}")
        with staged(folder) as draft:
            subprocess.run(["tar", "-x"], input=archive.stdout, cwd=draft, check=True)
            (described := draft / f"python_udfs/stellar_completeness-{RELEASE}.dist-info").mkdir()
            (described / "METADATA").write_text(f"Name: stellar-completeness\nVersion: {RELEASE}\n")
    return str(folder / "python_udfs")


def against_zstd(bench: Bench) -> Iterator[Row]:
    ours, theirs = [], []
    for count in (bench.small // 4, bench.small * 5 // 2):
        made = repeated(bench.cache, count // COUNT * COUNT)
        verify = partial(bench.verify, made, made.galexie, ["--served", made.served, "--source", "sdex"])
        ours.append(median(bench.repeats, verify))
        trades = made.ledger_count // COUNT * TRADES_IN_THE_REAL_LEDGERS
        require_same("The real trades", verdict_counts(ours[-1]), {"rows": trades, "findings": 0})
        theirs.append(
            median(bench.repeats, partial(run, [*python_module("programs.bare_zstd"), made.galexie], 1))
        )
    further = theirs[1].counts["ledgers"] - theirs[0].counts["ledgers"]
    each = [Timing((large.cpu.seconds - small.cpu.seconds) / further) for small, large in (ours, theirs)]
    yield at_most(
        "SDEX on the real ledgers repeated, CPU per further ledger", each[0], "zstd alone", each[1], 4
    )


def from_a_bucket(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.large)
    local = timed_verify(bench, made, made.galexie, made.served)
    command = [*python_module("programs.slow_bucket"), made.galexie, LATENCY_SECONDS]
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, cwd=REPOSITORY
    ) as server:
        try:
            assert server.stdout
            remote = timed_verify(bench, made, server.stdout.readline().strip(), made.served)
        finally:
            server.kill()
    yield at_most(
        "All sources from a loopback bucket with 50 ms of latency", remote, "local files", local, 1.25
    )


def serial_share(bench: Bench) -> Iterator[Row]:
    """By Amdahl's law, from the time on one core and on all."""
    made = bench.workload(bench.large)
    together = timed_verify(bench, made, made.galexie, made.served)
    options: Command = ["--served", made.served]
    alone = require_every_row(replace(bench, cores=1).verify(made, made.galexie, options), made)
    yield faster(f"All sources from files, on {bench.cores} cores", together, "one core", alone, None)
    if bench.cores > 1:
        share = (together.seconds / alone.seconds * bench.cores - 1) / (bench.cores - 1)
        yield note("The share of that run that is serial", f"{share:.0%}")


def horizon(bench: Bench) -> Iterator[Row]:
    made = repeated(bench.cache, bench.small // 2, with_horizon=True)
    options: Command = ["--served", made.horizon, "--layout", "horizon"]
    every, sdex = (
        median(bench.repeats, partial(bench.verify, made, made.galexie, [*options, *chosen]))
        for chosen in ((), ("--source", "sdex"))
    )
    yield at_most(f"All of Horizon's tables, {made.ledger_count:,} ledgers", every, "SDEX alone", sdex, 4)
