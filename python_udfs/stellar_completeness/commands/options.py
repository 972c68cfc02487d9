"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.errors import UserError

if TYPE_CHECKING:
    from stellar_completeness.results.reader import Results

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

source_option = click.option(
    "--source", "sources", multiple=True, metavar="NAME", help="Only this source. Repeatable."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

layout_option = click.option(
    "--layout", metavar="NAME|FILE", help="How those tables hold the rows.  [default: stellarindex]"
)

out_option = click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)

whole_lake_option = click.option(
    "--lake",
    metavar="URL",
    help="The latest run's URL again, if it may hold a key and so was not kept whole.",
)


def latest_results(workdir: Path, store: str | None, plugins: tuple[str, ...]) -> "Results":
    """Puts in use the plug-ins that are given, or else that run's. Another's store names no code to run."""
    from stellar_completeness.engines.duckdb_store import DuckDbStore
    from stellar_completeness.results.location import Location
    from stellar_completeness.results.reader import Results

    results = Results(Location(workdir, store))
    is_on_server = not isinstance(results.store, DuckDbStore)
    recorded = tuple(row["name"] for row in results.facts("plugin") if not is_on_server)
    if recorded and store and not plugins:
        raise UserError(f"That run used the plug-in {recorded[0]}. Give it again with --plugin.")
    use_plugins(plugins or recorded, is_on_server)
    return results


def use_plugins(plugins: tuple[str, ...], is_on_server: bool) -> None:
    """Name the plug-ins to the UDFs of this process."""
    if plugins and is_on_server:
        raise UserError("A server runs the plug-ins that it was given by `install-udfs --plugin FILE`.")
    if plugins:
        os.environ[PLUGINS_VARIABLE] = os.pathsep.join(plugins)
