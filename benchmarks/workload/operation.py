"""What a recipe returns: many operations of one layout, and the rows that an indexer stores for them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.workload import scval
from benchmarks.workload.population import Draw, Keys
from benchmarks.workload.templates import Integers, Xdr, array

CONTRACT, DIAGNOSTIC = 1, 2


@dataclass(frozen=True)
class Event:
    contract: Keys
    topics: list[Xdr]
    data: Xdr
    symbol: str = ""

    @classmethod
    def named(cls, contract: Keys, symbol: str, topics: list[Xdr], data: Xdr) -> "Event":
        return cls(contract, [scval.symbol(symbol), *topics], data, symbol)

    def xdr(self, event_type: int = CONTRACT) -> Xdr:
        return 0, 1, self.contract.raw, event_type, 0, array(self.topics), self.data


@dataclass(frozen=True)
class ServedRows:
    """One row per operation, where `kept`. Its stored op_index is the operation's * `stride` + `offset`."""

    table: str
    columns: dict[str, Any]
    stride: int = 1
    offset: int = 0
    kept: pa.Array | None = None


@dataclass(frozen=True)
class Invocation:
    contract: Keys
    arguments: list[Xdr]
    return_value: Xdr
    footprint: Xdr
    diagnostics: list[Xdr]


@dataclass
class Operations:
    type_code: int
    type_name: str
    source: Keys
    body: Xdr = b""
    result: Xdr = 0
    changes: list[Xdr] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    served: list[ServedRows] = field(default_factory=list)
    claim_atoms: int = 0
    invocation: Invocation | None = None

    def emit_token_event(
        self, draw: Draw, event: Event, amounts: Integers, table: str, **parties: pa.Array
    ) -> None:
        columns = {"contract_id": event.contract.text, "event_index": len(self.events), **parties}
        columns |= {"event_kind": event.symbol, "amount": amounts}
        is_watched = pc.is_in(event.contract.text, draw.population.watched_tokens.text)
        self.served.append(ServedRows(table, columns, kept=is_watched))
        self.events.append(event)


# A recipe is given the source accounts of the operations' transactions.
Recipe = Callable[[Draw, Keys], Operations]


def failing(recipe: Recipe, code: int = -2) -> Recipe:
    return lambda draw, source: replace(recipe(draw, source), result=code, claim_atoms=0)


def without_meta(recipe: Recipe) -> Recipe:
    def bare(draw: Draw, source: Keys) -> Operations:
        made = recipe(draw, source)
        return replace(made, changes=[], events=[], served=[s for s in made.served if s.table == "trades"])

    return bare
