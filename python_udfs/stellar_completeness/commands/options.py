"""Options that several commands share."""

from pathlib import Path

import click

workdir_option = click.option(
    "--workdir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".stellar-completeness",
    show_default=True,
    help="Where history, reusable results, compiled SQL and logs are kept.",
)

store_option = click.option(
    "--store",
    metavar="FILE|URL",
    help="Where a plain `dbt build` left its verdicts, such as demo.duckdb.  [default: where `verify` did]",
)

plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="A Python file that defines a source. Repeatable.",
)
