"""From inputs of ledger meta to rows of the lake's tables."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.networks import PASSPHRASES, name_of
from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.errors import UserError
from stellar_completeness.lake import framing
from stellar_completeness.lake.cells import Cells, Heap, Rows
from stellar_completeness.lake.content import Content, open_content, with_record_marks
from stellar_completeness.lake.framing import AT, BATCH_NEXT, BATCH_STOP, NEXT, SEQUENCE, Choice
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.listing import Changed
from stellar_completeness.lake.marks import ledger_program
from stellar_completeness.lake.pairing import pair_envelopes, pairing_room
from stellar_completeness.lake.rows import COLUMNS, HEAP, LEDGERS, TOPICS, Keep, Output, room_needed
from stellar_completeness.lake.spans import LAST_LEDGER, Span, edges_of
from stellar_completeness.lake.tables import SCHEMAS
from stellar_completeness.lake.workers import claim_room
from stellar_completeness.xdr.buffers import Bytes, bytes_view, room
from stellar_completeness.xdr.envelopes import network_id
from stellar_completeness.xdr.problems import MARKS_FULL, TRUNCATED, describe

MAX_LEDGER_MARKS = 2**22

# An extractor is full once it holds this many bytes, or has read sixteen times as many.
FULL_BYTES = 20 * 2**20
_CELLS, _MARKS = 2**19, 2**16


class WrongNetwork(UserError):
    """A ledger's transactions do not hash to its results under the given passphrase."""


