"""Known defects that the operator has accepted for a time. They change the gate, and never a verdict."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Ledger
from stellar_completeness.settings.row_files import read_rows
from stellar_completeness.settings.validation import Strict, suggest

SUBJECT = "Accepted findings"
MAX_ENTRIES = 1000

Kind = Literal[
    "missing_ledger",
    "conflicting_ledger",
    "broken_link",
    "census_mismatch",
    "hash_mismatch",
    "anchor_mismatch",
    "unrecognized_shape",
    "undecodable",
    "missing_row",
    "surplus_row",
    "changed_row",
    "unplaceable_row",
    "before_genesis",
    "no_evidence",
]


class Acceptance(Strict):
    source: str
    table: str | None = None  # a finding's `target`; some kinds have none
    kind: Kind
    first_ledger: Ledger
    last_ledger: Ledger
    count: int = Field(ge=1, lt=2**63)
    reason: str = Field(min_length=1, max_length=1000)
    expires: date

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.first_ledger > self.last_ledger:
            raise ValueError(f"first_ledger {self.first_ledger} is above last_ledger {self.last_ledger}")
        if self.table is None and self.kind.endswith("_row"):
            raise ValueError(f"name the table in which {self.kind} is accepted")
        return self


def read_acceptances(given: str | list[Any] | None, sources: Collection[str]) -> Sequence[dict[str, Any]]:
    """The entries, narrowest first, since a finding counts against the first that holds it."""
    entries = read_rows(Acceptance, given, SUBJECT)
    if len(entries) > MAX_ENTRIES:
        raise UserError(f"{SUBJECT}: {len(entries)} rows are more than the {MAX_ENTRIES} allowed.")
    for entry in entries:
        if entry.source not in sources:
            raise UserError(
                f"{SUBJECT}: there is no source {entry.source!r}. {suggest(entry.source, sources)}"
            )
    today = datetime.now(UTC).date()
    return [
        {**entry.model_dump(mode="json"), "is_expired": entry.expires < today}
        for entry in sorted(entries, key=lambda entry: entry.last_ledger - entry.first_ledger)
    ]
