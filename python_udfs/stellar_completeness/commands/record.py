"""`record`: writes what a run rested on to a file, for `rerun`."""

from contextlib import nullcontext
from pathlib import Path

import click

from stellar_completeness.commands.options import out_option, store_option, workdir_option
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.results.run_record import RunRecord
from stellar_completeness.runs.runner import only_run_in


@click.command()
@out_option
@click.option(
    "--run",
    "number",
    type=click.IntRange(1, 2**31),
    metavar="N",
    help="Its run_number.  [default: the latest]",
)
@store_option
@workdir_option
def command(out: Path, number: int | None, store: str | None, workdir: Path) -> None:
    """Write a run's settings, versions, contracts and fingerprints, so that anyone can run it again."""
    # An earlier run is read from the store itself, which a build may be holding.
    with only_run_in(workdir) if number and not store and workdir.is_dir() else nullcontext():
        record = RunRecord.of(Results(Location(workdir, store), number))
    out.write_text(record.text(), encoding="utf-8")
    click.echo(f"Wrote the record of run {record.run_id}, to ledger {record.tip_ledger}, to {out}.")
