"""`init`, `repair`, later runs, and served files of each kind."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from benchmarks.bench import Bench
from benchmarks.measure import Command, median, require_same
from benchmarks.rows import Row, timed
from benchmarks.verdicts import require_every_row
from benchmarks.workload.generate import Workload


def served_files(bench: Bench) -> Iterator[Row]:
    """A later run reads little else."""
    made = bench.workload(bench.small)
    trades = duckdb.read_parquet(str(made.served / "trades.parquet"))
    sdex: Command = ["--source", "sdex"]
    bench.verify(made, made.galexie, ["--served", made.served, *sdex])
    for name, kind in {"Parquet": "parquet", "CSV": "csv", "JSON lines": "jsonl"}.items():
        (served := bench.fresh("served-files")).mkdir()
        trades.query("trades", f"copy trades to '{served}/trades.{kind}' (format {kind.removesuffix('l')})")
        timing = median(
            bench.repeats, partial(bench.verify_again, made, made.galexie, ["--served", served, *sdex])
        )
        yield timed(f"A later `verify`, served as {name}", f"{len(trades):,} rows", timing)


def later_run(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.large)
    options: Command = ["--served", made.served]
    bench.verify(replace(made, last=made.last - made.ledger_count // 100), made.galexie, options)
    timing = require_every_row(bench.verify_again(made, made.galexie, options), made)
    yield timed("`verify` after 1% new ledgers", f"{made.ledger_count:,} ledgers", timing)


def init_and_repair(bench: Bench) -> Iterator[Row]:
    for made in (bench.workload(bench.sample), bench.workload(bench.small)):
        layout = bench.scratch / "drafted.yml"
        places: Command = ["--lake", made.galexie, "--served", made.served, "--table", "sep41_transfers"]
        timing = median(bench.repeats, partial(bench.product, "init", *places, "--out", layout, "--force"))
        yield timed("`init`, one table", f"{made.ledger_count:,} ledgers", timing)

        served, lost = half_served(bench, made)
        bench.verify(made, made.galexie, ["--served", served], exit_status=1)
        out = bench.fresh("repair")
        timing = bench.product("repair", "--out", out, "--workdir", bench.workdir)
        written = sum(len(file.read_bytes().splitlines()) - 1 for file in out.glob("trades*.csv"))
        require_same("The lost rows", {"are written": written >= lost}, {"are written": True})
        yield timed("`repair`", f"{made.ledger_count:,} ledgers, {lost:,} lost rows", timing)


def half_served(bench: Bench, made: Workload) -> tuple[Path, int]:
    """A copy of the served tables that lacks every other trade, and how many that is."""
    served = Path(shutil.copytree(made.served, bench.fresh("half-served")))
    trades = pq.read_table(served / "trades.parquet")
    pq.write_table(trades.take(list(range(0, len(trades), 2))), served / "trades.parquet")
    return served, len(trades) // 2
