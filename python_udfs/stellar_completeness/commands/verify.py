"""`verify`: runs the dbt project, with a flag for each var."""

from pathlib import Path
from typing import Any

import click

from stellar_completeness.commands.options import layout_option, plugin_option, use_plugins, workdir_option
from stellar_completeness.commands.terminal import echo_json
from stellar_completeness.errors import UserError


def _per_source(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if ":" not in pair:
            raise click.BadParameter(f"{pair!r} is not SOURCE:LEDGER")
    return {source: ledger for source, _, ledger in (pair.partition(":") for pair in pairs)}


@click.command()
@click.option(
    "--lake",
    required=True,
    metavar="DIR|URL",
    help="The ledgers: files, a bucket, an RPC server, a lake folder, or a ClickHouse or Postgres URL.",
)
@click.option(
    "--served", metavar="DIR|FILE|URL", help="The indexer's tables. Without it, the lake alone is judged."
)
@layout_option
@click.option(
    "--source", "sources", multiple=True, metavar="NAME", help="Judge only this source. Repeatable."
)
@click.option(
    "--from", "from_ledger", type=click.IntRange(min=1), metavar="N", help="Raise every genesis to N."
)
@click.option("--to", "to_ledger", metavar="M|lake", help="The tip.  [default: the highest ledger witnessed]")
@click.option(
    "--last", "last_ledgers", type=click.IntRange(min=1), metavar="N", help="Only the last N ledgers."
)
@click.option("--since", "closed_within", metavar="2h", help="Only the ledgers that closed this recently.")
@click.option("--follow", is_flag=True, help="Keep verifying as ledgers close, until a signal.")
@click.option(
    "--registry", metavar="FILE", help="A CSV of contracts to admit to a source, or exclude from it."
)
@click.option(
    "--trusted-hash", "trusted_hashes", multiple=True, metavar="LEDGER:HEX", help="An anchor. Repeatable."
)
@click.option("--archive", metavar="DIR|URL", help="A history archive whose headers are anchors.")
@click.option(
    "--require-evidence",
    type=click.Choice(["linked", "counted", "hashed", "anchored"]),
    help="Fail a source whose evidence is weaker.",
)
@click.option(
    "--hash-proof/--no-hash-proof", default=True, help="Recompute the chain's hashes.  [default: on]"
)
@click.option(
    "--network", metavar="NAME", help="pubnet, testnet, futurenet or a passphrase.  [default: the lake's]"
)
@click.option(
    "--lake-format", type=click.Choice(["parquet", "stellarindex", "ingest_log"]), help="For a server."
)
@click.option(
    "--signed", "signed_requests", is_flag=True, help="Read a private bucket with your cloud credentials."
)
@click.option(
    "--retries", "request_retries", type=click.IntRange(0, 100), help="For each request.  [default: 8]"
)
@click.option("--key-layout", metavar="LEDGERS,BATCHES", help="For an HTTP data lake without .config.json.")
@click.option(
    "--settle-ledgers", type=click.IntRange(min=0), metavar="N", help="Leave out the newest N ledgers."
)
@click.option("--genesis", multiple=True, metavar="SOURCE:N", callback=_per_source, help="Declare a genesis.")
@click.option(
    "--projected-from",
    multiple=True,
    metavar="SOURCE:N",
    callback=_per_source,
    help="Where its served rows start.",
)
@click.option(
    "--detail-ledgers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Ledgers listed row by row.  [default: 50]",
)
@click.option("--accepted-findings", metavar="FILE", help="A CSV of known defects, each with an expiry.")
@click.option(
    "--fail-on",
    type=click.Choice(["any", "new"]),
    help="With `new`, accepted findings do not fail the run.  [default: any]",
)
@click.option(
    "--feeds/--no-feeds", default=None, help="Check off-chain feeds.  [default: unless --source is given]"
)
@click.option("--hubble", metavar="FILE|TABLE", help="Also cross-check SDEX trades with this Hubble export.")
@click.option(
    "--max-verdict-age-minutes", type=int, metavar="N", help="An older verdict is stale.  [default: 1560]"
)
@click.option(
    "--max-cursor-silence-minutes",
    type=int,
    metavar="N",
    help="So is one whose cursor stalls.  [default: 10]",
)
@click.option(
    "--max-cursor-distance-ledgers", type=int, metavar="N", help="Or is far from its tip.  [default: 34560]"
)
@click.option(
    "--clear-open-findings", is_flag=True, help="Forget earlier runs' findings that are still open."
)
@click.option("--full-refresh", is_flag=True, help="Reuse nothing from earlier runs.")
@plugin_option
@workdir_option
@click.option("--json", "as_json", is_flag=True, help="Print the snapshots and findings as JSON.")
def command(
    workdir: Path, plugins: tuple[str, ...], full_refresh: bool, follow: bool, as_json: bool, **settings: Any
) -> None:
    """Judge each source, and name what is wrong.

    Exits 0 if every selected source that applies is complete, 1 if one is not, and 2 with no verdict.
    """
    from stellar_completeness.runs import following, runner

    def show(verdict: runner.Verdict) -> None:
        outcome = [(row["status"], row["is_passing"], row["open_finding_count"]) for row in verdict.sources]
        if as_json:
            echo_json({"sources": verdict.sources, "findings": verdict.findings})
        elif outcome in last_outcome:
            state = "passes" if verdict.passes else "FAILS"
            click.echo(f"Tip {verdict.sources[0]['tip_ledger']}: no change, and it still {state}.")
        else:
            click.echo(verdict.text.strip())
        last_outcome[:] = [outcome]
        if not verdict.applies:
            raise UserError("No selected source applies to this lake and range.")

    last_outcome: list[object] = []
    use_plugins(plugins, bool(runner.server_of(settings["lake"])))
    given = {name: list(value) if isinstance(value, tuple) else value for name, value in settings.items()}
    if follow and (settings["to_ledger"] or "lake") != "lake":
        raise UserError("--follow moves with the tip, so it takes no --to ledger.")
    if follow:
        raise SystemExit(following.follow(given, workdir, full_refresh, show))
    show(verdict := runner.verify(given, workdir, full_refresh))
    raise SystemExit(verdict.exit_status)
