"""Checkpoint headers from a history archive, to compare a lake's hashes with."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError

from stellar_completeness.chain.networks import name_of
from stellar_completeness.errors import UserError
from stellar_completeness.lake.cells import Heap
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.store import Store
from stellar_completeness.proof.headers import read_headers
from stellar_completeness.settings.hidden import reveal
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.xdr.problems import describe

CHECKPOINT_LEDGERS = 64
STATE_KEY = ".well-known/stellar-history.json"
LARGEST_CHECKPOINT = 2**20
GZIP = 16 + zlib.MAX_WBITS
# A record is a length whose top bit is set, then a hash, a header and an empty extension.
LENGTH_BITS = 0x7FFFFFFF
HASH, HEADER = slice(0, 32), slice(32, -4)


class State(BaseModel):
    passphrase: str | None = Field(default=None, alias="networkPassphrase")
    last_ledger: int = Field(alias="currentLedger")


class Archive:
    def __init__(self, location: str) -> None:
        address = Address(location)
        try:
            require_readable(location)
        except UserError as error:
            raise UserError(str(error).replace(location, str(address))) from None
        self._store = Store(address)
        self.address = self._store.address
        self.hashes: dict[int, str] = {}
        self._checkpoints: set[int] = set()

    def hash_of(self, ledger: int) -> str | None:
        """Reads the ledger's checkpoint, whose hashes all go to `hashes`."""
        checkpoint = ledger | CHECKPOINT_LEDGERS - 1
        if checkpoint not in self._checkpoints:
            self._checkpoints.add(checkpoint)
            name = f"{checkpoint:08x}"
            key = f"ledger/{name[:2]}/{name[2:4]}/{name[4:6]}/ledger-{name}.xdr.gz"
            if (content := self._store.read(key)) is not None:
                try:
                    self.hashes |= _hashes(content, checkpoint)
                except (ValueError, zlib.error) as error:
                    raise UserError(f"{key} in the archive {self.address} is damaged: {error}") from None
        return self.hashes.get(ledger)

    def state(self) -> State | None:
        content = self._store.read(STATE_KEY)
        try:
            return None if content is None else State.model_validate_json(content)
        except ValidationError:
            raise UserError(f"{STATE_KEY} in {self.address} is not a history archive's state.") from None


def read_archive(
    location: pa.Array, passphrase: pa.Array, ledger_sequences: pa.Array, ledger_hashes: pa.Array
) -> pa.Array:
    """Hashes from the archive: at the highest of these ledgers that it holds, and where a fork begins."""
    columns = (column.to_pylist() for column in (location, passphrase, ledger_sequences, ledger_hashes))
    found = [
        _hashes_to_compare(
            Archive(reveal("archive", place)), network, dict(zip(ledgers or (), hashes or (), strict=True))
        )
        for place, network, ledgers, hashes in zip(*columns, strict=True)
    ]
    kind = pa.list_(pa.struct({"ledger_sequence": pa.int64(), "archive_hash": pa.string()}))
    return pa.array([list(hashes.items()) for hashes in found], kind)


def _hashes_to_compare(archive: Archive, passphrase: str, lake: dict[int, str]) -> dict[int, str]:
    state = archive.state()
    if state and state.passphrase and state.passphrase != passphrase:
        raise UserError(
            f"The archive {archive.address} is of the network {name_of(state.passphrase)!r}, "
            f"not {name_of(passphrase)!r}."
        )
    # An archive trails the network, and some hosts refuse a request for a file that they lack.
    ledgers = sorted(ledger for ledger in lake if not state or ledger <= state.last_ledger)
    # A mirror may hold only part of history.
    held = next((place for place in _places_to_try(len(ledgers)) if archive.hash_of(ledgers[place])), None)
    if held is None:
        if ledgers and not state:
            raise UserError(
                f"{archive.address} gives no {STATE_KEY}, and no checkpoint in the lake's range. "
                "Check the location, and your access to it."
            )
        return {}
    top = bisect_left(ledgers, True, lo=held, key=lambda ledger: not archive.hash_of(ledger)) - 1

    def has_forked(ledger: int) -> bool:
        return archive.hash_of(ledger) not in (None, lake[ledger])

    # Each hash covers the one before, so two chains agree up to some ledger and never after it.
    if has_forked(ledgers[top]):
        bisect_left(ledgers, True, hi=top, key=has_forked)
    return archive.hashes


def _places_to_try(count: int) -> Iterator[int]:
    """From the last to the first, in strides that double."""
    distance = 1
    while distance < count:
        yield count - distance
        distance *= 2
    yield from range(min(count, 1))


def _hashes(content: bytes, checkpoint: int) -> dict[int, str]:
    inflater = zlib.decompressobj(GZIP)
    records = list(_records(inflater.decompress(content, LARGEST_CHECKPOINT)))
    if not inflater.eof:
        raise ValueError(f"it is cut short, or above the limit of {LARGEST_CHECKPOINT} bytes")
    heap = Heap(LARGEST_CHECKPOINT)
    headers = read_headers(heap, np.array([heap.add(record[HEADER]) for record in records], np.int64))
    hashes = {}
    fields = (headers[name].tolist() for name in ("error", "ledger_sequence", "hash"))
    for record, error, sequence, digest in zip(records, *fields, strict=True):
        if error or heap.read(digest) != record[HASH]:
            raise ValueError(describe(error) if error else f"ledger {sequence} does not give its hash")
        hashes[sequence] = record[HASH].hex()
    if list(hashes) != list(range(max(1, checkpoint - CHECKPOINT_LEDGERS + 1), checkpoint + 1)):
        raise ValueError("it does not hold the ledgers of its checkpoint")
    return hashes


def _records(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = start + 4 + (int.from_bytes(data[start : start + 4]) & LENGTH_BITS)
        yield data[start + 4 : end]
        start = end
