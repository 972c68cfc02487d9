"""A case: what a contract emits or is asked, and the rows that this means."""

from collections.abc import Sequence
from dataclasses import dataclass

from stellar_sdk import StrKey

from fixtures.operations import Call
from fixtures.values import VOID, address, binary, boolean, i128, struct, symbol, vec


@dataclass
class Case:
    """`events` are pairs of topics and body, from one operation. A case of a call has none."""

    source: str
    role: str
    events: Sequence[tuple]
    rows: Sequence[dict]
    tokens: Sequence[str] | None = None
    call: Call | None = None

    def __post_init__(self):
        self.events = [([scval(topic) for topic in topics], scval(body)) for topics, body in self.events]


def scval(value):
    """A str is an Address or else a Symbol, an int an i128, a list a Vec, a dict a struct and None Void."""
    match value:
        case None:
            return VOID
        case bool():
            return boolean(value)
        case int():
            return i128(value)
        case bytes():
            return binary(value)
        case str():
            is_address = StrKey.is_valid_contract(value) or StrKey.is_valid_ed25519_public_key(value)
            return address(value) if is_address else symbol(value)
        case list():
            return vec(*map(scval, value))
        case dict():
            return struct(**{key: scval(item) for key, item in value.items()})
    return value


def row(kind, item=0, **values):
    """Every column of a row that is not null. `event_name` is compared only if it is stated."""
    return {
        "kind": kind,
        **({"item": item} if item else {}),
        **{column: str(value) for column, value in values.items()},
    }


def announcement(child, role, *tokens):
    return row("announcement", contract_id=child, role=role) | (
        {"tokens": ",".join(tokens)} if tokens else {}
    )


def as_stated(found, stated):
    """The rows found, less the event names that the stated rows leave open."""
    if any("event_name" in values for values in stated):
        return found
    return [{column: value for column, value in values.items() if column != "event_name"} for values in found]


def emitter(source, role, **context):
    """A function that states the case of one event, from its topics, its body and its rows."""
    return lambda topics, body=None, *rows: Case(source, role, [(topics, body)], rows, **context)