class Extractor:
    """Collects the rows of ledgers. One that is not strict leaves an unpaired result without an envelope."""

    def __init__(
        self,
        passphrase: str,
        keeps: Keep = Keep.EVERYTHING,
        spans: Sequence[Span] = ((1, LAST_LEDGER),),
        is_strict: bool = True,
        factories_below: int = 0,
        factories: Iterable[str] = (),
    ) -> None:
        self._passphrase = passphrase
        keys = bytes_view(b"".join(raw_key(factory, "C") or b"" for factory in factories))
        network = network_id(passphrase)
        self._choice = Choice(edges_of(spans), int(keeps), is_strict, factories_below, keys, network)
        self._size_marks(_MARKS)
        self._heap = Heap(FULL_BYTES + FULL_BYTES // 2)
        self._out = Output(_cells(_CELLS), self._heap.data, np.zeros(HEAP + 1, np.int64))
        self.bytes_read = 0

    @property
    def used(self) -> Cells:
        """Writing an earlier copy back to this drops the ledgers that were added since."""
        return self._out.used

    @property
    def is_full(self) -> bool:
        return bool(max(self.used[HEAP], self.bytes_read // 16) >= FULL_BYTES)

    @property
    def highest(self) -> int:
        """Of the ledgers that it holds."""
        return int(self._out.cells[LEDGERS, : self.used[LEDGERS] : len(COLUMNS["ledgers"])].max(initial=0))

    def take(self) -> Rows:
        """The rows added since the last call. Their heap lasts until more are added."""
        cells, _, used = self._out
        tables = {
            table: dict(
                zip(names, cells[number, : used[number]].reshape(-1, len(names)).T.copy(), strict=True)
            )
            for number, (table, names) in enumerate(COLUMNS.items())
        }
        self._heap.used, self._heap.items = int(used[HEAP]), cells[TOPICS, : used[TOPICS]]
        used[:], self.bytes_read = 0, 0
        return Rows(tables, self._heap)

    def read(self, data: Bytes, place: Cells, last: int) -> bool:
        """Go on from `place` as far as ledger `last`. Returns whether the buffer ran out first."""
        start, room_to_work = place[AT], (self._marks, *self._pairing)
        status = framing.read_ledgers(
            ledger_program(), data, place, last, self._choice, *room_to_work, self._out
        )
        self.bytes_read += place[AT] - start
        if status == MARKS_FULL and len(self._marks) < MAX_LEDGER_MARKS:
            self._size_marks(4 * len(self._marks))
        elif status == framing.NEEDS_ROOM:
            self._grow(*room_needed(place[framing.LEDGER_SIZE], place[framing.MARK_COUNT]))
        elif status in (framing.NEEDS_DATA, framing.PAUSED):
            return status == framing.NEEDS_DATA
        else:
            raise self._error(status, data, place)
        return self.read(data, place, last)

    def _size_marks(self, count: int) -> None:
        if count > 4 * _MARKS:
            claim_room()
        self._marks, self._pairing = np.empty((count, 3), np.int32), pairing_room(count)

    def _grow(self, cell_count: int, size: int) -> None:
        cells, heap, used = self._out
        if (most := used[:HEAP].max()) + cell_count > cells.shape[1]:
            cells = _cells(2 * most + cell_count)
            cells[:, :most] = self._out.cells[:, :most]
        self._heap.data, self._heap.used = heap, int(used[HEAP])
        self._heap.reserve(size)
        self._out = Output(cells, self._heap.data, used)

    def _error(self, status: int, data: Bytes, place: Cells) -> UserError:
        sequence, expected = place[SEQUENCE], place[BATCH_NEXT]
        if status == framing.UNPAIRED:
            return self._wrong_network(sequence, data, place[framing.MARK_COUNT])
        if status == framing.BAD_BATCH:
            first, last, count = data[place[AT] : place[AT] + 12].view(">u4")
            return UserError(f"It is a batch of ledgers {first} to {last}, but holds {count}.")
        sentences = {
            MARKS_FULL: f"A ledger has over {MAX_LEDGER_MARKS:,} parts, such as operations and topics.",
            framing.NOT_IN_BATCH: f"The batch holds ledger {sequence} in the place of ledger {expected}.",
            framing.OUT_OF_PLACE: f"It holds ledger {sequence}, which does not belong there by its name.",
            framing.LEDGER_ZERO: "The header says ledger 0, which does not exist.",
            framing.UNEQUAL_COUNTS: f"Ledger {sequence} does not have one result for each transaction.",
            framing.UNKNOWN_LAYOUT: f"Ledger {sequence} has a newer layout of meta or events than this "
            "release can read. Upgrade stellar-completeness.",
        }
        return UserError(sentences.get(status) or describe(status))

    def _wrong_network(self, sequence: int, data: Bytes, count: int) -> WrongNetwork:
        asked = name_of(self._passphrase)
        for network, passphrase in PASSPHRASES.items():
            _, _, pairs = pair_envelopes(data, self._marks, count, network_id(passphrase), *self._pairing)
            if pairs and network != asked:
                return WrongNetwork(
                    f"Ledger {sequence} is from {network}, not {asked}. Use --network {network}."
                )
        return WrongNetwork(
            f"Ledger {sequence} has a result whose hash matches none of its transactions on {asked}. "
            "Either it is damaged, or --network needs the passphrase of its own network."
        )


class Reader:
    """One input, part read. Errors name it.

    With `ledgers`, it must hold some of those in ascending order. With `extent`, only that part is read.
    """

    def __init__(self, source: RawObject, ledgers: range = range(0), extent: range | None = None) -> None:
        self._source, self._extent = source, extent
        self._content: Content | None = None
        self._place = np.zeros(framing.LEDGER_SIZE + 1, np.int64)
        self._place[NEXT], self._place[framing.HIGHEST] = ledgers.start, ledgers[-1] if ledgers else 0
        self.is_done = self.is_seekable = False

    @property
    def next_ledger(self) -> int:
        """It holds no lower one that is still unread."""
        return int(self._place[NEXT])

    def read(self, extractor: Extractor, last: int = LAST_LEDGER) -> bool:
        """Add up to a buffer of ledgers, none above `last`. Returns whether more of those may follow."""
        try:
            return self._read(self._content or self._open(), extractor, last)
        except Changed:
            raise
        except (UserError, OSError) as error:
            kind = WrongNetwork if isinstance(error, WrongNetwork) else UserError
            raise kind(f"{self._source.name}: {error}") from None

    def _open(self) -> Content:
        content = self._content = open_content(self._source.fetch())
        self.is_seekable = content.is_seekable
        if self._extent:
            content.skip_to(self._extent.start)
        elif not (_is_framed(content.data[:12].tobytes()) or content.is_text):
            raise UserError(
                "It is not a Galexie batch, LedgerCloseMeta (binary, or base64 lines) or getLedgers result."
            )
        return content

    def _read(self, content: Content, extractor: Extractor, last: int) -> bool:
        data, place, is_last = content.data, self._place, content.is_last
        if self._extent and self._extent.stop <= content.offset + len(data):
            data, is_last = data[: self._extent.stop - content.offset], True
        place[framing.OFFSET] = content.offset
        if not extractor.read(data, place, last):
            return False
        if not is_last:
            content.advance(int(place[AT]))
            place[AT] = 0
        elif place[AT] < len(data) or (place[BATCH_NEXT] < place[BATCH_STOP] and not self._extent):
            raise UserError(describe(TRUNCATED))
        else:
            self.is_done, self._content = True, None
        return not self.is_done


def extract_tables(
    metas: Iterable[bytes], passphrase: str, soroban_only: bool = False
) -> dict[str, pa.Table]:
    """The lake's tables for uncompressed LedgerCloseMeta values, in the order given."""
    extractor = Extractor(passphrase, Keep.EVERYTHING | Keep.ONLY_SOROBAN * soroban_only)
    reader = Reader(RawObject("The meta", lambda: b"".join(with_record_marks(metas))))
    while reader.read(extractor):
        pass
    tables, heap = extractor.take()
    return {name: pa.table(heap.batch(tables[name], schema)) for name, schema in SCHEMAS.items()}


def _cells(count: int) -> Cells:
    return room(8 * HEAP * count).view(np.int64).reshape(HEAP, count)


def _is_framed(head: bytes) -> bool:
    """Whether it starts with a version of meta, a record mark, or the bounds of a batch."""
    first, second, count = np.frombuffer(head.ljust(12, b"\xff"), ">u4").tolist()
    return bool(first < 256 or (first >= 2**31 and second < 256) or count <= second - first + 1 < 2**24)
