"""Loads raw objects into a lake: worker threads unpack them, and the calling thread writes."""

import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from filelock import FileLock, Timeout
from tqdm import tqdm

from stellar_completeness.errors import UserError
from stellar_completeness.lake.extract import ALL_LEDGERS, Extractor, WrongNetwork
from stellar_completeness.lake.framing import Reader
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.marks import ledger_program
from stellar_completeness.lake.store import LoadReport, Store
from stellar_completeness.lake.tables import Chunk

# One writer keeps up with two readers of zstd batches, or about this many of slower formats.
_MAX_WORKERS = 4
# Enough that no reader runs out of work while the writer compresses its row groups.
_TASKS_PER_WORKER = 4

# A task is enough objects to repay the fixed cost of building Arrow arrays.
_TASK_BYTES = 16 * 2**20
_MAX_TASK_OBJECTS = 256


class _Unpacked(NamedTuple):
    chunks: list[Chunk]
    size: int
    unread: list[RawObject]
    error: UserError | None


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
    unpacker = _Unpacker(passphrase, soroban_only, range(first or 0, last + 1 if last else ALL_LEDGERS.stop))
    total = last - first + 1 if first and last else None
    with (
        _lock(lake),
        closing(Store(lake, passphrase, first, last, replace)) as store,
        tqdm(
            total=total, unit=" ledgers", disable=None if has_progress_bar else True, leave=False
        ) as progress,
        closing(unpacker.chunks(iter(objects))) as chunks,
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
    def __init__(self, passphrase: str, soroban_only: bool, wanted: range) -> None:
        self.has_read = False
        self._settings = (passphrase, soroban_only, wanted)
        self._thread = threading.local()

    def chunks(self, objects: Iterator[RawObject]) -> Generator[Chunk, None, None]:
        """The objects' ledgers, in order, with a bounded number of tasks in memory."""
        ledger_program()
        workers = min(pa.cpu_count(), _MAX_WORKERS)
        tasks: deque[tuple[int, Future[_Unpacked]]] = deque()
        task_objects = 1
        pool = ThreadPoolExecutor(workers)
        try:
            while True:
                while len(tasks) < _TASKS_PER_WORKER * workers and (
                    group := list(islice(objects, task_objects))
                ):
                    tasks.append((len(group), pool.submit(self._unpack, group)))
                if not tasks:
                    return
                count, task = tasks.popleft()
                chunks, size, unread, error = task.result()
                self.has_read = True
                yield from chunks
                if error:
                    raise error
                if unread:
                    tasks.appendleft((len(unread), pool.submit(self._unpack, unread)))
                fitting = _TASK_BYTES * (count - len(unread)) // max(size, 1)
                task_objects = max(1, min(fitting, 2 * task_objects, _MAX_TASK_OBJECTS))
        finally:
            pool.shutdown(cancel_futures=True)

    def _unpack(self, group: list[RawObject]) -> _Unpacked:
        if not hasattr(self._thread, "reader"):
            self._thread.reader = Reader(Extractor(*self._settings))
        reader: Reader = self._thread.reader
        size = 0
        for index, (name, fetch) in enumerate(group):
            if size > 4 * _TASK_BYTES:
                return _Unpacked(reader.extractor.take(), size, group[index:], None)
            kept = reader.extractor.count
            try:
                size += reader.read(fetch())
            except (UserError, OSError) as error:
                kind = WrongNetwork if isinstance(error, WrongNetwork) else UserError
                return _Unpacked(reader.extractor.take(kept), size, [], kind(f"{name}: {error}"))
        return _Unpacked(reader.extractor.take(), size, [], None)
