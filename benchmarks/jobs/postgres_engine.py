"""The lake itself in Postgres, with the decoders in PL/Python."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import servers
from benchmarks.bench import Bench
from benchmarks.jobs.verifying import timed_verify
from benchmarks.rows import Row, timed
from stellar_completeness.engines.hosting import Hosting


def postgres_engine(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.sample)
    with servers.postgres() as server:
        server.install_udfs(Hosting())
        for schema, folder in {"stellar": made.stellarindex_lake, "served": made.served}.items():
            servers.fill_postgres(server, schema, sorted(folder.glob("*.parquet")), bench.scratch)
        lake, served = server.url(schema="stellar"), server.url(schema="served")
        bench.verify(replace(made, last=made.first + 9), lake, ["--served", served])
        timing = timed_verify(bench, made, lake, served)
        yield timed(
            "`verify` on Postgres", f"{made.ledger_count:,} ledgers", timing, made.ledger_count, "ledgers"
        )
