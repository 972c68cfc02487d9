"""`repair`: the right rows of every ledger that differs, and a script that puts them in place."""

import shlex
from pathlib import Path

import click

from stellar_completeness.commands.options import (
    latest_results,
    plugin_option,
    source_option,
    store_option,
    whole_lake_option,
    workdir_option,
)
from stellar_completeness.commands.terminal import echo_text


@click.command()
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write."
)
@source_option
@whole_lake_option
@plugin_option
@store_option
@workdir_option
def command(
    out: Path,
    sources: tuple[str, ...],
    lake: str | None,
    plugins: tuple[str, ...],
    store: str | None,
    workdir: Path,
) -> None:
    """Write the right rows of every ledger that differs, and SQL that puts them in place.

    Both sides are read now, with the settings of the latest run. No served row is changed. Exits 0 if what
    is written mends every difference, and 1 if some are left.
    """
    from stellar_completeness.repair.files import LEDGERS, SCRIPT
    from stellar_completeness.repair.statements import HOW_TO_APPLY
    from stellar_completeness.repair.writing import write_repair

    repair = write_repair(latest_results(workdir, store, plugins), out, sources, lake)
    lines = [f"Wrote to {out}:", *repair.done] if repair.done else []
    if repair.engine:
        how = HOW_TO_APPLY[repair.engine].format(shlex.quote(str(out / SCRIPT)))
        lines.append(f"Nothing was changed. Read the script, apply it, and run `verify` again:\n  {how}")
    if repair.is_of_files:
        lines.append(
            f"Files take no SQL. {LEDGERS} lists the ledgers: for each that is not skipped, remove that\n"
            "source's rows from the table, and add those of the CSV. Then run `verify` again."
        )
    echo_text("\n".join(lines + repair.left) or "No served row differs, so there is nothing to repair.")
    raise SystemExit(int(bool(repair.left)))
