"""Fills the templates. They escape every value, so text from the chain stays text."""

from base64 import b64encode
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stellar_completeness.engines.store import Row
from stellar_completeness.report import bars, words
from stellar_completeness.report.sources import source_views
from stellar_completeness.results.reader import STALENESS_REASONS, Results
from stellar_completeness.results.run_record import RunRecord

FINDINGS_PER_GROUP = 100
LISTED_ROWS = 200
RANGES_PER_REPAIR = 12
MODEL_FOLDERS = ("staging", *words.CLAIMS, "verdict")

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(words=words, bars=bars)


def render(results: Results, max_findings: int = FINDINGS_PER_GROUP) -> str:
    run = results.run
    record = RunRecord.of(results)
    return _templates.get_template("report.html").render(
        run=run,
        made_at=datetime.now(UTC),
        stale_reasons=[STALENESS_REASONS[reason] for reason in results.staleness().reasons],
        sources=source_views(results, max_findings),
        others=[row for row in results.sources if row not in results.listed_sources],
        repairs=_repairs(results),
        backlog_totals=results.backlog_totals,
        backlog=results.of_run(
            "completeness_backlog", f"order by event_count desc, contract_id, shape limit {LISTED_ROWS}"
        ),
        feeds=results.feeds(),
        hubble=results.hubble_check(ledgers=LISTED_ROWS),
        record=record,
        record_base64=b64encode(record.model_dump_json().encode()).decode(),
        reuse=results.reuse,
        compiled=_compiled_sql(results.location.compiled_models, run["run_id"]),
    )


def render_waiting() -> str:
    return _templates.get_template("waiting.html").render()


def _repairs(results: Results) -> list[list[Row]]:
    """The first ranges of each action on each table, in the order in which to do them."""
    if not results.has("completeness_repairs"):
        return []
    rows = results.query(
        f"""
        select * from (
            select
                repairs.*,
                count(*) over (partition by action, source, target) as group_count,
                sum(ledger_count) over (partition by action, source, target) as group_sum,
                row_number() over (partition by action, source, target order by first_ledger) as place
            from {results.relation("completeness_repairs")} as repairs
            where run_id = '{results.run["run_id"]}'
        ) as numbered
        where place <= {RANGES_PER_REPAIR}
        order by place
        """
    )
    steps = list(words.ACTIONS)
    rows.sort(key=lambda row: (steps.index(row["action"]), row["source"] or "", row["target"] or ""))
    return [list(ranges) for _, ranges in groupby(rows, itemgetter("action", "source", "target"))]


def _compiled_sql(models: Path, run_id: str) -> dict[str, dict[str, str]]:
    """By folder and model. Empty if a later run has begun to replace it, starting with its own id."""
    marker = models / "staging" / "completeness_run.sql"
    if not marker.exists():
        return {}
    compiled = {
        folder: {
            file.stem: file.read_text("utf-8").strip() for file in sorted((models / folder).glob("*.sql"))
        }
        for folder in MODEL_FOLDERS
    }
    return compiled if run_id in marker.read_text("utf-8") else {}
