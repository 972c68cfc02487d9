"""From the latest run to a folder of right rows and a script."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from stellar_completeness.engines.store import Row, Store
from stellar_completeness.errors import UserError
from stellar_completeness.repair import files
from stellar_completeness.repair.differences import Differences
from stellar_completeness.repair.inverse import Inverse
from stellar_completeness.repair.script import Script
from stellar_completeness.repair.served import ServedRows, bind_again
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.second_looks import PREFIX, second_look
from stellar_completeness.settings.validation import suggest

RANGES_SHOWN = 5
_LAKE = "The lake is at fault there: mend it first."
_ADVICE = {
    **dict.fromkeys(("missing_ledger", "conflicting_ledger", "hash_mismatch"), _LAKE),
    "census_mismatch": "The lake disagrees with a census there: mend the one that is wrong first.",
    **dict.fromkeys(("broken_link", "anchor_mismatch"), "The lake may hold another chain: mend it first."),
    **dict.fromkeys(("undecodable", "unrecognized_shape"), "The decoder cannot say which rows are right."),
    "unknown_pool": "Admit or exclude the pool with `verify --registry FILE` first.",
    "not_read_again": "The ledger is no longer to be had, or it or its rows changed while they were read.",
}
_LEDGERS = """
    select source, target, ledger_sequence as first_ledger, ledger_sequence as last_ledger, reason,
        nullif(seconds, ledger_sequence::text)
    from ledgers where list_contains($1, source)
    union all
    -- A ledger that the lake has lost or altered is never listed as differing.
    select distinct source, null, first_ledger, last_ledger, kind, null
    from findings where claim = 'substrate' and list_contains($1, source)"""
_SKIPPED = f"""
    select reason, list(distinct source order by source), count(distinct (first_ledger, last_ledger)),
        min([first_ledger, last_ledger], {RANGES_SHOWN}) filter (where turn = 1)
    from (
        select *, row_number() over (partition by reason, first_ledger, last_ledger) as turn
        from ({_LEDGERS}) where reason is not null
    )
    group by reason order by reason"""


@dataclass
class Repair:
    """`done` and `left` are sentences. `engine` is the script's, if there is one."""

    done: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    engine: str | None = None
    is_of_files: bool = False


def write_repair(results: Results, out: Path, sources: Collection[str], lake: str | None) -> Repair:
    earlier = files.earlier_files(out)
    judged = [row["name"] for row in results.facts("bounds")] if results.run else []
    for name in (name for name in sources if name not in judged):
        raise UserError(f"The latest run did not judge {name!r}. {suggest(name, judged)}")
    if not results.run["served"]:
        raise UserError("The latest run judged only the lake. Run `verify` with --served first.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=out) as name:
        scratch, draft = Path(name), Path(name, "files")
        draft.mkdir()
        with second_look(results, "all", lake) as results:
            targets, differences = _targets(results.store), Differences(scratch, results)
        with closing(differences), (scratch / "body.sql").open("w+", encoding="utf-8", newline="") as body:
            chosen = [*(sources or judged)]
            repair = Repair(left=[*_skipped(differences, chosen)])
            files.write_ledgers(draft, differences.rows(f"{_LEDGERS} order by all", chosen))
            script = Script(body, differences)
            bound = bind_again(results, [*targets.values()])
            for table, shares in _shares(bound, targets, differences, chosen).items():
                count = files.write_right_rows(draft / files.file_of(table), shares, differences)
                repair.done.append(f"{files.file_of(table)}: {count} right row(s)")
                for part, inverse in shares.items():
                    _add(repair, script, targets[part], inverse, _is_shared(bound, part))
            if script.engine:
                repair.engine = script.engine
                script.save(draft / files.SCRIPT, repair.left)
        for path in earlier:
            path.unlink()
        # The list goes first, since it says which files are ours.
        for path in sorted(draft.iterdir(), key=lambda path: path.name != files.LEDGERS):
            path.replace(out / path.name)
    return repair


def _targets(store: Store) -> dict[str, Row]:
    models = f"{store.schema}.{PREFIX}"
    rows = store.query(f"""
        select targets.part as part, targets.source as source, entry, served_table, row_kind, gate,
            takes_all_contracts, unplaceable_count
        from {models}targets as targets
        inner join {models}scopes as scopes on targets.source = scopes.source
        left join (select part, max(gate) as gate from {models}served_requests group by part) as gates
            on targets.part = gates.part
        left join (
            select part, sum(unplaceable_count) as unplaceable_count from {models}witnesses group by part
        ) as witnesses on targets.part = witnesses.part
        order by served_table, targets.source, entry""")
    return {row["part"]: row for row in rows}


def _shares(
    bound: dict[str, ServedRows], targets: dict[str, Row], differences: Differences, sources: list[str]
) -> dict[str, dict[str, Inverse]]:
    """By table and part, those that have something to repair."""
    usable = {part for (part,) in differences.rows("select distinct part from ledgers where reason is null")}
    shares: dict[str, dict[str, Inverse]] = {}
    for part, target in targets.items():
        if (part in usable or target["unplaceable_count"]) and target["source"] in sources:
            shares.setdefault(target["served_table"], {})[part] = Inverse(bound[part])
    return shares


def _is_shared(bound: dict[str, ServedRows], part: str) -> bool:
    """Whether neither filters nor contracts set its rows apart from those of another target."""
    own = bound[part].compiled
    return any(
        other["table"] == own["table"]
        and (other["filter"] == own["filter"] or not (other["filter"] and own["filter"]))
        and not (other["gate_value"] and own["gate_value"] and other["source"] != own["source"])
        for other in (rows.compiled for name, rows in bound.items() if name != part)
    )


def _add(repair: Repair, script: Script, target: Row, inverse: Inverse, is_shared: bool) -> None:
    table, title = inverse.table, inverse.served.compiled["title"]
    if not table.engine:
        repair.is_of_files = True
        if count := target["unplaceable_count"]:
            repair.left.append(f"{count} row(s) of {title} name no ledger. Find and remove them by hand.")
        repair.left += (f"In the CSV of {title}, {reason}." for reason in inverse.insert_obstacles()[:3])
    elif table.kind != "table":
        repair.left.append(f"The script leaves out {title}, which is a {table.kind}. Use its CSV.")
    else:
        tally = script.add(target["part"], inverse, bool(target["unplaceable_count"]), is_shared)
        repair.done.append(
            f"  {title}: insert {tally.inserted}, update {tally.updated}, delete {tally.deleted}"
        )
        if tally.inserted and tally.deleted and (others := inverse.served.compiled["not_compared"]):
            repair.done.append(f"    A row that is deleted and inserted anew loses its {', '.join(others)}.")
        for reason, count in tally.left.items():
            start = f", from ledger {first}" if (first := tally.first_left[reason]) else ""
            repair.left.append(f"The script leaves out {count} row(s) of {title}{start}: {reason}.")


def _skipped(differences: Differences, sources: list[str]) -> Iterator[str]:
    for reason, names, count, ranges in differences.rows(_SKIPPED, sources):
        shown = ", ".join(str(first) if first == last else f"{first}..{last}" for first, last in ranges)
        more = f" and {count - len(ranges)} more" if count > len(ranges) else ""
        advice = _ADVICE.get(reason, "The verdict cannot say which rows are right there.")
        yield f"Skipped for {reason}: ledger(s) {shown}{more} of {', '.join(names)}. {advice}"
