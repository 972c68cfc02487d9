"""The ledgers that a sample may be taken from, and when each closed."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import count

import duckdb

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.errors import UserError
from stellar_completeness.lake.spans import Span, merged
from stellar_completeness.layouts.schema import LAST_LEDGER
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.planning.lakes import Lake, open_lake
from stellar_completeness.settings.hidden import reveal
from stellar_completeness.settings.variables import Settings
from stellar_completeness.staging.handover import open_for_run

SECONDS_PER_LEDGER = 6


class Extent:
    """What a lake holds between --from and --to. A remote one may turn out to lack its lowest ledgers."""

    def __init__(self, settings: Settings) -> None:
        unbounded = settings.model_copy(update={"to_ledger": LAST_LEDGER})
        self.lake = open_lake(unbounded, DIALECTS["duckdb"], lambda _: [])
        spans, closed_at = (
            _of_export(self.lake) if self.lake.is_staged_in_sql else _of_ledgers(self.lake, settings)
        )
        low, high = settings.from_ledger or 2, settings.to_ledger or LAST_LEDGER
        self._spans = [
            (max(first, low), min(last, high)) for first, last in spans if first <= high and last >= low
        ]
        if not self._spans:
            is_bounded = settings.from_ledger or settings.to_ledger
            raise UserError(
                f"The lake {self.lake.name} holds no ledger{' in that range' * bool(is_bounded)}."
            )
        self.first, self.last = self._spans[0][0], self._spans[-1][1]
        self._closed_at, self._seconds = closed_at, dict[int, int | None]()

    def second_of(self, ledger: int) -> int | None:
        if ledger not in self._seconds:
            milliseconds = self._closed_at(ledger)
            self._seconds[ledger] = milliseconds and milliseconds // 1000
        return self._seconds[ledger]

    def held(self, ledgers: Iterable[int]) -> list[int]:
        listed = sorted(ledger for ledger in ledgers if self._held_between(ledger, ledger, ledger))
        if not (self.lake.is_remote and listed) or self.second_of(listed[0]):
            return listed
        return listed[bisect_left(listed, True, key=lambda ledger: bool(self.second_of(ledger))) :]

    def ledger_at(self, second: int) -> int | None:
        """The one that closed in this second. Each look may be a download, so the search interpolates."""
        self.second_of(self.last)
        for step in count(1):
            later = [ledger for ledger, closed in self._seconds.items() if closed and closed >= second]
            if not later or self._seconds[high := min(later)] == second:
                return min(later, default=None)
            low = max((ledger for ledger in self._seconds if ledger < high), default=0)
            late, early = self._seconds[high] or 0, self._seconds.get(low)
            pace = (late - early) / (high - low) if early and early < late else SECONDS_PER_LEDGER
            guess = (low + high) // 2 if low and step % 3 == 0 else high - round((late - second) / pace)
            if not (nearest := self._held_between(low + 1, high - 1, guess)):
                break
            self.second_of(nearest)
        return None

    def _held_between(self, low: int, high: int, near: int) -> int | None:
        ends = ((max(first, low), min(last, high)) for first, last in self._spans)
        nearest = (min(max(near, first), last) for first, last in ends if first <= last)
        return min(nearest, key=lambda ledger: abs(ledger - near), default=None)


def _of_ledgers(lake: Lake, settings: Settings) -> tuple[list[Span], Callable[[int], int | None]]:
    ledgers = open_for_run(reveal("lake", lake.name), lake.passphrase, settings)
    newest = ledgers.last_ledger(settings.from_ledger) or 0
    spans = merged((first, min(last, newest)) for first, last, _ in ledgers.pieces() if first <= newest)
    return spans, ledgers.closed_at


def _of_export(lake: Lake) -> tuple[list[Span], Callable[[int], int | None]]:
    connection, headers = duckdb.connect(config=NO_DOWNLOADS), lake.tables["ledgers"]["relation"]

    def closed_at(ledger: int) -> int | None:
        closing = f"select max(epoch_ms(close_time)) from {headers} where ledger_seq = {ledger}"
        milliseconds: int | None = connection.sql(closing).fetchall()[0][0]
        return milliseconds

    ends = f"select min(ledger_seq), max(ledger_seq) from {headers} having count(*) > 0"
    return [(first, last) for first, last in connection.sql(ends).fetchall()], closed_at
