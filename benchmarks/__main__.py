"""Run the benchmarks and print their tables as Markdown, each row as it finishes."""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.bench import Bench
from benchmarks.jobs import (
    continuity,
    decoding,
    extraction,
    from_files,
    growth,
    loading,
    other_commands,
    postgres_engine,
    reading,
    served_rows,
    starting,
    verifying,
)
from benchmarks.measure import Failed, Skipped
from benchmarks.rows import COMPARISON_COLUMNS, TIMING_COLUMNS, Row, heading, note

Job = Callable[[Bench], Iterator[Row]]

COMPARISONS: dict[str, Job] = {
    "files": from_files.against_go,
    "release": from_files.against_release,
    "real": from_files.against_zstd,
    "bucket": from_files.from_a_bucket,
    "duckdb": verifying.duckdb_against_go,
    "clickhouse": verifying.clickhouse_against_go,
    "served-rows": served_rows.served_rows,
    "horizon": from_files.horizon,
    "continuity": continuity.continuity,
    "start-up": starting.start_up,
    "follow": starting.follow,
    "growth": growth.growth,
    "cores": from_files.serial_share,
    "extract": extraction.extract,
    "load": loading.load_against_go,
}
TIMINGS: dict[str, Job] = {
    "first-run": starting.first_run,
    "later-run": other_commands.later_run,
    "served-files": other_commands.served_files,
    "postgres": postgres_engine.postgres_engine,
    "decoders": decoding.decoder_families,
    "init-and-repair": other_commands.init_and_repair,
    "reading": reading.reading,
}
COUNT = click.IntRange(min=1)
LEDGERS = click.IntRange(min=100)


@click.command(context_settings={"show_default": True})
@click.argument("jobs", nargs=-1, type=click.Choice([*COMPARISONS, *TIMINGS]))
@click.option(
    "--skip", multiple=True, type=click.Choice([*COMPARISONS, *TIMINGS]), help="A job to leave out."
)
@click.option("--seed", default=2, help="Seed of the workloads. Tune on another.")
@click.option("--small", type=LEDGERS, default=4_000, help="Ledgers in the small workload.")
@click.option("--large", type=LEDGERS, default=40_000, help="Ledgers in the large workload.")
@click.option("--sample", type=LEDGERS, default=200, help="Ledgers for the decoders and the Postgres engine.")
@click.option("--headers", type=LEDGERS, default=65_000_000, help="Ledgers in the headers-only chain.")
@click.option(
    "--served-rows", type=click.IntRange(min=10_000), default=10_000_000, help="Trades in Postgres."
)
@click.option("--repeats", type=COUNT, default=3, help="Runs of each short command.")
@click.option("--large-repeats", type=COUNT, default=3, help="Runs of each command on a large input.")
@click.option("--cores", type=COUNT, default=2, help="Cores given to every program.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Path(tempfile.gettempdir()) / "stellar-bench",
    help="Where workloads and built peers are kept.",
)
def main(jobs: tuple[str, ...], skip: tuple[str, ...], cache: Path, **options: Any) -> None:
    """Run the named JOBS, or all of them. Exits 1 if a command fails or a peer's counts differ from ours."""
    os.environ["DO_NOT_TRACK"] = "1"
    cache.mkdir(parents=True, exist_ok=True)
    failed = []
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
        bench = Bench(cache, Path(scratch), **options)
        for table, columns in (COMPARISONS, COMPARISON_COLUMNS), (TIMINGS, TIMING_COLUMNS):
            chosen = [name for name in table if (name in jobs or not jobs) and name not in skip]
            if chosen:
                click.echo(f"\n{heading(columns)}")
            for name in chosen:
                try:
                    for row in table[name](bench):
                        click.echo(row)
                except Skipped as reason:
                    click.echo(note(name, f"skipped: {reason}", columns))
                except Failed as failure:
                    click.echo(note(name, "**failed**", columns))
                    failure.show()
                    failed.append(name)
    if failed:
        raise Failed(f"No figure for: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
