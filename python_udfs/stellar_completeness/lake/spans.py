"""Sets of ledgers as spans: pairs of a first and a last ledger, ascending and disjoint."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]

LAST_LEDGER = 2**32 - 1


def merged(spans: Iterable[Span]) -> list[Span]:
    """From spans in any order, which may overlap."""
    runs: list[Span] = []
    for first, last in sorted(spans):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
        else:
            runs.append((first, last))
    return runs


def runs_of(ledgers: NDArray[np.int64]) -> list[Span]:
    ledgers = np.sort(ledgers)
    gaps = np.flatnonzero(np.diff(ledgers) > 1)
    firsts, lasts = np.append(ledgers[:1], ledgers[gaps + 1]), np.append(ledgers[gaps], ledgers[-1:])
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def within(spans: Sequence[Span], first: int, last: int) -> list[Span]:
    start, stop = bisect_left(spans, first, key=itemgetter(1)), bisect_right(spans, last, key=itemgetter(0))
    return [(max(low, first), min(high, last)) for low, high in spans[start:stop] if first <= last]


def without(wanted: range, held: Sequence[Span]) -> Iterator[range]:
    start = wanted.start
    for first, last in within(held, wanted.start, wanted.stop - 1):
        if gap := range(start, first):
            yield gap
        start = last + 1
    if rest := range(start, wanted.stop):
        yield rest


def edges_of(spans: Sequence[Span]) -> NDArray[np.int64]:
    """A ledger is in the spans if an odd number of their edges are at or below it."""
    return np.array([(first, last + 1) for first, last in spans], np.int64).ravel()
