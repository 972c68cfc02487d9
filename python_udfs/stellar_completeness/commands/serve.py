"""`serve`: the coverage API, the metrics and the report."""

import ipaddress
import socket
from pathlib import Path

import click
import uvicorn

from stellar_completeness.api.app import make_app
from stellar_completeness.commands.options import store_option, workdir_option
from stellar_completeness.errors import UserError
from stellar_completeness.results.location import Location

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="On loopback, also answer requests for this name, as a proxy passes them on. Repeatable.",
)
@store_option
@workdir_option
def command(port: int, host: str, names: tuple[str, ...], store: str | None, workdir: Path) -> None:
    """Serve /v1/coverage, /v1/findings, /metrics and the report, always of the latest verdict."""
    location = Location(workdir, store)
    location.store()  # refuses a mistaken --store now, not at each request
    if any("*" in name for name in names):
        raise UserError("--allow-host takes a whole name, with no *.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    address, port = listener.getsockname()[:2]
    shown = f"[{address}]" if ":" in address else address
    # On loopback, checking the name keeps web pages from reading the API by rebinding a name of theirs.
    allowed = [*LOOPBACK_NAMES, shown, *names] if ipaddress.ip_address(address).is_loopback else ["*"]
    click.echo(f"Serving on http://{shown}:{port}")
    uvicorn.Server(uvicorn.Config(make_app(location, allowed), log_level="warning")).run([listener])
