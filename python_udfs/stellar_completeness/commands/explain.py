"""`explain`: one ledger, as the chain holds it and as it is served."""

from dataclasses import asdict
from pathlib import Path

import click

from stellar_completeness.commands.options import (
    json_option,
    plugin_option,
    store_option,
    use_plugins,
    workdir_option,
)
from stellar_completeness.commands.terminal import echo_json, echo_text
from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.explain.text import lines
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results


@click.command()
@click.argument("ledger", type=click.IntRange(min=1))
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Only this source. Repeatable.")
@click.option(
    "--all", "shows_all", is_flag=True, help="List every operation, not only the first that differ."
)
@plugin_option
@store_option
@workdir_option
@json_option
def command(
    ledger: int,
    sources: tuple[str, ...],
    shows_all: bool,
    plugins: tuple[str, ...],
    store: str | None,
    workdir: Path,
    as_json: bool,
) -> None:
    """Show what the chain holds at LEDGER, what is served, and the difference.

    Both sides are read now, with the settings and the gate of the latest run.
    """
    from stellar_completeness.explain.ledger import explain

    results = Results(Location(workdir, store))
    use_plugins(plugins, not isinstance(results.store, DuckDbStore))
    explained = explain(results, ledger, sources)
    if as_json:
        echo_json(asdict(explained))
    else:
        echo_text("\n".join(lines(explained, shows_all)))
