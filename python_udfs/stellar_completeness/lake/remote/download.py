"""Fetches ledgers over several connections, in order, with a bounded number in memory."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from tqdm import tqdm

from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.remote.sources import Source

# Requests are started while fewer ledgers than this wait to be read.
LEDGERS_AHEAD = 128

Fetch = Future[list[bytes]]


def download(source: Source, spans: list[range]) -> Generator[RawObject, None, None]:
    """The objects that hold these ledgers. One that the source lacks is left out."""
    total, done, size = sum(map(len, spans)), 0, 0
    pool = ThreadPoolExecutor(source.connections)
    try:
        with tqdm(total=total, unit=" ledgers", disable=None, leave=False) as bar:
            for ledgers, fetch in _started_ahead(source, spans, pool):
                name = f"Ledger {ledgers.start}"
                if fetch.exception():
                    # The loader meets the failure in its place, and so keeps every ledger before it.
                    yield RawObject(name, partial(_first_object, fetch))
                    return
                yield from (RawObject(name, partial(bytes, content)) for content in fetch.result())
                done, size = done + len(ledgers), size + sum(map(len, fetch.result()))
                fetched, expected = (tqdm.format_sizeof(part, "B") for part in (size, size * total / done))
                bar.set_postfix_str(f"{fetched} of about {expected}", refresh=False)
                bar.update(len(ledgers))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _started_ahead(
    source: Source, spans: Iterable[range], pool: ThreadPoolExecutor
) -> Iterator[tuple[range, Fetch]]:
    pending: deque[tuple[range, Fetch]] = deque()
    ahead = 0
    for ledgers in (request for span in spans for request in source.requests(span)):
        pending.append((ledgers, pool.submit(source.fetch, ledgers)))
        ahead += len(ledgers)
        while ahead >= LEDGERS_AHEAD and len(pending) > 1:
            ahead -= len(pending[0][0])
            yield pending.popleft()
    yield from pending


def _first_object(fetch: Fetch) -> bytes:
    return fetch.result()[0]
