"""`verify` for all sources, with values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.measure import Command, Timing, median, middle, require_same, run
from benchmarks.peers.toolchains import go_peer
from benchmarks.rows import Row, at_most, faster
from benchmarks.verdicts import require_every_row, verdict_counts
from benchmarks.workload.generate import Workload
from benchmarks.workload.population import CURATED_CONTRACTS


@cache
def timed_verify(bench: Bench, made: Workload, lake: str | Path, served: str | Path, *flags: str) -> Timing:
    options: Command = ["--served", served, *flags]
    return median(bench.repeats_for(made), lambda: require_every_row(bench.verify(made, lake, options), made))


def duckdb_against_go(bench: Bench) -> Iterator[Row]:
    go_peer(bench.builds)
    for made in bench.both_workloads():
        ours = timed_verify(bench, made, made.stellarindex_lake, made.served)
        yield _beside_go(bench, made, "DuckDB", ours, made.stellarindex_lake)


def clickhouse_against_go(bench: Bench) -> Iterator[Row]:
    go_peer(bench.builds)
    for made in bench.both_workloads():
        with servers.clickhouse(bench.fresh("clickhouse")) as server:
            servers.fill_clickhouse(server, "stellar", made.stellarindex_lake)
            servers.fill_clickhouse(server, "served", made.served)
            lake, served = server.url("stellar"), server.url("served")
            # Starts the server's UDF workers, and has dbt parse the project for this adapter.
            bench.verify(replace(made, last=made.first + 99), lake, ["--served", served])
            ours = timed_verify(bench, made, lake, served)
            yield _beside_go(
                bench, made, "ClickHouse", ours, f"http://127.0.0.1:{server.port}/?database=stellar"
            )


def _beside_go(bench: Bench, made: Workload, engine: str, ours: Timing, lake: str | Path) -> Row:
    inputs: Command = [lake, made.served, CURATED_CONTRACTS, made.first, made.last]
    command = [go_peer(bench.builds), "verify", *inputs]
    theirs = median(bench.repeats_for(made), lambda: run(command, bench.cores))
    counts = verdict_counts(ours)
    require_same("Go", counts, {name: theirs.counts[name] for name in counts})
    job = f"`verify` on {engine}, StellarIndex's lake, {made.ledger_count:,} ledgers"
    return faster(job, ours, "Go, counts only", theirs, 2)


def hash_proof(bench: Bench) -> Iterator[Row]:
    for made in bench.both_workloads():
        lake = bench.own_lake(made)
        proved = timed_verify(bench, made, lake, made.served)
        unproved = timed_verify(bench, made, lake, made.served, "--no-hash-proof")
        job = f"`verify` with the hash proof, our lake, {made.ledger_count:,} ledgers"
        yield at_most(job, proved, "`--no-hash-proof`", unproved, 2)


def rerun(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.large)
    earlier = replace(made, last=made.last - made.ledger_count // 100)
    options: Command = ["--served", made.served]
    full, again = [], []
    for _ in range(bench.large_repeats):
        lake = bench.fresh("growing-lake")
        bench.product("load", made.galexie, "--lake", lake, "--to", earlier.last)
        full.append(bench.verify(earlier, lake, options))
        bench.product("load", made.galexie, "--lake", lake, "--from", earlier.last + 1)
        again.append(require_every_row(bench.verify_again(made, lake, options), made))
    bench.fresh("growing-lake")
    job = f"`verify` again after 1% new ledgers, {made.ledger_count:,} ledgers"
    yield faster(job, middle(again), "the full run before it", middle(full), 5)
