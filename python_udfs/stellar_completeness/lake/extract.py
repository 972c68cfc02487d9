"""From LedgerCloseMeta bytes to the lake's Arrow tables."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.networks import PASSPHRASES, name_of
from stellar_completeness.errors import UserError
from stellar_completeness.lake import rows
from stellar_completeness.lake.marks import ledger_program
from stellar_completeness.lake.pairing import UNEQUAL_COUNTS, pair_envelopes, pairing_for
from stellar_completeness.lake.rows import HEAP, NULL, TOPICS, Numbers, Rows
from stellar_completeness.lake.tables import SCHEMAS, Chunk
from stellar_completeness.xdr import buffers
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.envelopes import network_id
from stellar_completeness.xdr.problems import MARKS_FULL, TRAILING, describe
from stellar_completeness.xdr.walker import START, walk

MAX_LEDGER_MARKS = 2**22
ALL_LEDGERS = range(2**32)

_HEAP_BYTES = 8 * 2**20
_CELLS = 2**18
_NUMBER_TYPES = {pa.int64(): np.int64, pa.int32(): np.int32, pa.bool_(): np.bool_}


class WrongNetwork(UserError):
    """A ledger's transactions do not hash to its results under the given passphrase."""


def extract_tables(
    metas: Iterable[bytes], passphrase: str, soroban_only: bool = False
) -> dict[str, pa.Table]:
    """The lake's tables for uncompressed LedgerCloseMeta values, in the order given."""
    extractor = Extractor(passphrase, soroban_only)
    for meta in metas:
        if extractor.add(buffers.bytes_view(meta), 0)[1] != len(meta):
            raise UserError(describe(TRAILING))
    chunks = extractor.take()
    return {
        name: pa.Table.from_batches([chunk.batches[name] for chunk in chunks], schema)
        for name, schema in SCHEMAS.items()
    }


