"""The `stellar-completeness` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from stellar_completeness.errors import NO_VERDICT, cause_of

COMMANDS = (
    "load",
    "init",
    "verify",
    "sources",
    "explain",
    "repair",
    "report",
    "serve",
    "record",
    "rerun",
    "publish",
    "feeds",
    "hubble-check",
    "install-udfs",
)


class NoVerdict(click.ClickException):
    exit_code = NO_VERDICT


class Commands(click.Group):
    """Imports a command only when it is used, and turns any failure into one message and exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"stellar_completeness.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(NO_VERDICT) from None
        except KeyboardInterrupt:
            raise NoVerdict("Interrupted.") from None
        except Exception as error:
            raise NoVerdict(cause_of(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="stellar-completeness")
def main() -> None:
    """Prove a Stellar indexer's data complete, or name the ledger and event that is wrong."""
    # Importing dbt makes a million objects that live to the end. Scanning them for cycles is wasted time.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    # No command does linear algebra, and the threads that numpy starts for it would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
