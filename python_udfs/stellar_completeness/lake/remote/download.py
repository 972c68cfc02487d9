"""Fetches ledgers over several connections, in order, with a bounded number of bytes in memory."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from tqdm import tqdm

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES, Buffer, RawObject
from stellar_completeness.lake.remote.retry import TooLarge
from stellar_completeness.lake.remote.sources import Source
from stellar_completeness.lake.workers import claim_room, result_of


class Fetched(NamedTuple):
    ledgers: range
    raw: RawObject
    size: int


def fetch_all(source: Source, spans: Iterable[range]) -> Generator[Fetched, None, None]:
    """The objects that hold these ledgers. One that the source lacks is left out.

    A failure is met by whoever reads its object, and so after every ledger before it.
    """
    requests = (ledgers for ledgers, _ in groupby(part for span in spans for part in source.requests(span)))
    ahead = 2 * source.connections
    limit = MAX_OBJECT_BYTES // ahead
    started: deque[tuple[range, Future[Buffer | None]]] = deque()
    pool = ThreadPoolExecutor(source.connections)
    try:
        while True:
            for ledgers in islice(requests, ahead - len(started)):
                started.append((ledgers, pool.submit(source.fetch, ledgers, limit)))
            if not started:
                return
            ledgers, fetch = started.popleft()
            name = f"Ledger {ledgers.start}"
            try:
                if (content := result_of(fetch)) is not None:
                    yield Fetched(ledgers, RawObject(name, partial(_given, content)), len(content))
            except TooLarge:
                yield Fetched(
                    ledgers, RawObject(name, partial(_fetch_large, source, ledgers)), MAX_OBJECT_BYTES
                )
            except UserError as error:
                yield Fetched(ledgers, RawObject(name, partial(_given, error)), 0)
                return
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def download(source: Source, spans: list[range]) -> Generator[RawObject, None, None]:
    """Like `fetch_all`, and shows progress."""
    total, size = sum(map(len, spans)), 0
    with (
        closing(fetch_all(source, spans)) as objects,
        tqdm(total=total, unit=" ledgers", disable=None, leave=False) as bar,
    ):
        for fetched in objects:
            yield fetched.raw
            size += fetched.size % MAX_OBJECT_BYTES
            done = min(bar.n + len(fetched.ledgers), total)
            so_far, expected = (tqdm.format_sizeof(part, "B") for part in (size, size * total / done))
            bar.set_postfix_str(f"{so_far} of about {expected}", refresh=False)
            bar.update(done - bar.n)


def _fetch_large(source: Source, ledgers: range) -> Buffer:
    claim_room()
    if (content := source.fetch(ledgers, MAX_OBJECT_BYTES)) is None:
        raise UserError(f"It vanished from {source.address} while it was read.")
    return content


def _given(outcome: Buffer | UserError) -> Buffer:
    if isinstance(outcome, UserError):
        raise outcome
    return outcome
