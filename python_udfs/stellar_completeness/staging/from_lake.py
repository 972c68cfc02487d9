"""Stages our Parquet lake. Each row group is read once, by the first task that needs it."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from stellar_completeness.lake.cells import Heap, Rows, Table
from stellar_completeness.lake.footers import SEQUENCE, Group, read_group, sequences_of
from stellar_completeness.lake.spans import LAST_LEDGER, Span, edges_of, merged, runs_of, within
from stellar_completeness.lake.tables import SCHEMAS
from stellar_completeness.lake.workers import Task, in_order
from stellar_completeness.staging.request import Request, Step
from stellar_completeness.staging.steps import stage_rows
from stellar_completeness.xdr.buffers import numbers

_TASK_BYTES = 20 * 2**20
# What a row takes in memory beyond its bytes in the file.
_ROW_BYTES = 120


class _Shared:
    def __init__(self, table: str, group: Group) -> None:
        self.table, self.group = table, group
        self._lock = threading.Lock()
        self._rows: pa.RecordBatch = None

    def rows(self, spans: Sequence[Span]) -> pa.RecordBatch:
        with self._lock:
            if self._rows is None:
                self._rows = read_group(self.group, self.table, SCHEMAS[self.table].names)
        bounds = sequences_of(self._rows).searchsorted(edges_of(spans)).reshape(-1, 2).tolist()
        pieces = [self._rows[start:stop] for start, stop in bounds]
        return pieces[0] if len(pieces) == 1 else pa.concat_batches(pieces)


def lake_tasks(
    groups_in: Callable[[str], list[Group]], spans: Sequence[Span], request: Request
) -> Generator[Task[Step], None, None]:
    whole = within(spans, request.factories_below, LAST_LEDGER)
    if request.sought_factories and (below := within(spans, 0, request.factories_below - 1)):
        groups = (group for group in groups_in("contract_events") if within(below, *group[:2]))
        found = in_order(partial(_find_factories, group, request.sought_factories) for group in groups)
        whole = merged([*whole, *(span for runs in found for run in runs for span in within(below, *run))])
    wanted = {"ledgers": spans} | dict.fromkeys(request.lake_tables if whole else (), whole)
    waiting = [
        (group, table) for table in wanted for group in groups_in(table) if within(wanted[table], *group[:2])
    ]
    waiting.sort(key=lambda both: -both[0].first)

    shared: list[_Shared] = []
    for first, last in _windows([group for group, _ in waiting]):
        shared = [one for one in shared if one.group.last >= first]
        while waiting and waiting[-1][0].first <= last:
            group, table = waiting.pop()
            shared.append(_Shared(table, group))
        if within(spans, first, last):
            parts = [(one, within(wanted[one.table], first, last)) for one in shared]
            yield partial(_step, [part for part in parts if part[1]], request)


def _windows(groups: list[Group]) -> Iterator[Span]:
    """Cuts the groups' ledgers into about equal bytes, as if each group's were spread evenly."""
    if not groups:
        return
    starts, stops, sizes = np.array(
        [(group.first, group.last + 1, group.size + _ROW_BYTES * group.rows) for group in groups]
    ).T
    edges, slopes = np.append(starts, stops), np.append(sizes, -sizes) / np.tile(stops - starts, 2)
    order = edges.argsort()
    totals = np.append(0, (slopes[order].cumsum()[:-1].clip(min=0) * np.diff(edges[order])).cumsum())
    inner = np.interp(np.arange(_TASK_BYTES, totals[-1], _TASK_BYTES), totals, edges[order])
    cuts = sorted({int(starts.min()), *inner.astype(np.int64).tolist(), int(stops.max())})
    yield from zip(cuts[:-1], (cut - 1 for cut in cuts[1:]), strict=True)


def _find_factories(group: Group, factories: frozenset[str]) -> Iterator[list[Span]]:
    rows = read_group(group, "contract_events", [SEQUENCE, "contract_id"])
    contracts = rows["contract_id"].view(pa.binary()).dictionary_encode(null_encoding="encode")
    wanted = {factory.encode() for factory in factories}
    is_factory = np.array([contract in wanted for contract in contracts.dictionary.to_pylist()], np.bool_)
    yield runs_of(sequences_of(rows)[is_factory[numbers(contracts.indices)]])


def _step(parts: list[tuple[_Shared, list[Span]]], request: Request) -> Iterator[Step]:
    yield stage_rows(_rows(parts, request), request)


def _rows(parts: list[tuple[_Shared, list[Span]]], request: Request) -> Rows:
    # The latest groups first, since the tasks before this one are reading the others.
    batches = [(one.table, one.rows(spans)) for one, spans in reversed(parts)][::-1]
    heap, tables = Heap(3 * _TASK_BYTES // 2), dict[str, Table]()
    for table in ("ledgers", *request.lake_tables):
        held = [batch for name, batch in batches if name == table]
        tables[table] = {
            column: np.concatenate([np.empty(0, np.int64), *(heap.cells(batch[column]) for batch in held)])
            for column in SCHEMAS[table].names
        }
    return Rows(tables, heap)
