"""`stellar-completeness install-udfs`"""

from pathlib import Path

import click

from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.engines.clickhouse_udfs import write_udfs
from stellar_completeness.engines.hosting import Hosting
from stellar_completeness.engines.servers import require_extra
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import parse_url

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("install-udfs")
@click.argument("url", required=False)
@click.option("--clickhouse-dir", type=FOLDER, help="ClickHouse's configuration folder, in place of a URL.")
@click.option(
    "--scripts-dir", type=FOLDER, help="ClickHouse's user_scripts_path. [default: --clickhouse-dir]"
)
@click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of your own decoders, at a path that the server can read.",
)
@click.option(
    "--allow-served",
    multiple=True,
    metavar="URL",
    help="A Postgres that this server may read served rows from.",
)
@click.option(
    "--allow-read",
    multiple=True,
    metavar="PLACE",
    help="A lake folder, history archive, layout or registry that this server may read.",
)
@click.option("--grant", "roles", multiple=True, metavar="ROLE", help="A Postgres role that will run verify.")
@click.option(
    "--python-path",
    multiple=True,
    type=FOLDER,
    help="Where the Postgres server finds this package and its dependencies. [default: this environment]",
)
def command(
    url: str | None,
    clickhouse_dir: Path | None,
    scripts_dir: Path | None,
    plugins: tuple[Path, ...],
    allow_served: tuple[str, ...],
    allow_read: tuple[str, ...],
    roles: tuple[str, ...],
    python_path: tuple[Path, ...],
) -> None:
    """Install the decoders in the Postgres at URL, or write ClickHouse's files for them."""
    if (url is None) == (clickhouse_dir is None):
        raise click.UsageError("Give either a postgresql:// URL or --clickhouse-dir.")
    if clickhouse_dir and (roles or python_path):
        raise click.UsageError("--grant and --python-path are for Postgres.")
    if url and scripts_dir:
        raise click.UsageError("--scripts-dir is for ClickHouse.")
    hosting = Hosting(plugins, tuple(map(parse_url, allow_served)), allow_read)
    if allow_served:
        require_extra("postgres")
    # A faulty plug-in is refused here, not in the middle of a run on the server.
    load_catalogue([str(path) for path in plugins])

    if clickhouse_dir:
        for path in write_udfs(clickhouse_dir, scripts_dir or clickhouse_dir, hosting):
            click.echo(f"Wrote {path}")
    elif url:
        _install_in_postgres(url, hosting, python_path, roles)


def _install_in_postgres(
    text: str, hosting: Hosting, python_path: tuple[Path, ...], roles: tuple[str, ...]
) -> None:
    url = parse_url(text)
    if url.engine != "postgres":
        raise UserError(
            "ClickHouse reads its UDFs from files. On each server, run with --clickhouse-dir DIR."
        )
    require_extra("postgres")
    from stellar_completeness.engines.postgres_udfs import SCHEMA, default_python_path, install_udfs

    install_udfs(url, hosting, python_path or default_python_path(), roles)
    click.echo(f"Installed the UDFs in the schema {SCHEMA} of {url.address}")
