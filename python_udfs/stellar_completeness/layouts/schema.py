"""The keys of a layout file."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator, field_validator, model_validator

from stellar_completeness.chain.strkeys import is_strkey
from stellar_completeness.settings.validation import Strict, suggest

LAST_LEDGER = 2**31 - 2


def _contract_id(text: str) -> str:
    if not (len(text) == 56 and text[0] == "C" and text.isascii() and text.isalnum() and text.isupper()):
        raise ValueError(f"{text!r} is not a contract id, which is C and 55 capitals or digits")
    if not is_strkey(text):
        raise ValueError(f"{text!r} fails its checksum, so it has a wrong letter")
    return text


Ledger = Annotated[int, Field(ge=1, le=LAST_LEDGER)]
ContractId = Annotated[str, AfterValidator(_contract_id)]
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
ColumnType = Literal[
    "text",
    "string",
    "integer",
    "wide_integer",
    "time",
    "boolean",
    "hex",
    "hash",
    "address",
    "array",
    "json",
    "float",
]
Unit = Literal["s", "ms", "us", "ns"]


class Column(Strict):
    expected: str
    served: str | None = None
    type: ColumnType | None = None
    decimals: int = Field(default=0, ge=0, le=38)
    unit: Unit | None = None
    encoding: Literal["strkey", "key", "versioned_key", "base64"] | None = None
    empty: int | None = None
    optional: bool = False


class Join(Strict):
    table: str
    on: str


class Table(Strict):
    source: Names
    rows: str | None = None
    # If its table is absent, the source is judged on its other tables.
    optional: bool = False
    table: str | None = None
    model: str | None = None
    filter: str | None = None
    gated_by: str | None = None
    write_filter: str | None = None
    joins: dict[str, Join] = Field(default_factory=dict)
    ledger: str = "ledger"
    operation_id: str | None = None
    closed_at: str | None = None
    key: Names = Field(default_factory=list)
    columns: dict[str, Column] = Field(min_length=1)
    place: dict[Literal["tx_hash", "op_index", "event_index", "contract_id"], str] = Field(
        default_factory=dict
    )
    not_compared: Names = Field(default_factory=list)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.source)) < max(len(self.source), 1):
            raise ValueError("name each source once")
        for name in self.key:
            if name not in self.columns:
                raise ValueError(f"the key {name!r} is not under columns. {suggest(name, self.columns)}")
        return self

    @field_validator("columns", mode="before")
    @classmethod
    def _expand_short_columns(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            name: {"expected": item} if isinstance(item, str | int) else item for name, item in given.items()
        }

    @field_validator("joins", mode="before")
    @classmethod
    def _restore_on(cls, given: Any) -> Any:
        """YAML reads the key `on` as true, which JSON then spells "true"."""
        if not isinstance(given, dict) or not all(isinstance(join, dict) for join in given.values()):
            return given
        return {
            alias: {"on" if key in (True, "true") else key: value for key, value in join.items()}
            for alias, join in given.items()
        }


def _all_or_listed(given: Any, validate: Callable[[Any], Any]) -> Any:
    """A mistake is reported as one in the list, and not once for each thing that it could have been."""
    return [_contract_id(str(item)) for item in given] if isinstance(given, list) else validate(given)


class SourceOptions(Strict):
    genesis: Ledger | None = None
    projected_from: Ledger | None = None
    contracts: Annotated[list[ContractId] | Literal["all"] | None, WrapValidator(_all_or_listed)] = None
    # Of `contract_events`: `contract` leaves out fee events, system events, and those with no topic.
    events: Literal["all", "contract"] = "all"


class Registry(Strict):
    source: str
    contract_id: str
    token_0: str | None = None
    token_1: str | None = None


class Cursor(Strict):
    table: str
    filter: str | None = None
    ledger: str
    written_at: str | None = None


Minutes = Annotated[int, Field(ge=1, le=10**8)]


class FeedLimits(Strict):
    max_age_minutes: Minutes | None = None
    max_silence_minutes: Minutes | None = None


class Feeds(Strict):
    """The off-chain feeds that write to one table."""

    table: str
    filter: str | None = None
    name: str = "source"
    observed_at: str
    written_at: str | None = None
    max_age_minutes: Minutes
    max_silence_minutes: Minutes | None = None
    limits: dict[str, FeedLimits] = Field(default_factory=dict)


class Layout(Strict):
    name: str = "custom"
    revision: str | None = None
    sources: dict[str, SourceOptions] = Field(default_factory=dict)
    registries: dict[str, Registry] = Field(default_factory=dict)
    cursor: Cursor | None = None
    ingest_log: str | None = None
    source_columns: dict[str, str] = Field(default_factory=dict)
    feeds: dict[str, Feeds] = Field(default_factory=dict)
    tables: dict[str, Table] = Field(min_length=1)
