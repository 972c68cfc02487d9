"""Runs tasks ahead in threads, and gives their results in order and in bounded memory."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice
from typing import TypeVar

import pyarrow as pa

from stellar_completeness.errors import UserError

WORKERS = min(pa.cpu_count(), 16)

Result = TypeVar("Result")
# A generator function whose steps give results of modest size. It may be started again if it has given none.
Task = Callable[[], Iterator[Result]]


class _Thread(threading.local):
    is_worker = False
    is_stopping = threading.Event()


_thread = _Thread()


class _NeedsRoom(Exception):
    pass


class _Stopped(Exception):
    pass


def claim_room() -> None:
    """Call this before taking much memory. No worker may, so that a limit on one input holds in total."""
    if _thread.is_worker:
        raise _NeedsRoom


def in_order(tasks: Iterable[Task[Result]], ahead: int = 2 * WORKERS + 1) -> Generator[Result, None, None]:
    """Workers take the first step of the next few tasks. The calling thread takes any further steps."""
    waiting = iter(tasks)
    started: deque[Future[tuple[list[Result], Iterator[Result]]]] = deque()
    pool = ThreadPoolExecutor(WORKERS, initializer=setattr, initargs=(_thread, "is_worker", True))
    try:
        while True:
            started += (pool.submit(_start, task) for task in islice(waiting, ahead - len(started)))
            if not started:
                return
            first, rest = result_of(started.popleft())
            yield from first
            for result in rest:
                yield result
                _stop_if_asked()
    except MemoryError:
        raise UserError("There is not enough memory to read these ledgers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def one_ahead(results: Generator[Result, None, None]) -> Generator[Result, None, None]:
    """Makes each result in another thread, while the caller works on the one before."""
    is_stopping = threading.Event()
    pool = ThreadPoolExecutor(1, initializer=setattr, initargs=(_thread, "is_stopping", is_stopping))
    with closing(results), pool:
        try:
            coming = pool.submit(list, islice(results, 1))
            while made := coming.result():
                coming = pool.submit(list, islice(results, 1))
                yield made.pop()
        finally:
            is_stopping.set()


def result_of(future: Future[Result]) -> Result:
    """Waits, unless `one_ahead` is closed meanwhile."""
    _stop_if_asked()
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
        _stop_if_asked()
    return future.result()


def _stop_if_asked() -> None:
    if _thread.is_stopping.is_set():
        raise _Stopped


def _start(task: Task[Result]) -> tuple[list[Result], Iterator[Result]]:
    steps = task()
    try:
        return list(islice(steps, 1)), steps
    except _NeedsRoom:
        return [], task()
