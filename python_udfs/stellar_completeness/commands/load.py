"""`load`: ledgers from files, a data lake or an RPC server into a Parquet lake."""

import atexit
import gc
import re
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stellar_completeness.chain.networks import check_network, passphrase_of
from stellar_completeness.errors import UserError
from stellar_completeness.lake.remote.keys import KeyLayout
from stellar_completeness.lake.remote.retry import RETRIES

if TYPE_CHECKING:
    from stellar_completeness.lake.store import LoadReport

LEDGER = click.IntRange(1, 2**32 - 1)
LISTED_HOLES = 20


def _key_layout(context: click.Context, option: click.Parameter, text: str | None) -> KeyLayout | None:
    if text is not None and not re.fullmatch(r"[1-9]\d{0,8},[1-9]\d{0,8}", text):
        raise click.BadParameter("give ledgers per batch and batches per partition, such as 1,64000.")
    return KeyLayout(*map(int, text.split(","))) if text else None


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("--lake", required=True, type=click.Path(file_okay=False, path_type=Path), help="Its folder.")
@click.option("--network", default="pubnet", show_default=True, help="A network's name or passphrase.")
@click.option("--from", "first", type=LEDGER, help="The first ledger to load.")
@click.option("--to", "last", type=LEDGER, help="The last ledger to load.")
@click.option("--last", "count", type=LEDGER, help="Load the newest N ledgers of a data lake or RPC server.")
@click.option("--only", type=click.Choice(["soroban"]), help="Keep only Soroban calls' envelopes and events.")
@click.option("--replace", is_flag=True, help="Rewrite ledgers that the lake already holds.")
@click.option("--signed", is_flag=True, help="Read a private bucket with your cloud credentials.")
@click.option(
    "--retries", type=click.IntRange(0, 100), default=RETRIES, show_default=True, help="For each request."
)
@click.option(
    "--key-layout",
    metavar="LEDGERS,BATCHES",
    callback=_key_layout,
    help="Batch and partition sizes of an HTTP data lake without .config.json.  [default: 1,64000]",
)
def command(
    inputs: tuple[str, ...],
    lake: Path,
    network: str,
    first: int | None,
    last: int | None,
    count: int | None,
    only: str | None,
    replace: bool,
    signed: bool,
    retries: int,
    key_layout: KeyLayout | None,
) -> None:
    """Load ledgers into a Parquet lake.

    INPUTS are files and folders of Galexie batches, LedgerCloseMeta (binary streams, or base64 with one
    ledger a line) or saved getLedgers results. Each may be compressed with zstd or gzip.

    Or give one URL: a SEP-54 data lake (s3://, gs://, https://, file://) or a Stellar RPC server
    (rpc+https://). With no range, the lake is continued up to the newest ledger there.
    """
    from stellar_completeness.lake.holdings import held_ranges
    from stellar_completeness.lake.loader import load
    from stellar_completeness.lake.remote.address import Address
    from stellar_completeness.lake.spans import without

    # At exit the collector would go through all that numba imported, for a tenth of a short load's time.
    atexit.register(gc.freeze)
    passphrase, soroban_only = passphrase_of(network), only == "soroban"
    if count is None and not any("://" in name for name in inputs):
        from stellar_completeness.lake.inputs import local_objects

        paths = [click.Path(exists=True).convert(Address(name).url, None, None) for name in inputs]
        files = local_objects([Path(str(path)) for path in paths], passphrase, first, last)
        if (head := next(files, None)) is None:
            raise UserError("The inputs hold no ledger file" + (" in that range." if first or last else "."))
        report = load(chain([head], files), lake, passphrase, first, last, soroban_only, replace)
        wanted = range(first or report.first or 0, (last or report.last or 0) + 1)
    else:
        from stellar_completeness.lake.remote.download import download
        from stellar_completeness.lake.remote.sources import choose_range, open_source

        if len(inputs) > 1:
            raise UserError("A data lake or an RPC server is loaded alone. Give one input.")
        source, held = open_source(inputs[0], retries, signed, key_layout), held_ranges(lake)
        check_network(source.passphrase, passphrase, source.address)
        wanted = choose_range(source, first, last, count, held[-1][1] if held else None)
        if not wanted:
            click.echo(f"Nothing to load: there are no ledgers after {wanted.start - 1} to fetch.")
            return
        skipped = [] if replace else held
        with closing(download(source, list(without(source.available(wanted), skipped)))) as objects:
            report = load(
                objects,
                lake,
                passphrase,
                wanted[0],
                wanted[-1],
                soroban_only,
                replace,
                has_progress_bar=False,
            )
        report.already_held = len(wanted) - sum(map(len, without(wanted, skipped)))
    _print_report(report, lake, wanted, list(without(wanted, held_ranges(lake))))


def _print_report(report: "LoadReport", lake: Path, wanted: range, holes: list[range]) -> None:
    held = f"; it already held {report.already_held:,}"
    if report.replaced:
        held = f". They replace {report.replaced:,} that it held, {report.changed:,} with another hash"
    click.echo(f"Loaded {report.written:,} ledgers into {lake}{held}.")
    if report.conflicting:
        click.echo(
            f"Warning: {report.conflicting:,} ledgers, from {report.first_conflict} on, were held with "
            "another hash. Both versions are kept. Load the right ones with --replace.",
            err=True,
        )
    if holes:
        listed = [f"{hole[0]}-{hole[-1]}" if len(hole) > 1 else str(hole[0]) for hole in holes[:LISTED_HOLES]]
        more = f" and {len(holes) - LISTED_HOLES:,} more" if len(holes) > LISTED_HOLES else ""
        click.echo(
            f"Warning: the lake lacks {sum(map(len, holes)):,} of the ledgers from {wanted[0]} to "
            f"{wanted[-1]}. Holes: {', '.join(listed)}{more}.",
            err=True,
        )
