"""`feeds`: the freshness and liveness of off-chain feeds, which needs no lake."""

from pathlib import Path

import click

from stellar_completeness.commands.options import json_option, layout_option, workdir_option
from stellar_completeness.commands.terminal import echo_json
from stellar_completeness.errors import UserError


@click.command()
@click.option("--served", required=True, metavar="DIR|URL", help="The indexer's tables.")
@layout_option
@workdir_option
@json_option
def command(served: str, layout: str | None, workdir: Path, as_json: bool) -> None:
    """Check that each off-chain feed is fresh and alive. This is no part of a verdict.

    Exits 0 if all are, 1 if one is stale or silent, and 2 if there is none to check.
    """
    from stellar_completeness.runs.side_checks import run_side_check

    feeds, text = run_side_check("completeness_feeds", {"served": served, "layout": layout}, workdir)
    if not feeds:
        raise UserError(f"{served} holds no row of an off-chain feed that the layout lists under `feeds`.")
    if as_json:
        echo_json(sorted(feeds, key=lambda row: (row["domain"], row["feed"])))
    else:
        click.echo(text.strip())
    raise SystemExit(0 if all(row["is_fresh"] and row["is_live"] is not False for row in feeds) else 1)
