"""`sources`: lists the catalogue."""

import json

import click

from stellar_completeness.commands.options import plugin_option
from stellar_completeness.decoders.catalogue import load_catalogue


@click.command()
@plugin_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the columns of each kind of row.")
def command(plugins: tuple[str, ...], as_json: bool) -> None:
    """List the sources that can be verified."""
    sources = load_catalogue(plugins).values()
    if as_json:
        rows = [
            {
                "source": source.name,
                "description": source.description,
                "genesis_ledger": source.genesis,
                "is_pubnet_only": source.pubnet_only,
                "reads": source.reads,
                "roles": source.roles,
                "row_kinds": source.row_kinds,
            }
            for source in sources
        ]
        click.echo(json.dumps(rows, indent=2))
        return
    click.echo(f"{'source':<16} {'genesis':>9}  {'reads':<12} description")
    for source in sources:
        click.echo(f"{source.name:<16} {source.genesis:>9}  {source.reads:<12} {source.description}")
