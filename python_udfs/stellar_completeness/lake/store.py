"""The lake as `load` changes it: what it holds, and how new ledgers become parts."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stellar_completeness.chain.networks import name_of
from stellar_completeness.errors import UserError
from stellar_completeness.lake.manifest import MANIFEST_FILE, Manifest, read_manifest, write_manifest
from stellar_completeness.lake.parts import DRAFTS, Draft, move_into_place, open_writer
from stellar_completeness.lake.tables import (
    EMPTY_PART,
    LEDGERS_PER_FILE,
    LEDGERS_PER_FOLDER,
    SCHEMAS,
    Chunk,
    PartName,
    part_names,
)
from stellar_completeness.xdr.buffers import number_array


@dataclass
class LoadReport:
    """Counts of the ledgers that the inputs held within the range asked for."""

    written: int = 0
    already_held: int = 0
    conflicting: int = 0  # written beside a ledger of the same sequence and another hash
    first_conflict: int | None = None
    first: int | None = None
    last: int | None = None


def held_ranges(lake: Path | str) -> list[tuple[int, int]]:
    """The runs of ledgers, first and last, that loads have committed. It reads only file names."""
    runs: list[tuple[int, int]] = []
    for first, last, _ in part_names(Path(lake), "ledgers"):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
        else:
            runs.append((first, last))
    return runs


class Store:
    """Takes ledgers in any order, though each break in their order starts a new part. Needs the lock."""

    def __init__(
        self, lake: Path, passphrase: str, first: int | None, last: int | None, replace: bool
    ) -> None:
        self.report = LoadReport()
        self._lake, self._passphrase, self._asked, self._replace = lake, passphrase, (first, last), replace
        self._manifest = _existing_manifest(lake, passphrase)
        self._draft: Draft | None = None
        self._first = self._last = 0
        self._block = -1
        self._held: dict[int, set[bytes]] = {}
        shutil.rmtree(lake / DRAFTS, ignore_errors=True)
        (lake / DRAFTS).mkdir()
        _remove_orphans(lake)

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
        first, last = self._first, self._last
        replaced = self._parts_within(first, last) if self._replace else []
        remainders = [piece for part in replaced for piece in self._remainders(part)]
        for piece, piece_first, piece_last in [*remainders, (draft, first, last)]:
            piece.publish(piece_first, piece_last)
        for part in replaced:
            for table in SCHEMAS:
                part.path(self._lake, table).unlink(missing_ok=True)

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
        shutil.rmtree(self._lake / DRAFTS, ignore_errors=True)

    def _is_new(self, sequence: int, digest: bytes) -> bool:
        if not self._replace:
            hashes = self._hashes_held(sequence)
            if digest in hashes:
                self.report.already_held += 1
                return False
            if hashes:
                self.report.conflicting += 1
                self.report.first_conflict = min(sequence, self.report.first_conflict or sequence)
            hashes.add(digest)
        self.report.written += 1
        return True

    def _hashes_held(self, sequence: int) -> set[bytes]:
        block = sequence - sequence % LEDGERS_PER_FILE
        if block != self._block:
            self._block, self._held = block, defaultdict(set)
            for part in self._parts_within(block, block + LEDGERS_PER_FILE - 1):
                for batch in _read(self._lake, part, "ledgers"):
                    columns = (batch[name].to_pylist() for name in ("ledger_sequence", "ledger_hash"))
                    for held, digest in zip(*columns, strict=True):
                        self._held[held].add(digest)
        return self._held[sequence]

    def _parts_within(self, first: int, last: int) -> list[PartName]:
        parts = part_names(self._lake, "ledgers", str(first - first % LEDGERS_PER_FOLDER))
        return [part for part in parts if part.first <= last and part.last >= first]

    def _write(self, chunk: Chunk, start: int, stop: int) -> None:
        if self._draft and start < stop:
            self._draft.add(chunk.slice(start, stop))

    def _remainders(self, part: PartName) -> Iterator[tuple[Draft, int, int]]:
        """Copies of what a part holds below and above the ledgers that replace some of it."""
        for first, last in ((part.first, self._first - 1), (self._last + 1, part.last)):
            if first <= last:
                draft = Draft(self._lake)
                for table in SCHEMAS:
                    for batch in _read(self._lake, part, table):
                        sequences = np.from_dlpack(batch["ledger_sequence"])
                        draft.add(
                            {table: batch.filter(number_array((first <= sequences) & (sequences <= last)))}
                        )
                draft.finish()
                yield draft, first, last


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


def _remove_orphans(lake: Path) -> None:
    """A load that is killed between renames leaves files that no `ledgers` file commits."""
    committed = set(part_names(lake, "ledgers"))
    for table in SCHEMAS:
        for part in set(part_names(lake, table)) - committed:
            part.path(lake, table).unlink(missing_ok=True)


def _read(lake: Path, part: PartName, table: str) -> Iterator[pa.RecordBatch]:
    path, schema = part.path(lake, table), SCHEMAS[table]
    if not path.exists():
        return
    try:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(16384, columns=schema.names, use_threads=False):
                yield batch if batch.schema == schema else batch.cast(schema)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Load ledgers {part.first} to {part.last} again with --replace."
        ) from error
