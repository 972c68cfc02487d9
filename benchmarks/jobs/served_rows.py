"""Millions of served rows in Postgres. We derive the expected rows; reladiff is handed a copy of them."""

import os
from collections.abc import Iterator
from typing import Any

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.measure import Command, Timing, median, middle, require_same, run
from benchmarks.peers.toolchains import reladiff
from benchmarks.rows import Row, faster
from benchmarks.verdicts import require_every_row, stated_rows
from benchmarks.workload.generate import Workload
from benchmarks.workload.served import SCHEMAS

TRADES_PER_LEDGER = 77
DIFFERENCES = 100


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
        step = rows // DIFFERENCES
        changed = f"select generate_series(1, {step * DIFFERENCES}, {step})"
        server.execute(f"update served.trades set base_amount = base_amount + 1 where id in ({changed})")
        yield from _compare(bench, made, server, DIFFERENCES)


def _compare(bench: Bench, made: Workload, server: Any, differences: int) -> Iterator[Row]:
    served = server.url(schema="served")
    options: Command = ["--served", served, "--source", "sdex", "--detail-ledgers", DIFFERENCES]
    theirs = median(bench.large_repeats, lambda: _reladiff(bench, server))
    require_same("reladiff", {"changed": differences}, {"changed": theirs.printed["updated"]})
    for name, verify in {"first run": bench.verify, "later run": bench.verify_again}.items():
        timings = [
            verify(made, made.stellarindex_lake, options, exit_status=int(differences > 0))
            for _ in range(bench.large_repeats)
        ]
        ours = require_every_row(middle(timings), made)
        kinds = [finding["kind"] for finding in ours.printed["findings"]]
        require_same("reladiff", {"kinds": kinds}, {"kinds": ["changed_row"] * differences})
        job = f"Compare {stated_rows(made):,} rows in Postgres, {differences} differences, {name}"
        yield faster(job, ours, "reladiff, given a ready copy", theirs, 2)


def _reladiff(bench: Bench, server: Any) -> Timing:
    url = f"postgresql://postgres:{os.environ['PGPASSWORD']}@127.0.0.1:{server.port}/postgres"
    columns = [word for name in SCHEMAS["trades"].names for word in ("--columns", name)]
    options: Command = ["--threads", bench.cores, "--assume-unique-key", "--stats", "--json", *columns]
    return run([reladiff(bench.builds), url, "served.trades", "served.ready_copy", *options], bench.cores)
