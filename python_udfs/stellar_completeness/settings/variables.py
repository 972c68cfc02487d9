"""The dbt vars of a run, with their defaults."""

import re
import time
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stellar_completeness.lake.remote.keys import KeyLayout
from stellar_completeness.layouts.schema import LAST_LEDGER, ContractId, Ledger, Names
from stellar_completeness.settings.validation import Strict

_UNITS = {
    name: seconds
    for word, seconds in {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}.items()
    for name in (word[0], word[:3], word, f"{word}s")
}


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


def _seconds(duration: str) -> int:
    parts = re.findall(r"(\d{1,9}) ?([a-z]+) ?", duration.lower())
    if not re.fullmatch(r"(\d{1,9} ?[a-z]+ ?)+", duration.lower()) or any(
        unit not in _UNITS for _, unit in parts
    ):
        raise ValueError(f"{duration!r} is no length of time such as 90m, 2h or 1d")
    return sum(int(count) * _UNITS[unit] for count, unit in parts)


def _duration(text: str) -> str:
    _seconds(text)
    return text


def _key_layout(text: str) -> str:
    KeyLayout.parse(text)
    return text


class Settings(Strict):
    lake: str = ""  # only the checks beside the verdict run without one
    lake_format: Literal["parquet", "ledgers", "stellarindex", "ingest_log"] | None = None
    served: str | None = None
    layout: Any = "stellarindex"
    sources: Names = Field(default_factory=list)
    from_ledger: Ledger | None = None
    to_ledger: Any = None
    # The window is the last so many ledgers, or those that closed in the last so long.
    last_ledgers: int | None = Field(default=None, ge=1, le=LAST_LEDGER)
    closed_within: Annotated[str, AfterValidator(_duration)] | None = None
    # This run is one of many. It moves its window a range at a time, and keeps only the latest history.
    is_following: bool = False
    network: str | None = None
    signed_requests: bool = False
    request_retries: int | None = Field(default=None, ge=0, le=100)
    key_layout: Annotated[str, AfterValidator(_key_layout)] | None = None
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
    # The rows of this one ledger are listed, or of every ledger that differs. No verdict is published.
    look_at: Ledger | Literal["all"] | None = None
    # Of a lake of files, only these ledgers are read. All others count as missing.
    sampled_ledgers: list[Ledger] | None = None
    clear_open_findings: bool = False
    accepted_findings: Any = None
    fail_on: Literal["any", "new"] = "any"
    # A daily run, with two hours to finish; and two days of ledgers.
    max_verdict_age_minutes: int = Field(default=26 * 60, ge=1)
    max_cursor_silence_minutes: int = Field(default=10, ge=1)
    max_cursor_distance_ledgers: int = Field(default=34_560, ge=0)
    # By default, feeds are checked unless `sources` narrows the run.
    feeds: bool | None = None
    hubble: str | None = None

    @property
    def since_time(self) -> int | None:
        """In milliseconds."""
        return int(time.time() - _seconds(self.closed_within)) * 1000 if self.closed_within else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.to_ledger not in (None, "lake"):
            if not re.fullmatch(r"[1-9]\d{0,9}", str(self.to_ledger)):
                raise ValueError(f"--to (to_ledger) is a ledger number or `lake`, not {self.to_ledger!r}")
            self.to_ledger = int(self.to_ledger)
            if (self.from_ledger or 0) > self.to_ledger:
                raise ValueError(f"--from {self.from_ledger} is above --to {self.to_ledger}")
        if self.last_ledgers and self.closed_within:
            raise ValueError("--last and --since both choose the window. Give one of them")
        if not isinstance(self.layout, str | dict):
            raise ValueError("layout is a built-in name, a file, or the layout itself")
        if not isinstance(self.registry, str | list | None):
            raise ValueError("registry is a CSV file, or a list of its rows")
        if not isinstance(self.accepted_findings, str | list | None):
            raise ValueError("accepted_findings is a CSV file, or a list of its rows")
        if self.hubble and not self.served:
            raise ValueError("--hubble compares served trades, so it needs --served")
        return self
