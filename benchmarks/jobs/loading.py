"""Compressed ledger files to a Parquet lake."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import duckdb

from benchmarks.bench import Bench
from benchmarks.measure import Timing, median, require_same, run
from benchmarks.peers.toolchains import go_peer
from benchmarks.rows import Row, faster
from benchmarks.workload.generate import Workload

TABLES = ("ledgers", "transactions", "contract_events", "contract_data_keys")


def load_against_go(bench: Bench) -> Iterator[Row]:
    peer = go_peer(bench.builds)
    for made in bench.both_workloads():
        ours = timed_load(bench, made)
        theirs = median(bench.repeats_for(made), partial(_load_with_go, bench, peer, made))
        require_same("Go", _contents(bench.own_lake(made), made), _contents(bench.scratch / "go-lake", made))
        yield faster(f"`load`, {made.ledger_count:,} ledgers", ours, "Go, zero-copy views", theirs, 2)
    bench.fresh("go-lake")


@cache
def timed_load(bench: Bench, made: Workload) -> Timing:
    return median(bench.repeats_for(made), lambda: bench.load(made))


def _load_with_go(bench: Bench, peer: Path, made: Workload) -> Timing:
    return run([peer, "load", made.galexie, bench.fresh("go-lake")], bench.cores)


def _contents(lake: Path, made: Workload) -> dict[str, object]:
    """Each table's row count, and a checksum of every cell of its first thousand ledgers."""
    contents: dict[str, object] = {}
    for table in TABLES:
        rows = duckdb.read_parquet(str(lake / table / "**" / "*.parquet"), hive_partitioning=False)
        cells = ", ".join(sorted(rows.columns))
        checksum = rows.filter(f"ledger_sequence < {made.first + 1000}").aggregate(f"sum(hash({cells}))")
        contents[table] = len(rows), checksum.fetchall()
    return contents
