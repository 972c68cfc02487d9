"""Stages ledger meta, from local files or from where it is served."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from stellar_completeness.errors import UserError
from stellar_completeness.lake.cells import Rows
from stellar_completeness.lake.extract import Extractor, Reader
from stellar_completeness.lake.inputs import RawObject, file_object
from stellar_completeness.lake.marks import ledger_program
from stellar_completeness.lake.rows import Keep
from stellar_completeness.lake.spans import Span, within
from stellar_completeness.lake.workers import Task
from stellar_completeness.staging.file_index import Run
from stellar_completeness.staging.request import Request, Step
from stellar_completeness.staging.steps import stage_rows

if TYPE_CHECKING:
    from stellar_completeness.lake.remote.sources import Source

# A task is enough input to repay the fixed cost of a step, and seldom more than one step takes.
_TASK_BYTES = 7 * 2**20
_TASK_INPUTS = 1024
# Compressed meta takes about a sixth of the room.
_COMPRESSION = 6

_KEEPS = {
    "transactions": Keep.TRANSACTIONS,
    "contract_events": Keep.EVENTS,
    "fee_events": Keep.FEE_EVENTS,
    "contract_data_keys": Keep.DATA_KEYS,
}


class _Input(NamedTuple):
    ledgers: range  # it holds some of these, in ascending order
    raw: RawObject
    size: int
    extent: range | None = None


def file_tasks(runs: list[Run], spans: Sequence[Span], request: Request) -> Generator[Task[Step], None, None]:
    below = runs[: bisect_right(runs, spans[-1][1], key=lambda run: run.first)] if spans else []
    wanted = (
        run for run in below if run.last >= spans[0][0] and any(within(spans, *span) for span in run.spans)
    )
    return _tasks(map(_file_input, wanted), spans, request)


def remote_tasks(
    source: "Source", spans: Sequence[Span], request: Request
) -> Generator[Task[Step], None, None]:
    from stellar_completeness.lake.remote.download import fetch_all

    if spans:
        stop = source.available(range(spans[0][0], spans[-1][1] + 1)).stop
        ranges = (range(first, last + 1) for first, last in within(spans, 0, stop - 1))
        with closing(fetch_all(source, ranges)) as objects:
            yield from _tasks((_Input(*fetched) for fetched in objects), spans, request)


def _file_input(run: Run) -> _Input:
    size = len(run.extent) // _COMPRESSION if run.extent else run.file.size
    return _Input(range(run.first, run.last + 1), file_object(run.file), size, run.extent)


def _tasks(
    inputs: Iterable[_Input], spans: Sequence[Span], request: Request
) -> Generator[Task[Step], None, None]:
    """Inputs that overlap go to one task, so that all copies of a ledger meet in one step."""
    ledger_program()
    group, size, stop = list[_Input](), 0, 0
    for one in inputs:
        if (size >= _TASK_BYTES or len(group) >= _TASK_INPUTS) and one.ledgers.start >= stop:
            yield partial(_steps, group, within(spans, group[0].ledgers.start, stop - 1), request)
            group, size = [], 0
        group.append(one)
        size, stop = size + one.size, max(stop, one.ledgers.stop)
    if group:
        yield partial(_steps, group, within(spans, group[0].ledgers.start, stop - 1), request)


def _steps(inputs: list[_Input], spans: Sequence[Span], request: Request) -> Iterator[Step]:
    if rows := _extract_joined(inputs, spans, request):
        step, rows = stage_rows(rows, request), None
        yield step
        return
    readers = [Reader(one.raw, one.ledgers, one.extent) for one in inputs]
    while readers:
        yield stage_rows(_extract(readers, spans, request), request)
        readers = [reader for reader in readers if not reader.is_done and reader.next_ledger <= spans[-1][1]]


def _extract_joined(inputs: list[_Input], spans: Sequence[Span], request: Request) -> Rows | None:
    """Galexie's files of one ledger each, read as one stream, so that Python does next to nothing for each.

    Unless that gives exactly the ledgers named, they are to be read again one by one, which tells why.
    """
    named = [one.ledgers.start for one in inputs if len(one.ledgers) == 1 and not one.extent]
    if len(set(named)) == len(inputs):
        joined = RawObject("", lambda: (one.raw.fetch() for one in inputs))
        with suppress(UserError):
            rows = _extract([reader := Reader(joined, range(named[0], named[-1] + 1))], spans, request)
            if reader.is_done and rows.tables["ledgers"]["ledger_sequence"].tolist() == named:
                return rows
    return None


def _extract(readers: list[Reader], spans: Sequence[Span], request: Request) -> Rows:
    """From every reader up to one ledger: the last that is wanted, or that at which there are enough rows."""
    keeps = Keep(sum(_KEEPS[table] for table in request.lake_tables))
    keeps |= Keep.ALL_ENVELOPES * ("transactions" in request.needs)
    factories = request.factories_below, request.sought_factories
    extractor, last = Extractor(request.passphrase, keeps, spans, False, *factories), spans[-1][1]
    for reader in sorted(readers, key=lambda reader: reader.next_ledger):
        has_more = reader.next_ledger <= last
        while has_more:
            has_more = reader.read(extractor, last)
            if extractor.is_full:
                last = min(last, max(extractor.highest, reader.next_ledger - 1))
    return extractor.take()
