"""`publish`: hands the latest verdicts to a StellarIndex, whose own API then serves them."""

from pathlib import Path

import click

from stellar_completeness.commands.options import store_option, workdir_option
from stellar_completeness.engines.servers import require_extra
from stellar_completeness.errors import UserError
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.urls import parse_url


@click.command()
@click.argument("url")
@click.option("--allow-partial-history", is_flag=True, help="Publish a run whose --from raised a genesis.")
@store_option
@workdir_option
def command(url: str, allow_partial_history: bool, store: str | None, workdir: Path) -> None:
    """Upsert the latest verdicts into completeness_snapshots in StellarIndex's Postgres at URL.

    Exits 0 if every row was written, 1 if one was kept because it is newer, and 2 if nothing was.
    """
    target = parse_url(url)
    if target.engine != "postgres":
        raise UserError("StellarIndex keeps its verdicts in Postgres. Give a postgresql:// URL.")
    require_extra(target.engine)
    from stellar_completeness.results.publishing import publish

    written = publish(Results(Location(workdir, store)), target, allow_partial_history)
    click.echo(f"Published {sum(written.values())} of {len(written)} rows to {target.address}.")
    if kept := [source for source, is_written in written.items() if not is_written]:
        click.echo(f"Kept as stored, with a later time or a higher tip: {', '.join(kept)}.")
        raise SystemExit(1)
