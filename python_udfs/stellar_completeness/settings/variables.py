"""The dbt vars of a run, with their defaults."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from stellar_completeness.layouts.schema import ContractId, Ledger, Names
from stellar_completeness.settings.validation import Strict


class Registration(Strict):
    source: str
    contract_id: ContractId
    role: str | None = None
    token_0: ContractId | None = None
    token_1: ContractId | None = None
    is_excluded: bool = False


class TrustedHash(Strict):
    ledger: Ledger
    hash: str


def _split_trusted_hash(given: Any) -> Any:
    if not (match := re.fullmatch(r"(\d+):([0-9a-fA-F]{64})", str(given))):
        raise ValueError(f"{given!r} is not LEDGER:HEX, a ledger number and its hash in 64 hex digits")
    return {"ledger": match[1], "hash": match[2].lower()}


class Settings(Strict):
    lake: str = ""  # only the checks beside the verdict run without one
    lake_format: Literal["parquet", "stellarindex", "ingest_log"] | None = None
    served: str | None = None
    layout: Any = "stellarindex"
    sources: Names = Field(default_factory=list)
    from_ledger: Ledger | None = None
    to_ledger: Any = None
    network: str | None = None
    registry: Any = None
    trusted_hashes: list[Annotated[TrustedHash, BeforeValidator(_split_trusted_hash)]] = Field(
        default_factory=list
    )
    archive: str | None = None
    require_evidence: Literal["linked", "counted", "hashed", "anchored"] | None = None
    hash_proof: bool = True
    settle_ledgers: int | None = Field(default=None, ge=0)
    genesis: dict[str, Ledger] = Field(default_factory=dict)
    projected_from: dict[str, Ledger] = Field(default_factory=dict)
    # Results are kept, and reused, per range of this many ledgers.
    range_size: int = Field(default=1000, ge=1)
    # One statement covers as many ranges as hold about this many ledgers, transactions and events.
    batch_rows: int = Field(default=1_500_000, ge=1)
    # Rows are listed for this many differing ledgers of each target; later ones are given as ranges.
    detail_ledgers: int = Field(default=50, ge=1)
    accepted_findings: Any = None
    fail_on: Literal["any", "new"] = "any"
    # A daily run, with two hours to finish; and two days of ledgers.
    max_verdict_age_minutes: int = Field(default=26 * 60, ge=1)
    max_cursor_silence_minutes: int = Field(default=10, ge=1)
    max_cursor_distance_ledgers: int = Field(default=34_560, ge=0)
    # By default, feeds are checked unless `sources` narrows the run.
    feeds: bool | None = None
    hubble: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.to_ledger not in (None, "lake"):
            if not re.fullmatch(r"[1-9]\d{0,9}", str(self.to_ledger)):
                raise ValueError(f"--to (to_ledger) is a ledger number or `lake`, not {self.to_ledger!r}")
            self.to_ledger = int(self.to_ledger)
            if (self.from_ledger or 0) > self.to_ledger:
                raise ValueError(f"--from {self.from_ledger} is above --to {self.to_ledger}")
        if re.search(r"://.*[@?]", self.archive or ""):
            raise ValueError("the archive's URL reaches logs and compiled SQL, so it may hold no @ or ?")
        if not isinstance(self.layout, str | dict):
            raise ValueError("layout is a built-in name, a file, or the layout itself")
        if not isinstance(self.registry, str | list | None):
            raise ValueError("registry is a CSV file, or a list of its rows")
        if not isinstance(self.accepted_findings, str | list | None):
            raise ValueError("accepted_findings is a CSV file, or a list of its rows")
        if self.hubble and not self.served:
            raise ValueError("--hubble compares served trades, so it needs --served")
        return self
