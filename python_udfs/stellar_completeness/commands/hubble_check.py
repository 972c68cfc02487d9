"""`hubble-check`: served SDEX trades against an export of Hubble's, which needs no lake."""

from pathlib import Path
from typing import Any

import click

from stellar_completeness.commands.options import json_option, layout_option, workdir_option
from stellar_completeness.commands.terminal import echo_json

LEDGER = click.IntRange(min=1)


@click.command()
@click.argument("hubble", metavar="EXPORT")
@click.option("--served", required=True, metavar="DIR|URL", help="The indexer's tables.")
@layout_option
@click.option("--from", "from_ledger", type=LEDGER, metavar="N", help="[default: the export's first ledger]")
@click.option("--to", "to_ledger", type=LEDGER, metavar="M", help="[default: the export's last ledger]")
@workdir_option
@json_option
def command(workdir: Path, as_json: bool, **settings: Any) -> None:
    """Compare SDEX counts and sums per ledger with Hubble's. This is no part of a verdict.

    EXPORT is a CSV or Parquet file, or on ClickHouse a table. Exits 0 if they agree, and 1 if not.
    """
    from stellar_completeness.runs.side_checks import run_side_check

    rows, text = run_side_check("hubble_cross_check", settings | {"sources": ["sdex"]}, workdir)
    rows.sort(key=lambda row: (row["subject"] != "range", row["first_ledger"]))
    if as_json:
        echo_json(rows)
    else:
        click.echo(text.strip())
    raise SystemExit(1 if rows[0]["differing_ledger_count"] else 0)
