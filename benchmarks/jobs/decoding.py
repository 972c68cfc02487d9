"""The decoders, called as DuckDB UDFs."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import duckdb

from benchmarks.bench import Bench
from benchmarks.families import FAMILIES
from benchmarks.measure import Failed, Timing, median, python_module, run
from benchmarks.rows import Row, timed
from benchmarks.workload.lake_schema import SCHEMAS


def decoder_families(bench: Bench) -> Iterator[Row]:
    for source, family in FAMILIES.items():
        timing = through_udf(bench, source)
        inputs, rows = timing.counts["inputs"], timing.counts["rows"]
        if family.mix == "swaps" and rows != inputs:
            raise Failed(f"{source} decoded {rows} of {inputs} swaps.")
        yield timed(f"`{family.udf}` on DuckDB, {source}", f"{inputs:,} inputs", timing, inputs, "inputs")


@cache
def decoder_inputs(bench: Bench, source: str) -> Path:
    family = FAMILIES[source]
    lake = bench.workload(bench.sample, family.mix).stellarindex_lake
    file = bench.scratch / f"{source}.parquet"
    with duckdb.connect() as connection:
        for table in SCHEMAS:
            connection.read_parquet(str(lake / f"{table}.parquet")).create_view(table)
        connection.sql(family.inputs).write_parquet(str(file))
    return file


@cache
def through_udf(bench: Bench, source: str) -> Timing:
    command = [*python_module("programs.udf_decode"), source, decoder_inputs(bench, source)]
    return median(bench.repeats, lambda: run(command, cores=1).inner)
