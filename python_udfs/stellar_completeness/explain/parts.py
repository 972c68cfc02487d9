"""The parts of an explanation. `explain --json` prints them as they are."""

from dataclasses import dataclass, field
from typing import Any, Literal

from stellar_completeness.engines.store import Row

State = Literal["served", "missing", "surplus", "changed", "not_stored", "undecodable"]
DIFFERING: tuple[State, ...] = ("missing", "surplus", "changed", "undecodable")


@dataclass
class ComparedRow:
    source: str
    table: str | None
    state: State
    expected: dict[str, str | None] | None = None
    served: dict[str, str | None] | None = None
    problem: str | None = None


@dataclass
class Operation:
    """XDR is held as SEP-51 JSON. A served row that names no operation is under one with no hash."""

    tx_hash: str | None
    op_index: int | None
    has_finding: bool
    call: Any = None
    result: Any = None
    events: list[Row] = field(default_factory=list)
    rows: list[ComparedRow] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return any(row.state in DIFFERING for row in self.rows)

    @property
    def needs_a_look(self) -> bool:
        return self.differs or self.has_finding


@dataclass
class Explanation:
    ledger: int
    headers: list[Row]  # none if the lake lacks the ledger, and several if it holds rival versions
    findings: list[Row]  # of the latest verdict
    operations: list[Operation]  # those that need a look come first
