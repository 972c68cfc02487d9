"""`report`: the latest verdict as one HTML file."""

from pathlib import Path

import click

from stellar_completeness.commands.options import out_option, store_option, workdir_option
from stellar_completeness.report.page import FINDINGS_PER_GROUP, render
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results


@click.command()
@out_option
@click.option(
    "--max-findings",
    type=click.IntRange(1, 100_000),
    default=FINDINGS_PER_GROUP,
    show_default=True,
    help="Rows listed for each source and kind of finding. All are counted and drawn.",
)
@store_option
@workdir_option
def command(out: Path, max_findings: int, store: str | None, workdir: Path) -> None:
    """Write the latest verdict as one self-contained HTML file."""
    out.write_text(render(Results(Location(workdir, store)), max_findings), encoding="utf-8")
    click.echo(f"Wrote {out}.")
