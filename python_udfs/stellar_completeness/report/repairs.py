"""The repair plan: its steps in the order in which to take them, each with its commands."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from stellar_completeness.engines.store import Row
from stellar_completeness.lake.manifest import MANIFEST_FILE
from stellar_completeness.report.words import ACTIONS
from stellar_completeness.results.location import DEFAULT_WORKDIR
from stellar_completeness.results.open_findings import Carried
from stellar_completeness.results.reader import Results

RANGES_PER_TABLE = 200


@dataclass(frozen=True)
class Step:
    action: str
    tables: list[list[Row]]  # the first ranges of each source and table, which all carry its totals
    commands: list[str]


def repair_steps(results: Results) -> list[Step]:
    if not results.has("completeness_repairs"):
        return []
    rows = results.query(
        f"""
        select * from (
            select
                repairs.*,
                count(*) over (partition by action, source, target) as range_count,
                sum(ledger_count) over (partition by action, source, target) as ledger_total,
                row_number() over (partition by action, source, target order by first_ledger) as place
            from {results.relation("completeness_repairs")} as repairs
            where run_id = '{results.run["run_id"]}'
        ) as numbered
        where place <= {RANGES_PER_TABLE}
        order by source, target, place
        """
    )
    steps = []
    for action in ACTIONS:
        if ranges := [row for row in rows if row["action"] == action]:
            tables = [list(table) for _, table in groupby(ranges, itemgetter("source", "target"))]
            steps.append(Step(action, tables, _commands(results, action, tables)))
    return steps


def rechecks(carried: Mapping[str, Carried]) -> list[str]:
    """The flags of `verify` that cover each source's earlier findings."""
    return [
        shlex.join(["--source", name, "--from", str(open_.first_ledger), "--to", str(open_.last_ledger)])
        for name, open_ in carried.items()
    ]


def command(results: Results, *arguments: object) -> str:
    """A command that reads this same store."""
    location = results.location
    place = [] if location.workdir == DEFAULT_WORKDIR else ["--workdir", location.workdir]
    return _line(*arguments, *place, *(["--store", location.given] if location.given else []))


def _commands(results: Results, action: str, tables: list[list[Row]]) -> list[str]:
    run = results.run
    if action == "reingest" and _is_our_lake(run["lake"]):
        network = [] if run["network"] == "pubnet" else ["--network", results.settings["network"]]
        load = ["load", "LEDGERS", "--lake", run["lake"], *network, "--replace"]
        return [_line(*load, "--from", row["first_ledger"], "--to", row["last_ledger"]) for row in tables[0]]
    if action == "reproject":
        return [command(results, "repair", "--out", "repair")]
    if action == "update_decoder":
        return [
            command(results, "explain", row["first_ledger"], "--source", row["source"]) for row, *_ in tables
        ]
    return [_line("sources")] if action == "review_scope" else []


def _is_our_lake(lake: str) -> bool:
    with suppress(OSError):
        return Path(lake, MANIFEST_FILE).is_file()
    return False


def _line(*arguments: object) -> str:
    return shlex.join(["stellar-completeness", *map(str, arguments)])
