"""Millions of served rows in Postgres. We derive the expected rows; reladiff is handed a copy of them."""

import os
import shutil
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.measure import Command, Timing, median, middle, require_same, run
from benchmarks.peers.toolchains import reladiff
from benchmarks.rows import Row, at_most, faster
from benchmarks.verdicts import require_every_row, stated_rows
from benchmarks.workload.generate import Workload
from benchmarks.workload.ledgers import close_time
from benchmarks.workload.served import SCHEMAS

TRADES_PER_LEDGER = 77
DIFFERENCES = 100
PARTITIONS = 2000


def served_rows(bench: Bench) -> Iterator[Row]:
    reladiff(bench.builds)
    made = bench.workload(int(round(bench.served_rows / TRADES_PER_LEDGER, -2)), "trades")
    rows = stated_rows(made)
    with servers.postgres() as server:
        servers.fill_postgres(server, "served", [made.served / "trades.parquet"], bench.scratch)
        server.execute(
            # One dense integer key is reladiff's best case.
            "alter table served.trades add id bigint generated always as identity primary key",
            "create table served.ready_copy as table served.trades",
            "alter table served.ready_copy add primary key (id)",
            "vacuum analyze",
        )
        yield from _compare(bench, made, server, 0)
        _split_by_time(server, made)
        split, whole = (_later_run(bench, made, server, schema) for schema in ("split", "served"))
        job = f"The same table split by time into {PARTITIONS:,} partitions, with no ledger index"
        yield at_most(job, split, "the indexed table", whole, 2)
        step = rows // DIFFERENCES
        changed = f"select generate_series(1, {step * DIFFERENCES}, {step})"
        server.execute(f"update served.trades set base_amount = base_amount + 1 where id in ({changed})")
        yield from _compare(bench, made, server, DIFFERENCES)


def _compare(bench: Bench, made: Workload, server: Any, differences: int) -> Iterator[Row]:
    theirs = median(bench.large_repeats, lambda: _reladiff(bench, server))
    require_same("reladiff", {"changed": differences}, {"changed": theirs.printed["updated"]})
    job = f"A later run over {stated_rows(made):,} rows in Postgres, {differences} differences"
    yield faster(job, _later_run(bench, made, server, "served", differences), "reladiff", theirs, 2)


def _later_run(bench: Bench, made: Workload, server: Any, schema: str, differences: int = 0) -> Timing:
    """The first run, which is not timed, saw the table before any row was changed."""
    served = server.url(schema=schema)
    options: Command = ["--served", served, "--source", "sdex", "--detail-ledgers", DIFFERENCES]
    first, timings = bench.scratch / f"first-run-{schema}", []
    if not first.exists():
        bench.verify(made, made.stellarindex_lake, options)
        shutil.copytree(bench.workdir, first)
    for _ in range(bench.large_repeats):
        shutil.copytree(first, bench.fresh("work"))
        timings.append(bench.verify_again(made, made.stellarindex_lake, options, int(differences > 0)))
    ours = require_every_row(middle(timings), made)
    kinds = [finding["kind"] for finding in ours.printed["findings"]]
    require_same("reladiff", {"kinds": kinds}, {"kinds": ["changed_row"] * differences})
    return ours


def _split_by_time(server: Any, made: Workload) -> None:
    """As TimescaleDB holds it: with an index on the time alone."""
    bounds = np.linspace(
        close_time(np.array(made.first)), close_time(np.array(made.last + 1)), PARTITIONS + 1
    )
    server.execute(
        "create schema split",
        "create table split.trades (like served.trades) partition by range (ts)",
        *(
            f"create table split.chunk_{number} partition of split.trades"
            f" for values from (to_timestamp({low})) to (to_timestamp({high}))"
            for number, (low, high) in enumerate(pairwise(bounds))
        ),
        *(f"create index on split.chunk_{number} (ts)" for number in range(PARTITIONS)),
        "insert into split.trades table served.trades",
        "vacuum analyze",
    )


def _reladiff(bench: Bench, server: Any) -> Timing:
    url = f"postgresql://postgres:{os.environ['PGPASSWORD']}@127.0.0.1:{server.port}/postgres"
    columns = [word for name in SCHEMAS["trades"].names for word in ("--columns", name)]
    options: Command = ["--threads", bench.cores, "--assume-unique-key", "--stats", "--json", *columns]
    return run([reladiff(bench.builds), url, "served.trades", "served.ready_copy", *options], bench.cores)
