"""What asset contracts moved in successful calls, by their own events."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.chain.assets import ALPHANUM_4, ALPHANUM_12, NATIVE, asset_contract
from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.applied import TYPES, Operations
from stellar_completeness.decoders.ledger.rows import Problems
from stellar_completeness.decoders.ledger.values import ABSENT, Items, Values, note, offsets_of, places, read
from stellar_completeness.xdr.buffers import Flags

# An asset contract's other events move nothing.
_MOVES = ("transfer", "mint", "burn", "clawback")
_NAMES = pa.array([*_MOVES, "approve", "set_admin", "set_authorized"]).cast(pa.binary())
TRANSFER, MINT, BURN, CLAWBACK = range(len(_MOVES))
_CONTRACT_EVENT = 1
_LONGEST_LABEL = 12 + 1 + 56
_VOID = (1).to_bytes(4)
_UNKNOWN_EVENT = "An asset contract emitted an event of an unknown form. Upgrade stellar-completeness."


class Movements:
    """One row for each transfer, mint, burn or clawback. `offsets` gives each operation its rows.

    A mint and a clawback may name the admin first, as before protocol 23. Addresses are SCAddresses.
    """

    def __init__(self, operations: Operations, passphrase: pa.Array, events_xdr: pa.Array) -> None:
        problems = operations.transactions.problems
        calls = np.flatnonzero(
            operations.is_successful & (operations.bodies.tags == TYPES["invoke_host_function"])
        )
        inputs = operations.owners[calls]
        # With a return value before it, the array reads as what the call's hash covers.
        preimages = cells.spliced(_VOID, events_xdr.take(inputs))
        unread: Problems = {}
        _, (offsets, events) = read(
            preimages, "InvokeHostFunctionSuccessPreImage", "ContractEvent", "call's list of events", unread
        )
        for call, sentence in unread.items():
            problems.setdefault(int(inputs[call]), sentence)
        is_shared = operations.transactions.operations.counts[inputs] > 1
        note(problems, inputs[is_shared], "The call is not its transaction's only operation.")
        owners, indexes = places(offsets)

        topics = events["body.v0.topics"].items()
        assets = _own_assets(events, topics, passphrase[0].as_py() if len(calls) else "")
        kinds = pc.index_in(cells.raw(topics.nth(0)["sym"]), _NAMES).fill_null(ABSENT).to_numpy()
        rows = np.flatnonzero(assets.is_present & (kinds < len(_MOVES)))
        self.kinds, self.event_indexes, self.assets = kinds[rows], indexes[rows], assets.take(rows)
        self.offsets = offsets_of(np.bincount(calls[owners[rows]], minlength=len(operations.owners)))

        first, last = (topics.nth(index).take(rows)["address"] for index in (1, topics.counts - 2))
        self.senders = first.where(self.kinds == TRANSFER) | last.where(self.kinds >= BURN)
        self.receivers = last.where(self.kinds <= MINT)
        data = events.take(rows)["body.v0.data"]
        entries = data["map"].items()
        self.amounts = data["i128"] | _entry(entries, b"amount")["i128"]
        self._ids = _entry(entries, b"to_muxed_id")
        self.muxed_ids = cells.muxed_id_of(self.receivers) | self._ids["u64"]

        counts = topics.counts[rows]
        is_known = np.where(counts == 4, self.kinds != BURN, (counts == 3) & (self.kinds != TRANSFER))
        is_known &= (self.kinds >= 0) & cells.key_of(first).is_present & cells.key_of(last).is_present
        is_known &= self.amounts.is_present & (self.amounts.tags >= 0)
        note(problems, inputs[owners[rows[~is_known]]], _UNKNOWN_EVENT)

    def types(self) -> pa.Array:
        return _NAMES.take(self.kinds.clip(0)).view(pa.string())

    def muxed_id_texts(self) -> pa.Array:
        others = cells.string(self._ids["str"]), cells.hexadecimal(self._ids["bytes"])
        return cells.first_of(cells.unsigned(self.muxed_ids), *others)


def _own_assets(events: Values, topics: Items, passphrase: str) -> Values:
    """The Asset that an event's last topic names, if that asset's own contract emitted it."""
    labels = topics.nth(topics.counts - 1)["str"]
    is_candidate = (labels.tags <= _LONGEST_LABEL) & (events["type"].tags == _CONTRACT_EVENT)
    encoded = cells.raw(labels.where(is_candidate)).dictionary_encode()
    named = [_contract_and_asset(label, passphrase) for label in encoded.dictionary.to_pylist()]
    contracts, assets = (pa.array([pair[side] for pair in named], pa.binary()) for side in (0, 1))
    is_own = pc.equal(cells.raw(events["contractID"]), contracts.take(encoded.indices))
    return Values.of(assets.take(encoded.indices), "Asset").where(_flags(is_own))


def _contract_and_asset(label: bytes, passphrase: str) -> tuple[bytes | None, bytes | None]:
    if (contract := asset_contract(label, passphrase)) is None:
        return None, None
    if contract.issuer is None:
        return contract.contract_id, NATIVE
    code = label.partition(b":")[0]
    kind, size = (ALPHANUM_4, 4) if len(code) <= 4 else (ALPHANUM_12, 12)
    return contract.contract_id, kind + code.ljust(size, b"\0") + contract.issuer


def _entry(maps: Items, key: bytes) -> Values:
    is_key = _flags(pc.equal(cells.raw(maps.values["key.sym"]), key))
    return maps.kept(maps.values["val"].where(is_key)).nth(0)


def _flags(booleans: pa.Array) -> Flags:
    flags: Flags = booleans.fill_null(False).to_numpy(zero_copy_only=False)
    return flags
