"""Compressed ledger files to a Parquet lake."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.bench import Bench
from benchmarks.measure import Timing, median, require_same, run
from benchmarks.peers.toolchains import go_peer
from benchmarks.rows import Row, faster
from benchmarks.workload.generate import Workload

TABLES = ("ledgers", "transactions", "contract_events", "contract_data_keys")


def load_against_go(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.small)
    ours, theirs = median(bench.repeats, lambda: bench.load(made)), timed_go_load(bench, made)
    go_lake = bench.scratch / "go-lake"
    require_same("Go", _contents(bench.own_lake(made), go_lake, made), _contents(go_lake, go_lake, made))
    yield faster(f"`load`, {made.ledger_count:,} ledgers", ours, "Go, zero-copy views", theirs, None)


def timed_go_load(bench: Bench, made: Workload) -> Timing:
    command = [go_peer(bench.builds), "load", made.galexie]
    return median(bench.repeats_for(made), lambda: run([*command, bench.fresh("go-lake")], bench.cores))


def _contents(lake: Path, like: Path, made: Workload) -> dict[str, object]:
    """Each table's row count, and a checksum of its first thousand ledgers in the columns that both have."""
    contents: dict[str, object] = {}
    for table in TABLES:
        rows, shared = (
            duckdb.read_parquet(str(folder / table / "**" / "*.parquet"), hive_partitioning=False)
            for folder in (lake, like)
        )
        cells = ", ".join(sorted(shared.columns))
        checksum = rows.filter(f"ledger_sequence < {made.first + 1000}").aggregate(f"sum(hash({cells}))")
        contents[table] = len(rows), checksum.fetchall()
    return contents
