"""Options that several commands share."""

import os
from pathlib import Path

import click

from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.errors import UserError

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

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

layout_option = click.option(
    "--layout", metavar="NAME|FILE", help="How those tables hold the rows.  [default: stellarindex]"
)

out_option = click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)


def use_plugins(plugins: tuple[str, ...], is_on_server: bool) -> None:
    """Name the plug-ins to the UDFs of this process."""
    if plugins and is_on_server:
        raise UserError("A server runs the plug-ins that it was given by `install-udfs --plugin FILE`.")
    if plugins:
        os.environ[PLUGINS_VARIABLE] = os.pathsep.join(plugins)
