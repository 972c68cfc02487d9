"""Undoes what stellar-core's BACKFILL_STELLAR_ASSET_EVENTS does to a call's events after they are hashed.

Before protocol 23, an asset contract put its admin in `mint`, `clawback` and `set_authorized`, and
called a payment from or to the issuer a `transfer`. Backfill drops the admin, and turns those transfers
into `mint` and `burn`. In protocol 23 it instead puts a `mint` or `burn` in front of the events of a call
that restores a balance (CAP-76). A guess made here counts only if it gives the hash in the call's result.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice, pairwise, product, takewhile
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.chain.assets import asset_contract
from stellar_completeness.xdr.buffers import binary_parts
from stellar_completeness.xdr.columns import locate

MAX_ATTEMPTS = 2000
RESTORING_PROTOCOL = 23

STRING, SYMBOL, ADDRESS = (tag.to_bytes(4) for tag in (14, 15, 18))
ACCOUNT_ADDRESS = ADDRESS + bytes(4)
# Places in a ContractEvent that has a contract id.
CONTRACT_ID, EVENT_TYPE, TOPIC_COUNT = slice(8, 40), slice(40, 44), slice(48, 52)
CONTRACT_EVENT = (1).to_bytes(4)
# Where an envelope names its source, signers, contracts and footprint, and what makes each an ScVal.
ENVELOPE_ADDRESSES = {
    "SCAddress": ADDRESS,
    "PublicKey": ACCOUNT_ADDRESS,
    "MuxedAccount.ed25519": ACCOUNT_ADDRESS + bytes(4),
    "MuxedAccountMed25519.ed25519": ACCOUNT_ADDRESS + bytes(4),
}
TRANSFER, MINT, BURN, CLAWBACK, SET_AUTHORIZED = (
    SYMBOL + len(name).to_bytes(4) + name + bytes(-len(name) % 4)
    for name in (b"transfer", b"mint", b"burn", b"clawback", b"set_authorized")
)


class Original(NamedTuple):
    """What an event may have been: `start`, then the admin of the contract `admin_of`, if any, then `end`."""

    start: bytes
    admin_of: bytes = b""
    end: bytes = b""


class Event:
    def __init__(self, xdr: bytes, values: list[bytes], passphrase: str) -> None:
        """`values` are its ScVals in order, inner ones included."""
        self.xdr, self.originals = xdr, [Original(xdr)]
        self.addresses = [value for value in values if value.startswith(ADDRESS)]
        self.is_rewritable = self.changes_supply = False
        if (
            not values
            or xdr[TOPIC_COUNT] != (3).to_bytes(4)
            or values[0] not in (MINT, BURN, CLAWBACK, SET_AUTHORIZED)
        ):
            return
        name, party, label = values[:3]
        if not (party.startswith(ADDRESS) and label.startswith(STRING)):
            return
        asset = asset_contract(label[8 : 8 + int.from_bytes(label[4:8])], passphrase)
        if asset is None or asset.contract_id != xdr[CONTRACT_ID]:
            return
        if xdr[EVENT_TYPE] != CONTRACT_EVENT:
            return
        self.changes_supply = name in (MINT, BURN)
        if asset.issuer is None:
            return

        self.is_rewritable = True
        issuer = ACCOUNT_ADDRESS + asset.issuer
        self.addresses.insert(0, issuer)
        start = xdr[: TOPIC_COUNT.start] + (4).to_bytes(4)
        end = xdr[TOPIC_COUNT.stop + len(name) + len(party) :]
        if name != BURN:
            self.originals = [Original(start + name, asset.contract_id, party + end)]
        if name in (MINT, BURN) and party != issuer:
            parties = issuer + party if name == MINT else party + issuer
            self.originals.append(Original(start + TRANSFER + parties + end))


def read_events(events_xdr: pa.Array, passphrase: str) -> list[Event]:
    values = _find(events_xdr, "ContractEvent", {"SCVal": b""})
    return [Event(*event, passphrase) for event in zip(events_xdr.to_pylist(), values, strict=True)]


def named_addresses(envelopes_xdr: pa.Array) -> list[list[bytes]]:
    return _find(envelopes_xdr, "TransactionEnvelope", ENVELOPE_ADDRESSES)


def is_undone(call_hash: bytes, return_value: bytes, events: Sequence[Event], named: list[bytes]) -> bool:
    """Whether some earlier form of the events gives the hash. `named` are the envelope's addresses."""
    return call_hash in _digests(return_value, events, named)


def count_prepended(call_hash: bytes, return_value: bytes, events: Sequence[Event]) -> int:
    """How many of the first events must go, all of them an asset's own `mint` or `burn`, to give the hash."""
    for count, _ in enumerate(takewhile(lambda event: event.changes_supply, events[:MAX_ATTEMPTS]), 1):
        rest = [event.xdr for event in events[count:]]
        if sha256(b"".join([return_value, len(rest).to_bytes(4), *rest])).digest() == call_hash:
            return count
    return 0


def _digests(return_value: bytes, events: Sequence[Event], named: list[bytes]) -> Iterator[bytes]:
    admins = list(dict.fromkeys(chain(named, *(event.addresses for event in events))))
    start = return_value + len(events).to_bytes(4)
    return (sha256(start + guess).digest() for guess in islice(_guesses(events, admins), MAX_ATTEMPTS))


def _guesses(events: Sequence[Event], admins: list[bytes]) -> Iterator[bytes]:
    """Calls that treat all their events alike come first. Each contract has one admin throughout."""
    options = [event.originals for event in events]
    alike = [[originals[end] for originals in options] for end in (0, -1)]
    for chosen in chain(alike, product(*options)):
        contracts = list(dict.fromkeys(original.admin_of for original in chosen if original.admin_of))
        for assigned in product(admins, repeat=len(contracts)):
            admin = {b"": b"", **dict(zip(contracts, assigned, strict=True))}
            yield b"".join(start + admin[contract] + end for start, contract, end in chosen)


def _find(column: pa.Array, root: str, prefixes: dict[str, bytes]) -> list[list[bytes]]:
    """Each row's values of the types in `prefixes`, with their prefix. An invalid row has none."""
    _, offsets, marks = locate(column, root, tuple(prefixes))
    data, before = binary_parts(column)[1].data, list(prefixes.values())
    found = [before[mark] + data[start:end] for mark, start, end in marks.tolist()]
    return [found[start:end] for start, end in pairwise(offsets.tolist())]
