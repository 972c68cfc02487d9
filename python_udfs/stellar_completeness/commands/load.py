"""`load`: ledger files into a Parquet lake."""

from itertools import chain
from pathlib import Path

import click

from stellar_completeness.errors import UserError
from stellar_completeness.networks import passphrase_of

LEDGER = click.IntRange(1, 2**32 - 1)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--lake", required=True, type=click.Path(file_okay=False, path_type=Path), help="Its folder.")
@click.option("--network", default="pubnet", show_default=True, help="A network's name or passphrase.")
@click.option("--from", "first", type=LEDGER, help="The first ledger to load.")
@click.option("--to", "last", type=LEDGER, help="The last ledger to load.")
@click.option("--only", type=click.Choice(["soroban"]), help="Keep only Soroban calls' envelopes and events.")
@click.option("--replace", is_flag=True, help="Rewrite ledgers that the lake already holds.")
def command(
    inputs: tuple[Path, ...],
    lake: Path,
    network: str,
    first: int | None,
    last: int | None,
    only: str | None,
    replace: bool,
) -> None:
    """Load ledger files and folders into a Parquet lake.

    INPUTS are Galexie batches, LedgerCloseMeta (binary, or base64 with one ledger a line) or saved
    getLedgers results. Each may be compressed with zstd or gzip.
    """
    from stellar_completeness.lake.inputs import local_objects
    from stellar_completeness.lake.loader import load
    from stellar_completeness.lake.store import held_ranges

    passphrase = passphrase_of(network)
    objects = local_objects(inputs, passphrase, first, last)
    if (head := next(objects, None)) is None:
        raise UserError("The inputs hold no ledger file" + (" in that range." if first or last else "."))
    report = load(chain([head], objects), lake, passphrase, first, last, only == "soroban", replace)

    click.echo(f"Loaded {report.written:,} ledgers into {lake}; it already held {report.already_held:,}.")
    if report.conflicting:
        click.echo(
            f"Warning: {report.conflicting:,} ledgers, from {report.first_conflict} on, were held with "
            "another hash. Both versions are kept. Load the right ones with --replace.",
            err=True,
        )
    low, high = first or report.first or 0, last or report.last or 0
    held = sum(max(0, min(end, high) - max(start, low) + 1) for start, end in held_ranges(lake))
    if missing := high - low + 1 - held:
        click.echo(f"Warning: the lake lacks {missing:,} of the ledgers from {low} to {high}.", err=True)
