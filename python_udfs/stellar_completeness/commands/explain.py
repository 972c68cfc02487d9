"""`explain`: one ledger, as the chain holds it and as it is served."""

from dataclasses import asdict
from pathlib import Path

import click

from stellar_completeness.commands.options import (
    json_option,
    latest_results,
    plugin_option,
    source_option,
    store_option,
    whole_lake_option,
    workdir_option,
)
from stellar_completeness.commands.terminal import echo_json, echo_text
from stellar_completeness.explain.text import lines


@click.command()
@click.argument("ledger", type=click.IntRange(min=1))
@source_option
@click.option(
    "--all", "shows_all", is_flag=True, help="List every operation, not only the first that differ."
)
@whole_lake_option
@plugin_option
@store_option
@workdir_option
@json_option
def command(
    ledger: int,
    sources: tuple[str, ...],
    shows_all: bool,
    lake: str | None,
    plugins: tuple[str, ...],
    store: str | None,
    workdir: Path,
    as_json: bool,
) -> None:
    """Show what the chain holds at LEDGER, what is served, and the difference.

    Both sides are read now, with the settings, the contracts and the plug-ins of the latest run.
    """
    from stellar_completeness.explain.ledger import explain

    explained = explain(latest_results(workdir, store, plugins), ledger, sources, lake)
    if as_json:
        echo_json(asdict(explained))
    else:
        echo_text("\n".join(lines(explained, shows_all)))
