"""A chain as long as pubnet's, with no transactions."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.measure import Timing, median, python_module, require_same, run
from benchmarks.rows import Row, at_most
from benchmarks.workload.generate import header_chain


def continuity(bench: Bench) -> Iterator[Row]:
    chain = header_chain(bench.cache, bench.headers, bench.seed)
    lake = chain.stellarindex_lake
    scan = [*python_module("programs.bare_scan"), lake / "ledgers.parquet"]
    with (lake / "ledgers.parquet").open("rb") as file:
        while file.read(1 << 24):
            pass
    theirs = median(bench.large_repeats, lambda: run(scan, bench.cores))
    # From its genesis on, a source with no trade at all would rightly fail for lack of evidence.
    above_genesis = replace(chain, first=chain.first + 1)
    ours = median(bench.large_repeats, lambda: bench.verify(above_genesis, lake, ["--source", "sdex"]))
    (sdex,) = (row for row in ours.printed["sources"] if row["source"] == "sdex")
    require_same("The scan", {"ledgers": sdex["lake_watermark_ledger"] - chain.first + 1}, theirs.counts)
    few = replace(above_genesis, last=chain.first + 99)
    start_up = median(bench.repeats, lambda: bench.verify(few, lake, ["--source", "sdex"]))
    job = f"Continuity over {chain.ledger_count:,} ledgers, less start-up"
    yield at_most(job, Timing(ours.seconds - start_up.seconds), "a bare scan", theirs, 3)
