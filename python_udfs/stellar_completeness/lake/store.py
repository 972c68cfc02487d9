"""The lake as `load` changes it: what it holds, and how new ledgers become parts."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from stellar_completeness.chain.networks import name_of
from stellar_completeness.errors import UserError
from stellar_completeness.lake.holdings import Holdings
from stellar_completeness.lake.manifest import MANIFEST_FILE, Manifest, read_manifest, write_manifest
from stellar_completeness.lake.parts import DRAFTS, Draft, move_into_place, open_writer, publish_ready
from stellar_completeness.lake.tables import EMPTY_PART, LEDGERS_PER_FILE, SCHEMAS, Chunk


@dataclass
class LoadReport:
    """Counts of the ledgers that the inputs held within the range asked for."""

    written: int = 0
    already_held: int = 0
    replaced: int = 0  # of those written
    changed: int = 0  # of those replaced, the ones that were held with another hash
    conflicting: int = 0  # written beside a ledger of the same sequence and another hash
    first_conflict: int | None = None
    first: int | None = None
    last: int | None = None


class Store:
    """Takes ledgers in any order, though each break in their order starts a new part. Needs the lock."""

    def __init__(
        self,
        lake: Path,
        passphrase: str,
        asked: tuple[int | None, int | None],
        replace: bool,
        soroban_only: bool,
    ) -> None:
        self.report = LoadReport()
        self._lake, self._passphrase, self._asked = lake, passphrase, asked
        self._replace, self._soroban_only = replace, soroban_only
        self._manifest = _existing_manifest(lake, passphrase)
        self._draft: Draft | None = None
        self._first = self._last = 0
        self._block = -1
        self._held: dict[int, set[bytes]] = {}
        self._held_in_full: set[int] = set()
        self.close()
        (lake / DRAFTS).mkdir()
        self._holdings = Holdings(lake, SCHEMAS if replace else ["ledgers"])

    def add(self, chunk: Chunk) -> None:
        """Write the ledgers of a chunk that the lake lacks."""
        ledgers = chunk.batches["ledgers"]
        sequences = ledgers["ledger_sequence"].to_pylist()
        start = 0
        for index, (sequence, digest) in enumerate(
            zip(sequences, ledgers["ledger_hash"].to_pylist(), strict=True)
        ):
            self.report.first = min(sequence, self.report.first or sequence)
            self.report.last = max(sequence, self.report.last or sequence)
            follows = self._draft and sequence == self._last + 1 and sequence % LEDGERS_PER_FILE
            if not follows:
                self._write(chunk, start, index)
                self.commit()
                start = index
            if self._is_new(sequence, digest):
                if self._draft is None:
                    self._draft, self._first = Draft(self._lake), sequence
                self._last = sequence
            else:
                self._write(chunk, start, index)
                start = index + 1
        self._write(chunk, start, len(sequences))

    def commit(self) -> None:
        """Publish the open part, if there is one."""
        if self._draft is None:
            return
        draft, self._draft = self._draft, None
        draft.finish()
        self.record_range()
        (self._holdings.replace if self._replace else self._holdings.publish)(draft, self._first, self._last)

    def record_range(self) -> None:
        """Widen the manifest, which creates the lake if it is new."""
        first, last = self._asked[0] or self.report.first, self._asked[1] or self.report.last
        if first is None or last is None:
            return
        manifest = (self._manifest or Manifest(self._passphrase, first, last)).covering(first, last)
        if manifest != self._manifest:
            write_manifest(self._lake, manifest)
            self._manifest = manifest
        for table, schema in SCHEMAS.items():
            if not (path := EMPTY_PART.path(self._lake, table)).exists():
                open_writer(self._lake / DRAFTS / table, schema).close()
                move_into_place(self._lake / DRAFTS / table, path)

    def close(self) -> None:
        """Drop whatever was not committed."""
        self._draft = None
        publish_ready(self._lake)
        shutil.rmtree(self._lake / DRAFTS, ignore_errors=True)

    def _is_new(self, sequence: int, digest: bytes) -> bool:
        hashes = self._hashes_held(sequence)
        if self._replace:
            if self._soroban_only and sequence in self._held_in_full:
                raise UserError(
                    f"{self._lake} holds ledger {sequence} in full, and --replace --only soroban would drop "
                    "its classic transactions and events. Leave out --only, or load into a new folder."
                )
            self.report.replaced += bool(hashes)
            self.report.changed += bool(hashes - {digest})
            hashes.clear()
        elif digest in hashes:
            self.report.already_held += 1
            return False
        elif hashes:
            self.report.conflicting += 1
            self.report.first_conflict = min(sequence, self.report.first_conflict or sequence)
        hashes.add(digest)
        self.report.written += 1
        return True

    def _hashes_held(self, sequence: int) -> set[bytes]:
        block = sequence - sequence % LEDGERS_PER_FILE
        if block != self._block:
            self._block, self._held, self._held_in_full = block, defaultdict(set), set()
            versions = self._holdings.versions(block, block + LEDGERS_PER_FILE - 1, self._replace)
            for held, digest, is_soroban_only in versions:
                self._held[held].add(digest)
                if not is_soroban_only:
                    self._held_in_full.add(held)
        return self._held[sequence]

    def _write(self, chunk: Chunk, start: int, stop: int) -> None:
        if self._draft and start < stop:
            self._draft.add(chunk.slice(start, stop))


def _existing_manifest(lake: Path, passphrase: str) -> Manifest | None:
    if not (lake / MANIFEST_FILE).exists():
        if any((lake / table).exists() for table in SCHEMAS):
            raise UserError(f"{lake} has table folders but no {MANIFEST_FILE}. Load into another folder.")
        return None
    manifest = read_manifest(lake)
    if manifest.network_passphrase != passphrase:
        held = name_of(manifest.network_passphrase)
        raise UserError(f"{lake} is a lake of {held}, not {name_of(passphrase)}. Set --network or --lake.")
    return manifest
