"""`explain`, `report` and `serve`, on a verdict with no finding and on one with very many."""

import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.bench import PROGRAM, Bench
from benchmarks.jobs.other_commands import half_served
from benchmarks.measure import Timing, median, require_same
from benchmarks.rows import Row, timed
from benchmarks.verdicts import verdict_counts
from benchmarks.workload.generate import Workload

ROUTES = ("/v1/coverage", "/v1/findings?limit=1000", "/metrics", "/")
REQUESTS = 9


def reading(bench: Bench) -> Iterator[Row]:
    few, many = bench.workload(bench.sample), bench.workload(bench.small)
    yield from _read(bench, few, few.served, exit_status=0)
    yield from _read(bench, many, half_served(bench, many)[0], exit_status=1)


def _read(bench: Bench, made: Workload, served: Path, exit_status: int) -> Iterator[Row]:
    every_row = ["--served", str(served), "--detail-ledgers", str(made.ledger_count)]
    findings = verdict_counts(bench.verify(made, made.galexie, every_row, exit_status))["findings"]
    given = f"{made.ledger_count:,} ledgers, {findings:,} findings"
    workdir, page = ("--workdir", bench.workdir), bench.scratch / "report.html"

    middle = (made.first + made.last) // 2
    timing = median(bench.repeats, lambda: bench.product("explain", middle, "--json", *workdir))
    require_same("The lake", {"headers": len(timing.printed["headers"])}, {"headers": 1})
    yield timed("`explain`", given, timing)
    timing = median(bench.repeats, lambda: bench.product("report", "--out", page, *workdir))
    yield timed(f"`report` ({page.stat().st_size / 1e6:.1f} MB)", given, timing)

    with subprocess.Popen(
        [PROGRAM, "serve", "--port", "0", *workdir], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            first = _get(url + ROUTES[0])
            counted = sum(source["finding_count"] for source in json.loads(first.output)["data"]["sources"])
            require_same("The API", {"findings": findings}, {"findings": counted})
            yield timed("`serve`, first request after a run", given, first)
            for route in ROUTES:
                yield timed(f"`GET {route}`", given, median(REQUESTS, partial(_get, url + route)))
        finally:
            server.kill()


def _get(url: str) -> Timing:
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(url) as response:
        body = response.read()
    return Timing(time.perf_counter() - start, output=body.decode())
