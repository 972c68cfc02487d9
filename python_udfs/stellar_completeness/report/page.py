"""Fills the templates. They escape every value, so text from the chain stays text."""

from base64 import b64encode
from datetime import UTC, datetime

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from stellar_completeness.report import audit, bars, repairs, words
from stellar_completeness.report.headline import headline, weakest_evidence
from stellar_completeness.report.sources import first_findings, input_changes, source_views
from stellar_completeness.results import console
from stellar_completeness.results.open_findings import OpenFindings
from stellar_completeness.results.reader import STALENESS_REASONS, Results
from stellar_completeness.results.run_record import RunRecord

FINDINGS_PER_GROUP = 100
LISTED_ROWS = 200

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(words=words, bars=bars, console=console, weakest_evidence=weakest_evidence)


def render(results: Results, max_findings: int = FINDINGS_PER_GROUP) -> str:
    run, found, record = results.run, OpenFindings(results), RunRecord.of(results)
    findings, earlier_findings = first_findings(results, found, max_findings)
    sources = source_views(results, found, findings)
    rows = [source.row for source in sources]
    before = [row for row in results.history if row["run_number"] < run["run_number"]]
    return _templates.get_template("report.html").render(
        run=run,
        made_at=datetime.now(UTC),
        headline=headline(rows, found.carried),
        stale_reasons=[STALENESS_REASONS[reason] for reason in results.staleness().reasons],
        changes=input_changes(before[-1], run) if before else [],
        sources=sources,
        rows=rows,
        others=[row for row in results.sources if row not in results.listed_sources],
        carried=found.carried,
        earlier_findings=earlier_findings,
        steps=repairs.repair_steps(results),
        rechecks=repairs.rechecks(found.carried),
        explain=repairs.command(results, "explain", "LEDGER"),
        backlog_totals=results.backlog_totals,
        backlog=results.of_run(
            "completeness_backlog", f"order by event_count desc, contract_id, shape limit {LISTED_ROWS}"
        ),
        feeds=results.feeds(),
        hubble=results.hubble_check(ledgers=LISTED_ROWS),
        record=record,
        record_base64=b64encode(record.text().encode()).decode(),
        settings=_as_yaml(
            {name: it for name, it in record.settings.items() if name not in ("layout", "registry")}
        ),
        layout=_as_yaml(record.settings["layout"]),
        reuse=results.reuse.get("spans"),
        sql=audit.stored_sql(results),
    )


def render_notice(title: str, detail: str) -> str:
    return _templates.get_template("notice.html").render(title=title, detail=detail)


def _as_yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=100)
