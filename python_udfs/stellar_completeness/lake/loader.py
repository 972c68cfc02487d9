"""Loads raw objects into a lake: worker threads unpack them, and the calling thread writes."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from stellar_completeness.errors import UserError
from stellar_completeness.lake.extract import Extractor, Reader, WrongNetwork
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.marks import ledger_program
from stellar_completeness.lake.rows import COLUMNS, Keep
from stellar_completeness.lake.spans import LAST_LEDGER, Span
from stellar_completeness.lake.store import LoadReport, Store
from stellar_completeness.lake.tables import SCHEMAS, Chunk
from stellar_completeness.lake.workers import Task, in_order

# Enough that no worker runs out of work while the writer compresses its row groups.
_TASKS_AHEAD = 8
# A task is enough objects to repay the fixed cost of building Arrow arrays.
_TASK_BYTES = 24 * 2**20
_MAX_TASK_OBJECTS = 256


def load(
    objects: Iterable[RawObject],
    lake: Path | str,
    passphrase: str,
    first: int | None = None,
    last: int | None = None,
    soroban_only: bool = False,
    replace: bool = False,
    has_progress_bar: bool = True,
) -> LoadReport:
    """Add the ledgers from `first` to `last` that `objects` hold. Oldest first makes the fewest files.

    At a bad object, the ledgers of those before it are kept, and a UserError names it.
    """
    if first is not None and last is not None and first > last:
        raise UserError(f"--from {first} is above --to {last}.")
    lake = Path(lake)
    lake.mkdir(parents=True, exist_ok=True)
    unpacker = _Unpacker(passphrase, soroban_only, (first or 1, last or LAST_LEDGER))
    total = last - first + 1 if first and last else None
    with (
        _lock(lake),
        closing(Store(lake, passphrase, (first, last), replace, soroban_only)) as store,
        tqdm(
            total=total, unit=" ledgers", disable=None if has_progress_bar else True, leave=False
        ) as progress,
        closing(in_order(unpacker.tasks(iter(objects)), _TASKS_AHEAD)) as chunks,
    ):
        for chunk in _committing_on_error(chunks, store):
            store.add(chunk)
            progress.update(chunk.batches["ledgers"].num_rows)
        if store.report.first is None and unpacker.has_read:
            raise UserError("The inputs hold no ledger" + (" in that range." if first or last else "."))
        store.commit()
        store.record_range()
        return store.report


def _lock(lake: Path) -> FileLock:
    lock = FileLock(lake / ".lock")
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        print(f"Waiting for another load into {lake} to finish.", file=sys.stderr)
    return lock


def _committing_on_error(chunks: Iterator[Chunk], store: Store) -> Iterator[Chunk]:
    try:
        yield from chunks
    except WrongNetwork:
        # Empty ledgers before it were as foreign, and would stamp a new lake with the wrong network.
        raise
    except (UserError, OSError):
        store.commit()
        raise


class _Unpacker:
    def __init__(self, passphrase: str, soroban_only: bool, wanted: Span) -> None:
        keeps = Keep.EVERYTHING | Keep.ONLY_SOROBAN * soroban_only
        self._new_extractor = partial(Extractor, passphrase, keeps, [wanted])
        self._task_objects, self.has_read = 1, False

    def tasks(self, objects: Iterator[RawObject]) -> Iterator[Task[Chunk]]:
        ledger_program()
        while group := list(islice(objects, self._task_objects)):
            self.has_read = True
            yield partial(self._unpack, group)

    def _unpack(self, group: list[RawObject]) -> Iterator[Chunk]:
        extractor, size = self._new_extractor(), 0
        for reader in map(Reader, group):
            before = extractor.used.copy()
            while not reader.is_done:
                if extractor.is_full:
                    size, before[:] = size + extractor.bytes_read, 0
                    yield _chunk(extractor)
                try:
                    reader.read(extractor)
                except UserError:
                    extractor.used[:] = before
                    yield _chunk(extractor)
                    raise
        fitting = _TASK_BYTES * len(group) // max(size + extractor.bytes_read, 1)
        self._task_objects = max(1, min(fitting, 2 * len(group), _MAX_TASK_OBJECTS))
        chunk = _chunk(extractor)
        del extractor  # its buffers need not wait for the writer
        yield chunk


def _chunk(extractor: Extractor) -> Chunk:
    tables, heap = extractor.take()
    ledgers = tables["ledgers"]
    starts = {
        name: [0, *(ledgers[name] // len(COLUMNS[name])).tolist()] for name in SCHEMAS if name in ledgers
    }
    starts["ledgers"] = list(range(len(ledgers["ledger_sequence"]) + 1))
    return Chunk({name: heap.batch(tables[name], schema) for name, schema in SCHEMAS.items()}, starts)
