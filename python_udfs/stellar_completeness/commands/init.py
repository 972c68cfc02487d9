"""`init`: drafts the layout of a user's own tables."""

from pathlib import Path
from typing import Any

import click

from stellar_completeness.commands.options import plugin_option, use_plugins
from stellar_completeness.commands.terminal import echo_text
from stellar_completeness.errors import UserError


@click.command()
@click.option(
    "--lake",
    required=True,
    metavar="DIR|URL",
    help="The ledgers: files, a bucket, an RPC server or a lake folder.",
)
@click.option("--served", required=True, metavar="DIR|FILE|URL", help="The indexer's tables.")
@click.option(
    "--table",
    "tables",
    multiple=True,
    metavar="NAME",
    help="Draft this table. Repeatable.  [default: every table]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="layout.yml",
    show_default=True,
    help="The layout file to write.",
)
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@click.option(
    "--from", "from_ledger", type=click.IntRange(min=1), metavar="N", help="Sample no ledger below N."
)
@click.option(
    "--to",
    "to_ledger",
    type=click.IntRange(min=1),
    metavar="M",
    help="Sample the table's newest ledgers up to M.",
)
@click.option(
    "--network", metavar="NAME", help="pubnet, testnet, futurenet or a passphrase.  [default: the lake's]"
)
@click.option(
    "--signed", "signed_requests", is_flag=True, help="Read a private bucket with your cloud credentials."
)
@click.option(
    "--retries", "request_retries", type=click.IntRange(0, 100), help="For each request.  [default: 8]"
)
@click.option("--key-layout", metavar="LEDGERS,BATCHES", help="For an HTTP data lake without .config.json.")
@plugin_option
def command(
    tables: tuple[str, ...], out: Path, force: bool, plugins: tuple[str, ...], **settings: Any
) -> None:
    """Draft the layout of your own tables, by matching their values with the chain's.

    Prints what it matched, what you must confirm, and the `verify` command to run next.
    """
    if out.exists() and not force:
        raise UserError(f"{out} exists. Give --force to replace it, or choose another --out.")
    if not out.parent.is_dir():
        raise UserError(f"There is no folder {out.parent} for --out.")
    from stellar_completeness.drafting.draft import draft
    from stellar_completeness.drafting.layout_file import layout_text
    from stellar_completeness.drafting.summary import summary

    use_plugins(plugins, is_on_server=False)
    drafted = draft(settings, tables)
    has_built_in = any(like.sources for like in drafted.built_in)
    if (tables and drafted.reasons) or not (drafted.entries or has_built_in):
        echo_text("\n".join(f"{name}: not drafted. {reason}" for name, reason in drafted.reasons.items()))
        raise UserError("No layout was written.")
    told = summary(drafted, settings, plugins, f"./{out}" if str(out).isidentifier() else str(out))
    if drafted.entries:
        out.write_text(layout_text(drafted), encoding="utf-8")
    echo_text(told)
