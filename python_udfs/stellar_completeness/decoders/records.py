"""What the Python functions of a decoder take and give."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias


class Row:
    """One decoded row. Values are `str`, `int`, `bool`, `bytes` (hex) or `list` (array), by column type."""

    __slots__ = ("event_index", "item_index", "kind", "values")

    def __init__(self, kind: str, /, **values: Any) -> None:
        self.kind, self.values = kind, values
        self.event_index: int | None = None
        self.item_index: int | None = None


class Problem(NamedTuple):
    """Why the event at `event_index` cannot be decoded."""

    event_index: int
    sentence: str


@dataclass(slots=True)
class Record:
    """What a declaration with `record=` read from one event, or from one item of it."""

    kind: str
    event_index: int
    item_index: int
    values: dict[str, Any]

    def __getitem__(self, column: str) -> Any:
        return self.values[column]

    def row(self, kind: str, /, **values: Any) -> Row:
        """A row that stands at this record's place."""
        row = Row(kind)
        row.values, row.event_index, row.item_index = values, self.event_index, self.item_index
        return row

    def problem(self, sentence: str) -> Problem:
        return Problem(self.event_index, sentence)


class Call(NamedTuple):
    """An operation's top-level contract call, with its arguments as Python values."""

    contract_id: str
    function: str
    arguments: list[Any]


@dataclass(slots=True)
class Operation:
    """The records of one contract in one operation, in order."""

    contract_id: str
    records: list[Record]
    tokens: Sequence[str] = ()  # from the gate; empty if unknown
    call: Call | None = None  # only if the source sets `needs_call`
    changed_keys: Sequence[Any] = ()  # likewise: the String keys whose contract data changed


class Event(NamedTuple):
    """One event, as Python values and as the XDR of each ScVal."""

    topics: list[Any]
    value: Any
    topics_xdr: list[bytes]
    value_xdr: bytes


Combine: TypeAlias = Callable[[Operation], Iterable[Row | Problem]]
Decode: TypeAlias = Callable[[Event], Iterable[Row] | None]
