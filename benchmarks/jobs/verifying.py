"""`verify` on StellarIndex's lake, for all sources, with values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.measure import Command, Timing, median, require_same, run
from benchmarks.peers.toolchains import go_peer
from benchmarks.rows import Row, at_most
from benchmarks.verdicts import require_every_row, verdict_counts
from benchmarks.workload.generate import Workload


@cache
def timed_verify(bench: Bench, made: Workload, lake: str | Path, served: str | Path) -> Timing:
    options: Command = ["--served", served]
    return median(bench.repeats_for(made), lambda: require_every_row(bench.verify(made, lake, options), made))


def timed_go_count(bench: Bench, made: Workload, lake: str | Path, ours: Timing) -> Timing:
    command: Command = [
        go_peer(bench.builds),
        "verify",
        lake,
        made.served,
        made.contracts,
        made.first,
        made.last,
    ]
    theirs = median(bench.repeats_for(made), lambda: run(command, bench.cores))
    counts = verdict_counts(ours)
    require_same("Go", counts, {name: theirs.counts[name] for name in counts})
    return theirs


def duckdb_against_go(bench: Bench) -> Iterator[Row]:
    go_peer(bench.builds)
    made = bench.workload(bench.large)
    ours = timed_verify(bench, made, made.stellarindex_lake, made.served)
    yield _beside_go(bench, made, "DuckDB", ours, made.stellarindex_lake)


def clickhouse_against_go(bench: Bench) -> Iterator[Row]:
    go_peer(bench.builds)
    made = bench.workload(bench.large)
    with servers.clickhouse(bench.fresh("clickhouse")) as server:
        servers.fill_clickhouse(server, "stellar", made.stellarindex_lake)
        servers.fill_clickhouse(server, "served", made.served)
        lake, served = server.url("stellar"), server.url("served")
        # Starts the server's UDF workers, and has dbt parse the project for this adapter.
        bench.verify(replace(made, last=made.first + 99), lake, ["--served", served])
        ours = timed_verify(bench, made, lake, served)
        yield _beside_go(bench, made, "ClickHouse", ours, f"http://127.0.0.1:{server.port}/?database=stellar")


def _beside_go(bench: Bench, made: Workload, engine: str, ours: Timing, lake: str | Path) -> Row:
    job = f"StellarIndex's lake on {engine}, {made.ledger_count:,} ledgers"
    return at_most(job, ours, "the tuned Go counter", timed_go_count(bench, made, lake, ours), 1.5)
