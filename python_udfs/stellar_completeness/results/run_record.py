"""A run's record as a file, and what differs between two records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from json import JSONDecodeError, dumps, loads
from pathlib import Path
from typing import Any, Self

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Ledger
from stellar_completeness.planning.record import RECORDED_SETTINGS
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.validation import Strict, validated

FORMAT_VERSION = 2
MAX_BYTES = 100_000_000
LINE_WIDTH = 110
WRITTEN_OUT: dict[str, type] = {"layout": dict, "registry": list, "trusted_hashes": list, "network": str}
FINGERPRINTED = ("lake", "served", "findings")
# Rows are fingerprinted with the engine's own hash, which another engine or release need not share.
_FINGERPRINT_VERSIONS = ("engine", "engine_release", "stellar-completeness")


class Outcome(Strict):
    status: str
    genesis_ledger: int
    watermark_ledger: int
    lake_watermark_ledger: int
    evidence: str | None
    finding_count: int


class RunRecord(Strict):
    format_version: int
    run_id: str
    computed_at: str
    tip_ledger: Ledger
    settings: dict[str, Any]
    versions: dict[str, str]
    verdicts: dict[str, Outcome]
    gate: dict[str, str]
    # By subject and name: the first ledger, last ledger and fingerprint of each range.
    fingerprints: dict[str, dict[str, list[tuple[int, int, str]]]]

    @classmethod
    def of(cls, results: Results) -> Self:
        run = results.run
        fingerprints: dict[str, dict[str, list[Any]]] = {name: defaultdict(list) for name in FINGERPRINTED}
        for subject, ranges in fingerprints.items():
            for row in results.facts(subject):
                ranges[row["name"]].append((row["first_ledger"], row["last_ledger"], row["fact"]))
        judged = {row["name"] for row in results.facts("bounds")}
        return cls(
            format_version=run["format_version"],
            run_id=run["run_id"],
            computed_at=run["computed_at"].isoformat(),
            tip_ledger=run["tip_ledger"],
            settings=results.settings,
            versions={row["name"]: row["fact"] for row in results.facts("version")},
            verdicts={
                row["source"]: Outcome(**{name: row[name] for name in Outcome.model_fields})
                for row in results.sources
                if row["source"] in judged
            },
            gate={row["name"]: row["fact"] for row in results.facts("gate")},
            fingerprints=fingerprints,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the {MAX_BYTES:,} bytes that a run record may have.")
        try:
            document = loads(path.read_bytes())
            version = document["format_version"]
        except (JSONDecodeError, UnicodeDecodeError, RecursionError, KeyError, TypeError):
            raise UserError(f"{path} is not a run record. `record --out FILE` writes one.") from None
        if version not in range(1, FORMAT_VERSION + 1):
            raise UserError(
                f"{path} has record format {version!r}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade stellar-completeness."
            )
        record = validated(cls, document, f"Run record {path}")
        # Any other setting, or one of these as a name, would have the repeat open a file.
        for name, value in record.settings.items():
            if name not in RECORDED_SETTINGS | WRITTEN_OUT.keys() or not isinstance(
                value, WRITTEN_OUT.get(name, object)
            ):
                raise UserError(f"Run record {path}, at settings.{name}: no run records such a setting.")
        return record

    def text(self) -> str:
        """JSON to read and to diff."""
        return _laid_out(self.model_dump(mode="json")) + "\n"

    def is_comparable_with(self, other: "RunRecord") -> bool:
        """Whether equal data gives equal fingerprints in both."""
        return all(self.versions.get(name) == other.versions.get(name) for name in _FINGERPRINT_VERSIONS)


@dataclass(frozen=True)
class Difference:
    text: str
    is_decisive: bool  # false for what could have changed the data or findings, and may not have


def differences(recorded: RunRecord, repeated: RunRecord) -> Iterator[Difference]:
    """Inputs first, then what followed from them."""
    for name, before, after in _changes(recorded.versions, repeated.versions):
        yield Difference(f"version of {name}: recorded {before or 'none'}, now {after or 'none'}", False)
    for name, before, after in _changes(recorded.gate, repeated.gate):
        yield Difference(f"contracts, {name}: recorded {before or 'absent'}, now {after or 'absent'}", False)
    if not (is_comparable := recorded.is_comparable_with(repeated)):
        yield Difference(
            "The fingerprints of the data cannot be recomputed with another release or engine. "
            "Only the findings and verdicts are compared.",
            False,
        )
    for subject in FINGERPRINTED if is_comparable else ("findings",):
        both = recorded.fingerprints.get(subject, {}), repeated.fingerprints.get(subject, {})
        for name, before, after in _changes(*both):
            for first, last in _merged({span[:2] for span in set(before or ()) ^ set(after or ())}):
                yield Difference(f"{subject}, {name}: changed in ledgers {first}..{last}", True)
    for name, before, after in _changes(recorded.verdicts, repeated.verdicts):
        yield Difference(f"verdict, {name}: recorded {_told(before)}, now {_told(after)}", True)


def _laid_out(value: Any, indent: str = "", label: str = "") -> str:
    """A value stays on one line if it fits, so that each range and each column of a layout has its own."""
    line = f"{indent}{label}{dumps(value)}"
    if len(line) <= LINE_WIDTH or not isinstance(value, dict | list) or not value:
        return line
    if isinstance(value, dict):
        ends, items = "{}", [_laid_out(item, indent + "  ", f"{dumps(key)}: ") for key, item in value.items()]
    else:
        ends, items = "[]", [_laid_out(item, indent + "  ") for item in value]
    return f"{indent}{label}{ends[0]}\n" + ",\n".join(items) + f"\n{indent}{ends[1]}"


def _changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            yield name, before.get(name), after.get(name)


def _merged(spans: set[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            first, earlier_last = merged.pop()
            last = max(last, earlier_last)
        merged.append((first, last))
    return merged


def _told(outcome: Outcome | None) -> str:
    if outcome is None:
        return "not judged"
    return (
        f"{outcome.status} (watermark {outcome.watermark_ledger}, lake {outcome.lake_watermark_ledger}, "
        f"evidence {outcome.evidence or 'none'}, {outcome.finding_count} finding(s))"
    )
