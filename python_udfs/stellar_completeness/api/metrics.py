"""The gauges of /metrics."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from stellar_completeness.engines.store import Row
from stellar_completeness.results.reader import STALENESS_REASONS, Results

PREFIX = "stellar_completeness_"
Gauges = Mapping[str, tuple[str, Callable[[Row], float | None]]]

SOURCE_GAUGES: Gauges = {
    "incomplete": ("1 unless the source is complete.", lambda row: not row["complete"]),
    "lake_incomplete": ("1 unless its lake is complete.", lambda row: not row["lake_complete"]),
    "failing": ("1 if it fails the run's gate.", lambda row: not row["is_passing"]),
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
    "findings": ("Its findings.", lambda row: row["finding_count"]),
    "accepted_findings": ("Those of them that are accepted.", lambda row: row["accepted_finding_count"]),
}
RUN_GAUGES: Gauges = {
    "tip_ledger": ("The last ledger that the verdict covers.", lambda row: row["tip_ledger"]),
    "verdict_timestamp_seconds": ("When it was published.", lambda row: row["computed_at"].timestamp()),
}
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
        yield from _gauges(SOURCE_GAUGES, ["source"], sources)
        yield from _gauges(RUN_GAUGES, [], results.sources[:1])
        yield from _gauges(BACKLOG_GAUGES, [], [results.backlog_totals] if results.backlog_totals else [])
        yield from _gauges(FEED_GAUGES, ["domain", "feed"], results.feeds())
        yield from _gauges(HUBBLE_GAUGES, [], results.hubble_check(ledgers=0))


def _gauges(gauges: Gauges, labels: Sequence[str], rows: Sequence[Row]) -> Iterable[GaugeMetricFamily]:
    for name, (meaning, value_of) in gauges.items():
        family = GaugeMetricFamily(PREFIX + name, meaning, labels=labels)
        for row in rows:
            if (value := value_of(row)) is not None:
                family.add_metric([row[label] for label in labels], float(value))
        yield family
