"""The gauges of /metrics."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from stellar_completeness.engines.store import Row
from stellar_completeness.report.words import EVIDENCE
from stellar_completeness.results.open_findings import OpenFindings
from stellar_completeness.results.reader import STALENESS_REASONS, Results

PREFIX = "stellar_completeness_"
Gauges = Mapping[str, tuple[str, Callable[[Row], float | None]]]

# A source has these also if the latest run left it out, for as long as it has an open finding.
STANDING_GAUGES: Gauges = {
    "failing": (
        "1 if it fails the run, or an earlier finding still fails it.",
        lambda row: row["is_failing"],
    ),
    "open_findings": ("Its findings that no run has cleared.", lambda row: row["open_count"]),
}
SOURCE_GAUGES: Gauges = {
    "incomplete": ("1 unless the source is complete.", lambda row: not row["complete"]),
    "lake_incomplete": ("1 unless its lake is complete.", lambda row: not row["lake_complete"]),
    "substrate_ok": ("1 if the substrate claim holds.", lambda row: row["substrate_ok"]),
    "recognition_ok": ("1 if the recognition claim holds.", lambda row: row["recognition_ok"]),
    "projection_ok": ("1 if the projection claim holds.", lambda row: row["projection_ok"]),
    "coverage_ratio": ("The share of its ledgers below the watermark.", lambda row: row["coverage_pct"]),
    "watermark_ledger": ("It is complete through this ledger.", lambda row: row["watermark_ledger"]),
    "watermark_lag_ledgers": (
        "Ledgers from the watermark to the tip, or to the ingest cursor if that is higher.",
        lambda row: max(0, row["newest_ledger"] - row["watermark_ledger"]),
    ),
    "watermark_moved_back": ("1 if a watermark is below the last run's.", lambda row: row["has_moved_back"]),
    "findings": ("Its findings in the latest run.", lambda row: row["finding_count"]),
    "accepted_findings": ("Those of them that are accepted.", lambda row: row["accepted_finding_count"]),
    "genesis_ledger": ("The first ledger that the run checked.", lambda row: row["genesis_ledger"]),
    "compared_from_ledger": (
        "Rows were compared from this ledger to the tip. Absent if none were.",
        lambda row: row["projection_verified_from"] or None,
    ),
    "expected_rows": ("The rows of the chain that were compared.", lambda row: row["expected_row_count"]),
    "served_rows": ("The served rows that were compared.", lambda row: row["served_row_count"]),
    "expected_rows_left_out": (
        "Rows of the chain that the write filter leaves out.",
        lambda row: row["expected_left_out_count"],
    ),
    "served_rows_left_out": (
        "Served rows outside its filters or contracts.",
        lambda row: row["served_left_out_count"],
    ),
    "events_left_out": (
        "Events of contracts that it does not watch.",
        lambda row: row["ungated_event_count"],
    ),
    "evidence_level": (
        "0 for none, 1 linked, 2 counted, 3 hashed, 4 anchored.",
        lambda row: (None, *EVIDENCE).index(row["evidence"]),
    ),
}
RUN_GAUGES: Gauges = {
    "tip_ledger": ("The last ledger that the verdict covers.", lambda row: row["tip_ledger"]),
    "verdict_timestamp_seconds": ("When it was published.", lambda row: row["computed_at"].timestamp()),
    "tip_timestamp_seconds": (
        "When the newest ledger that was read closed.",
        lambda row: row["tip_close_time"],
    ),
    "settle_ledgers": ("Newer ledgers that were left to settle.", lambda row: row["settle_count"]),
}
TIP_GAUGES: Gauges = {"tip_source": ("1 for the witness that set the tip.", lambda row: 1)}
BACKLOG_GAUGES: Gauges = {
    "backlog_shapes": ("Unknown shapes on contracts that no source owns.", lambda row: row["shapes"]),
}
FEED_GAUGES: Gauges = {
    "feed_stale": ("1 if the feed's newest observation was too old.", lambda row: not row["is_fresh"]),
    "feed_silent": (
        "1 if the feed had not written for too long.",
        lambda row: None if row["is_live"] is None else not row["is_live"],
    ),
    "feed_age_seconds": ("The age of its newest observation.", lambda row: row["age_seconds"]),
    "feed_check_timestamp_seconds": ("When it was checked.", lambda row: row["checked_at"].timestamp()),
}
HUBBLE_GAUGES: Gauges = {
    "hubble_differing_ledgers": (
        "Ledgers that differed in the last Hubble cross-check.",
        lambda row: row["differing_ledger_count"],
    ),
}


class Metrics(Collector):
    def __init__(self, results: Results) -> None:
        self._results = results

    def collect(self) -> Iterator[GaugeMetricFamily]:
        results = self._results
        staleness = results.staleness()
        yield GaugeMetricFamily(f"{PREFIX}stale", "1 if the verdict is stale.", bool(staleness.reasons))
        yield from _gauges(
            {"stale_rule": ("1 if this rule makes it so.", lambda row: row["rule"] in staleness.reasons)},
            ["rule"],
            [{"rule": rule} for rule in STALENESS_REASONS],
        )
        sources = [
            row | {"newest_ledger": max(row["tip_ledger"], staleness.cursor_ledger or 0)}
            for row in results.listed_sources
        ]
        yield from _gauges(STANDING_GAUGES, ["source"], _standings(results))
        yield from _gauges(SOURCE_GAUGES, ["source"], sources)
        yield from _gauges(RUN_GAUGES, [], results.sources[:1])
        yield from _gauges(
            TIP_GAUGES, ["witness"], [{"witness": row["tip_source"]} for row in results.sources[:1]]
        )
        yield from _gauges(BACKLOG_GAUGES, [], [results.backlog_totals] if results.backlog_totals else [])
        yield from _gauges(FEED_GAUGES, ["domain", "feed"], results.feeds())
        yield from _gauges(HUBBLE_GAUGES, [], results.hubble_check(ledgers=0))


def _standings(results: Results) -> list[Row]:
    found = OpenFindings(results)
    counts = Counter({row["source"]: row["finding_count"] for row in results.listed_sources})
    counts.update({name: carried.finding_count for name, carried in found.carried.items()})
    return [
        {"source": name, "open_count": count, "is_failing": name in found.failing_sources}
        for name, count in sorted(counts.items())
    ]


def _gauges(gauges: Gauges, labels: Sequence[str], rows: Sequence[Row]) -> Iterable[GaugeMetricFamily]:
    for name, (meaning, value_of) in gauges.items():
        family = GaugeMetricFamily(PREFIX + name, meaning, labels=labels)
        for row in rows:
            if (value := value_of(row)) is not None:
                family.add_metric([row[label] for label in labels], float(value))
        yield family
