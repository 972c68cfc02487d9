"""A source: one protocol's declarations, and the kinds of row that follow from them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.decoders.declarations import Declaration, event
from stellar_completeness.decoders.patterns import COLUMN_TYPES
from stellar_completeness.decoders.records import Combine
from stellar_completeness.decoders.shapes import Shape

FIRST_SOROBAN_LEDGER = 50_457_424

# The role in which a transaction's own events, its fees, reach the sources that declare it.
FEE_ROLE = "fee"
ANNOUNCEMENT = "announcement"
ANNOUNCEMENT_COLUMNS = {"contract_id": "text", "role": "text", "tokens": "array"}

# Base is what was sold: by the trader to a pool, or by the maker of a classic offer.
TRADE = {
    "base_asset": "address",
    "quote_asset": "address",
    "base_amount": "integer",
    "quote_amount": "integer",
    "taker": "address",
    "maker": "address",
}

# Every row of a call says whether the operation made that call itself, and how many equal calls
# came before it in the same authorisation tree.
CALL_COLUMNS = {"is_top_level": "boolean", "occurrence": "integer"}

ADDED_BY_SQL = frozenset(
    {
        *("ledger_sequence", "closed_at", "tx_hash", "tx_index", "op_index", "event_index", "item_index"),
        *("event_id", "contract_id", "source", "row_kind", "is_claimed", "problem"),
    }
)
_WIDER_TYPE = {
    frozenset({"integer", "wide_integer"}): "wide_integer",
    frozenset({"text", "string"}): "string",
    frozenset({"text", "asset"}): "asset",
    **{frozenset({"text", other}): "text" for other in ("hex", "address", "xdr")},
    **{frozenset({"string", other}): "string" for other in ("address", "xdr")},
    **{frozenset({"address", other}): "text" for other in ("hex", "xdr")},
}

# The host emits this for any contract whose code is replaced.
_UPGRADE = event("executable_update", ...)
_ANY_EVENT = event(...)

Kinds = dict[str, dict[str, str]]


@dataclass(eq=False)
class Source:
    """A protocol. Of the declarations that match an event, the first decodes it."""

    name: str
    description: str = ""
    declarations: Sequence[Declaration] = ()
    genesis: int = FIRST_SOROBAN_LEDGER
    pubnet_only: bool = True
    default_role: str = "contract"
    contracts: Mapping[str, str] = field(default_factory=dict)
    combine: Combine | None = None
    makes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # the rows of Python functions
    needs_call: bool = False
    needs_classic_events: bool = False
    reads: Literal["events", "trades", "calls", "ledgers", "transactions"] = "events"
    # An event whose first topic is in no declaration is no concern of this source.
    ignores_other_events: bool = False
    # It reads every contract. Anyone can emit anything, so an event that does not fit is not one of its own.
    is_open: bool = False
    # From the XDR of two tokens' addresses, in order: the salts with which a factory may deploy their pool.
    salts: Callable[[bytes], Iterable[bytes]] | None = None

    row_kinds: Kinds = field(init=False, default_factory=dict)
    record_kinds: Kinds = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.declarations = tuple(self.declarations)
        self._check_declarations()
        if any(declared.is_call for declared in self.declarations):
            self.reads = "calls"
        for declared in self.declarations:
            columns = [*(CALL_COLUMNS.items() if declared.is_call else ()), *declared.captures()]
            if declared.rows:
                shared = TRADE.items() if declared.rows == "trade" else ()
                _add_columns(self.row_kinds, declared.rows, [*shared, *columns])
            if declared.record:
                _add_columns(self.record_kinds, declared.record, columns)
        for kind, made in self.makes.items():
            _add_columns(self.row_kinds, kind, made.items())
        for kind, published in self.row_kinds.items():
            _check_names(kind, published)
        self._check_contracts()
        if self.reads == "events":
            known = (_UPGRADE, _ANY_EVENT) if self.ignores_other_events else (_UPGRADE,)
            self.declarations += tuple(replace(declared, roles=self.roles) for declared in known)

    @property
    def is_grouped(self) -> bool:
        return self.reads == "events" and self.combine is not None

    @cached_property
    def roles(self) -> tuple[str, ...]:
        declared = (role for declared in self.declarations for role in declared.roles)
        return tuple(dict.fromkeys([self.default_role, *declared, *self.child_roles]))

    @property
    def factory_roles(self) -> tuple[str, ...]:
        announcing = (declared for declared in self.declarations if declared.announces)
        return tuple(dict.fromkeys(role for declared in announcing for role in self.roles_of(declared)))

    @cached_property
    def child_roles(self) -> tuple[str, ...]:
        children = (declared.announces for declared in self.declarations if declared.announces)
        return tuple(dict.fromkeys(child.role or self.default_role for child in children))

    def roles_of(self, declared: Declaration) -> tuple[str, ...]:
        return declared.roles or (self.default_role,)

    def route(self, role: str, shape: Shape) -> int | None:
        """The position of the declaration that decodes this shape from a contract of this role."""
        for position, declared in self._by_name.get(shape.names[0]) or self._by_name[None]:
            if role in self.roles_of(declared) and declared.matches(shape):
                return position
        return None

    @cached_property
    def _by_name(self) -> dict[bytes | None, list[tuple[int, Declaration]]]:
        """The declarations worth trying for each text of the first topic; under None, for any other."""
        numbered = list(enumerate(self.declarations))
        names = {name for declared in self.declarations for name in declared.first_names or ()}
        named = numbered[:-1] if self.ignores_other_events else numbered
        return {
            name: [
                entry
                for entry in (numbered if name is None else named)
                if entry[1].first_names is None or name in entry[1].first_names
            ]
            for name in (None, *names)
        }

    def _check_declarations(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", self.name):
            raise ValueError(f"source name {self.name!r} must be lower-case letters, digits, _ or -")
        if not isinstance(self.description, str):
            raise TypeError(
                f"the second argument of {self.name} is its description, and the third its events"
            )
        if not isinstance(self.genesis, int) or self.genesis < 1:
            raise ValueError(f"the genesis of {self.name} must be a ledger number")
        if not all(isinstance(declared, Declaration) for declared in self.declarations):
            raise TypeError(f"the declarations of {self.name} must each come from event() or call()")
        if len({declared.is_call for declared in self.declarations}) > 1:
            raise ValueError(f"{self.name} must read either events or calls, not both")
        if any(declared.record for declared in self.declarations) != (self.combine is not None):
            raise ValueError(f"{self.name} needs both record= on a declaration and combine=, or neither")
        if (self.combine or any(declared.decode for declared in self.declarations)) and not self.makes:
            raise ValueError(f"{self.name} must list the rows of its Python functions in makes=")
        if self.needs_call and not self.combine:
            raise ValueError(f"{self.name} sets needs_call, but has no combine= to give the call to")

    def _check_contracts(self) -> None:
        if not isinstance(self.contracts, Mapping):
            raise TypeError(f"contracts= of {self.name} must map each contract id to its role")
        for contract_id, role in self.contracts.items():
            if not is_contract_id(contract_id):
                raise ValueError(f"{contract_id!r} is not a contract id")
            if role not in self.roles:
                raise ValueError(f"{self.name} has no role {role!r}; its roles are {', '.join(self.roles)}")


def is_contract_id(text: str) -> bool:
    return raw_key(text, "C") is not None


def _add_columns(kinds: Kinds, kind: str, columns: Iterable[tuple[str, str]]) -> None:
    known = kinds.setdefault(kind, {})
    for column, column_type in columns:
        if column_type not in COLUMN_TYPES:
            raise ValueError(
                f"column {column} has type {column_type!r}; use one of {', '.join(COLUMN_TYPES)}"
            )
        earlier = known.get(column, column_type)
        merged = column_type if earlier == column_type else _WIDER_TYPE.get(frozenset({earlier, column_type}))
        if merged is None:
            raise ValueError(f"column {column} of {kind} is declared as both {earlier} and {column_type}")
        known[column] = merged


def _check_names(kind: str, columns: Iterable[str]) -> None:
    if kind == ANNOUNCEMENT:
        raise ValueError(f"the row kind {ANNOUNCEMENT} is reserved; use announces=")
    for name in (kind, *columns):
        if not re.fullmatch(r"[a-z_][a-z0-9_]*", name):
            raise ValueError(
                f"{name!r} cannot name a row kind or column: use lower-case letters, digits and _"
            )
    if taken := sorted(ADDED_BY_SQL.intersection(columns)):
        raise ValueError(f"{kind} cannot have a column {taken[0]}: every decoded row has one already")
