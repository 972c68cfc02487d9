"""Undoes what stellar-core's BACKFILL_STELLAR_ASSET_EVENTS does to a call's events after they are hashed.

Before protocol 23, an asset contract put its admin in `mint`, `clawback` and `set_authorized`, and
called a payment from or to the issuer a `transfer`. Backfill drops the admin, and turns those transfers
into `mint` and `burn`. A guess made here counts only if it gives the hash in the call's result.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice, pairwise, product
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.chain.assets import asset_contract
from stellar_completeness.proof.arrays import one_row_each
from stellar_completeness.proof.preimages import XdrArrays
from stellar_completeness.xdr.buffers import binary_parts
from stellar_completeness.xdr.columns import locate

MAX_ATTEMPTS = 2000

STRING, SYMBOL, ADDRESS = (tag.to_bytes(4) for tag in (14, 15, 18))
ACCOUNT_ADDRESS = ADDRESS + bytes(4)
# Places in a ContractEvent that has a contract id.
CONTRACT_ID, TOPIC_COUNT = slice(8, 40), slice(48, 52)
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
        self.originals = [Original(xdr)]
        self.addresses = [value for value in values if value.startswith(ADDRESS)]
        self.is_rewritable = False
        if xdr[TOPIC_COUNT] != (3).to_bytes(4) or values[0] not in (MINT, BURN, CLAWBACK, SET_AUTHORIZED):
            return
        name, party, label = values[:3]
        if not (party.startswith(ADDRESS) and label.startswith(STRING)):
            return
        asset = asset_contract(label[8 : 8 + int.from_bytes(label[4:8])], passphrase)
        if asset is None or asset.contract_id != xdr[CONTRACT_ID]:
            return
        self.is_rewritable = True
        if asset.issuer is None:
            return

        issuer = ACCOUNT_ADDRESS + asset.issuer
        self.addresses.insert(0, issuer)
        start = xdr[: TOPIC_COUNT.start] + (4).to_bytes(4)
        end = xdr[TOPIC_COUNT.stop + len(name) + len(party) :]
        if name != BURN:
            self.originals = [Original(start + name, asset.contract_id, party + end)]
        if name in (MINT, BURN) and party != issuer:
            parties = issuer + party if name == MINT else party + issuer
            self.originals.append(Original(start + TRANSFER + parties + end))


def undo_backfill(
    passphrase: pa.Array,
    envelope_xdr: pa.Array,
    call_hash: pa.Array,
    return_value_xdr: pa.Array,
    event_indexes: pa.Array,
    events_xdr: pa.Array,
) -> pa.Array:
    """Whether each call holds an event that backfill may have written, and gives its hash once undone."""
    calls = XdrArrays(event_indexes, events_xdr)
    is_sound = calls.is_sound_after(return_value_xdr).tolist()
    items, bounds = calls.items.to_pylist(), calls.bounds.tolist()
    values = _find(calls.items, "ContractEvent", {"SCVal": b""})
    named = _find(envelope_xdr, "TransactionEnvelope", ENVELOPE_ADDRESSES)
    rewritable, undone = [], []
    rows = zip(passphrase.to_pylist(), call_hash.to_pylist(), return_value_xdr.to_pylist(), strict=True)
    for row, (network, wanted, return_value) in enumerate(rows):
        places = range(bounds[row], bounds[row + 1]) if is_sound[row] else ()
        events = [Event(items[place], values[place], network) for place in places if values[place]]
        rewritable.append(len(events) == len(places) and any(event.is_rewritable for event in events))
        undone.append(rewritable[-1] and wanted in _digests(return_value, events, named[row]))
    return one_row_each(
        is_rewritable=pa.array(rewritable, pa.bool_()), is_undone=pa.array(undone, pa.bool_())
    )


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
