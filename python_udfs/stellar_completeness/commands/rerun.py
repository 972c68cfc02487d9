"""`rerun`: an auditor's repeat of a recorded run."""

from pathlib import Path
from urllib.parse import quote, urlencode

import click

from stellar_completeness.commands.options import plugin_option, use_plugins
from stellar_completeness.commands.terminal import echo_text
from stellar_completeness.errors import UserError
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.results.run_record import FORMAT_VERSION, RunRecord, differences
from stellar_completeness.settings.urls import parse_url

PLACES = ("lake", "served", "archive")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lake", required=True, metavar="DIR|URL", help="The ledgers, or your copy of them.")
@click.option("--served", metavar="DIR|FILE|URL", help="The served tables, if the run had any.")
@click.option("--archive", metavar="DIR|URL", help="The history archive, if the run had one.")
@plugin_option
@click.option(
    "--workdir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".stellar-completeness/rerun",
    show_default=True,
    help="Keep it apart from the regular runs' folder, whose latest verdict it would replace.",
)
def command(file: Path, plugins: tuple[str, ...], workdir: Path, **places: str | None) -> None:
    """Repeat the run in a record, reusing nothing, and name each input and range that has changed.

    Exits 0 if data, findings and verdicts are as recorded, 1 if they are not, and 2 with no verdict.
    """
    from stellar_completeness.runs.runner import server_of, verify

    recorded = RunRecord.read(file)
    # A record may come from anyone, so the places that it names are never opened unasked.
    for name in PLACES:
        if name in recorded.settings and not places[name]:
            raise UserError(f"The recorded run read {recorded.settings[name]!r}. Give --{name} too.")
        if places[name] and name not in recorded.settings:
            raise UserError(f"The recorded run had no --{name}.")
    lake = str(places["lake"])
    use_plugins(plugins, bool(server_of(lake)))
    own: dict[str, object] = {
        "lake": _in_own_schema(lake) if server_of(lake) else lake,
        "to_ledger": recorded.tip_ledger,
        "feeds": False,
    }
    # The copy may be kept in another form. Only an ingest log has to be asked for.
    if recorded.settings.get("lake_format") != "ingest_log":
        own["lake_format"] = None
    # This release has sources that an earlier one could not have judged.
    if recorded.format_version < FORMAT_VERSION:
        own["sources"] = recorded.settings.get("sources") or list(recorded.verdicts)
    verify(recorded.settings | places | own, workdir, full_refresh=True)

    repeated = RunRecord.of(Results(Location(workdir)))
    found = list(differences(recorded, repeated))
    for difference in found:
        echo_text(difference.text)
    if any(difference.is_decisive for difference in found):
        click.echo("Not reproduced.")
        raise SystemExit(1)
    total = sum(outcome.finding_count for outcome in recorded.verdicts.values())
    data = "data, " if recorded.is_comparable_with(repeated) else ""
    click.echo(
        f"Reproduced: the same {data}{len(recorded.verdicts)} verdict(s) and {total} finding(s), "
        f"to ledger {recorded.tip_ledger}."
    )


def _in_own_schema(lake: str) -> str:
    """On a server, a repeat must not become the latest verdict of the regular runs."""
    url = parse_url(lake)
    options = url.options | {"work_schema": f"{url.work_schema}_rerun"}
    return f"{lake.partition('?')[0]}?{urlencode(options, quote_via=quote)}"
