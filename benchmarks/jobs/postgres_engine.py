"""The lake itself in Postgres, with the decoders in PL/Python."""

import time
from collections.abc import Iterator
from dataclasses import replace

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.jobs.decoding import decoder_inputs, through_udf
from benchmarks.jobs.verifying import timed_verify
from benchmarks.measure import Timing, median, require_same
from benchmarks.rows import Row, timed
from stellar_completeness.engines.hosting import Hosting

DECODE_TRADES = """
select count(*)
from (
    select array_agg((id, result_xdr)::stellar_udfs.stellar_decode_trades_input) as batch
    from (select row_number() over () as id, result_xdr from inputs.sdex) as numbered
    group by id / 2048
) as batches, stellar_udfs.stellar_decode_trades(batch)
"""


def postgres_engine(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.sample)
    with servers.postgres() as server:
        server.install_udfs(Hosting())
        servers.fill_postgres(server, "inputs", [decoder_inputs(bench, "sdex")], bench.scratch)
        on_duckdb = through_udf(bench, "sdex").counts
        with server.connect() as connection:

            def decode() -> Timing:
                started = time.perf_counter()
                (rows,) = connection.execute(DECODE_TRADES).fetchone()
                require_same("DuckDB", {"rows": rows}, {"rows": on_duckdb["rows"]})
                return Timing(time.perf_counter() - started)

            decode()
            timing, inputs = median(bench.repeats, decode), on_duckdb["inputs"]
        yield timed("`decode_trades` on Postgres, sdex", f"{inputs:,} inputs", timing, inputs, "inputs")

        for schema, folder in {"stellar": made.stellarindex_lake, "served": made.served}.items():
            servers.fill_postgres(server, schema, sorted(folder.glob("*.parquet")), bench.scratch)
        lake, served = server.url(schema="stellar"), server.url(schema="served")
        bench.verify(replace(made, last=made.first + 9), lake, ["--served", served])
        timing = timed_verify(bench, made, lake, served)
        yield timed(
            "`verify` on Postgres", f"{made.ledger_count:,} ledgers", timing, made.ledger_count, "ledgers"
        )