class Extractor:
    """Collects ledgers in buffers that it reuses. Each thread needs its own."""

    def __init__(self, passphrase: str, soroban_only: bool = False, wanted: range = ALL_LEDGERS) -> None:
        self._passphrase, self._soroban_only, self._wanted = passphrase, soroban_only, wanted
        self._network_id = network_id(passphrase)
        self._program = ledger_program()
        self._marks = np.empty((2**16, 3), np.int32)
        self._pairing_room = (len(self._marks), _HEAP_BYTES)
        self._pairing = pairing_for(*self._pairing_room)
        self._rows = _empty_rows(_CELLS, _HEAP_BYTES)
        self._used = [self._rows.used.tolist()]  # before the first ledger, and after each
        self._chunks: list[Chunk] = []
        self.count = 0

    def add(self, data: Bytes, start: int) -> tuple[int, int]:
        """Read the LedgerCloseMeta at `start`. Returns its sequence and the position after it."""
        end, count = self._walk(data, start)
        at = self._marks[1, START]
        sequence = int.from_bytes(data[at : at + 4].tobytes())
        if sequence == 0:
            raise UserError("The header says ledger 0, which does not exist.")
        if sequence in self._wanted:
            self._make_room(end - start, count)
            if error := pair_envelopes(data, self._marks, count, self._network_id, self._pairing):
                raise self._pairing_error(error, sequence, data, count)
            paired = self._pairing.paired
            if rows.add_ledger(data, self._marks, count, paired, self._soroban_only, self._rows):
                self._rows.used[:] = self._used[-1]
                raise UserError(
                    f"Ledger {sequence} has a newer layout of meta or events than this release can store. "
                    "Upgrade stellar-completeness."
                )
            self._used.append(self._rows.used.tolist())
            self.count += 1
        return sequence, end

    def take(self, count: int | None = None) -> list[Chunk]:
        """The ledgers added since the last call, or the first `count` of them. The rest are dropped."""
        self._flush()
        chunks, left = [], self.count if count is None else count
        for chunk in self._chunks:
            if taken := min(left, chunk.batches["ledgers"].num_rows):
                chunks.append(Chunk(chunk.slice(0, taken), chunk.starts))
                left -= taken
        self._chunks, self.count = [], 0
        return chunks

    def _walk(self, data: Bytes, start: int) -> tuple[int, int]:
        while (found := walk(self._program, data, start, len(data), self._marks, 0))[0] == MARKS_FULL:
            if len(self._marks) >= MAX_LEDGER_MARKS:
                raise UserError(
                    f"A ledger has over {MAX_LEDGER_MARKS:,} parts, such as operations and topics."
                )
            self._marks = np.empty((4 * len(self._marks), 3), np.int32)
        if found[0] < 0:
            raise UserError(describe(found[0]))
        return found

    def _pairing_error(self, error: int, sequence: int, data: Bytes, count: int) -> UserError:
        if error == UNEQUAL_COUNTS:
            return UserError(f"Ledger {sequence} does not have one result for each transaction.")
        asked = name_of(self._passphrase)
        for network, passphrase in PASSPHRASES.items():
            if not pair_envelopes(data, self._marks, count, network_id(passphrase), self._pairing):
                return WrongNetwork(
                    f"Ledger {sequence} is from {network}, not {asked}. Use --network {network}."
                )
        return WrongNetwork(
            f"Ledger {sequence} has a result whose hash matches none of its transactions on {asked}. "
            "Either it is damaged, or --network needs the passphrase of its own network."
        )

    def _make_room(self, ledger_size: int, mark_count: int) -> None:
        if mark_count > self._pairing_room[0] or ledger_size > self._pairing_room[1]:
            self._pairing_room = (len(self._marks), _HEAP_BYTES + ledger_size)
            self._pairing = pairing_for(*self._pairing_room)
        cells, heap_bytes = rows.room_needed(ledger_size, mark_count)
        table_cells, heap, _ = self._rows
        *cells_used, heap_used = self._used[-1]
        if max(cells_used) + cells > table_cells.shape[1] or heap_used + heap_bytes > len(heap):
            self._flush()
            if cells > table_cells.shape[1] or heap_bytes > len(heap):
                self._rows = _empty_rows(_CELLS + cells, _HEAP_BYTES + heap_bytes)

    def _flush(self) -> None:
        if len(self._used) > 1:
            chunk = Chunk({}, {})
            for table, (name, schema) in enumerate(SCHEMAS.items()):
                chunk.batches[name] = self._batch(table, schema)
                chunk.starts[name] = [used[table] // len(schema) for used in self._used]
            self._chunks.append(chunk)
            self._rows.used[:] = 0
            del self._used[1:]

    def _batch(self, table: int, schema: pa.Schema) -> pa.RecordBatch:
        cells = self._rows.cells[table, : self._rows.used[table]].reshape(-1, len(schema)).T.copy()
        return pa.record_batch([*map(self._column, cells, schema.types)], schema=schema)

    def _column(self, cells: Numbers, kind: pa.DataType) -> pa.Array:
        if kind in _NUMBER_TYPES:
            return buffers.number_array(cells.astype(_NUMBER_TYPES[kind]))
        offsets = np.zeros(len(cells) + 1, np.int32)
        if pa.types.is_list(kind):
            offsets[1:] = cells
            topics = self._rows.cells[TOPICS, : self._rows.used[TOPICS]]
            return buffers.list_array(offsets, self._column(topics, kind.value_type))
        out = buffers.room(rows.span_offsets(cells, offsets))
        rows.gather(cells, self._rows.heap, out)
        build = buffers.string_array if pa.types.is_string(kind) else buffers.binary_array
        return build(offsets, out, cells != NULL)


def _empty_rows(cells: int, heap_bytes: int) -> Rows:
    return Rows(
        np.empty((HEAP, cells), np.int64), np.empty(heap_bytes, np.uint8), np.zeros(HEAP + 1, np.int64)
    )
