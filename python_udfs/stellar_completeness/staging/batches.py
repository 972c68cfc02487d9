"""Stages spans of ledgers in batches of bounded size, each made while the caller works on the one before."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.networks import check_network
from stellar_completeness.lake.spans import LAST_LEDGER, Span, merged, within
from stellar_completeness.lake.workers import in_order, one_ahead
from stellar_completeness.staging.relations import RELATIONS
from stellar_completeness.staging.request import Batch, Request, Step
from stellar_completeness.staging.stores import Ledgers
from stellar_completeness.xdr.buffers import number_array, numbers

__all__ = ["Batch", "Request", "stage"]

BATCH_BYTES = 270 * 2**20
# Each chunk of a table costs the engine about as much as scanning this many bytes.
_CHUNK_BYTES = 2**20


def stage(ledgers: Ledgers, spans: Sequence[Span], request: Request) -> Generator[Batch, None, None]:
    """Batches that cover the spans exactly and in order, holes included. Closing it stops its threads."""
    check_network(ledgers.passphrase, request.passphrase, ledgers.name)
    if any(first > last for first, last in spans) or any(
        one[1] >= other[0] for one, other in pairwise(spans)
    ):
        raise ValueError("Spans must be ascending and disjoint.")
    return one_ahead(_batches(ledgers, spans, request))


def _batches(ledgers: Ledgers, spans: Sequence[Span], request: Request) -> Generator[Batch, None, None]:
    if not spans:
        return
    first, rows, size, held = spans[0][0], 0, 0, list[Step]()
    wanted = within(merged(spans), 1, LAST_LEDGER)
    with closing(ledgers.tasks(wanted, request)) as tasks, closing(in_order(tasks)) as steps:
        for step in (piece for whole in steps if whole for piece in _split(whole, request.batch_rows)):
            step_rows = sum(map(len, step.values()))
            step_size = sum(batch.get_total_buffer_size() for batch in step.values())
            if held and (rows + step_rows > request.batch_rows or size + step_size > BATCH_BYTES):
                last = int(_sequences(held[-1]["ledgers"])[-1])
                yield Batch(within(spans, first, last), _tables(held))
                first, rows, size, held = last + 1, 0, 0, []
            held.append(step)
            rows, size = rows + step_rows, size + step_size
    yield Batch(within(spans, first, spans[-1][1]), _tables(held))


def _sequences(batch: pa.RecordBatch) -> np.typing.NDArray[np.int64]:
    return numbers(batch["ledger_sequence"])


def _split(step: Step, most: int) -> Iterator[Step]:
    """Between ledgers, until each piece has at most this many rows or only one ledger."""
    ledgers = _sequences(step["ledgers"])
    if sum(map(len, step.values())) <= most or ledgers[0] == ledgers[-1]:
        yield step
        return
    middle = max(ledgers[len(ledgers) // 2], ledgers[0] + 1)
    for side in (np.less, np.greater_equal):
        half = {
            name: rows.filter(number_array(side(_sequences(rows), middle))) for name, rows in step.items()
        }
        yield from _split(half, most)


def _tables(steps: list[Step]) -> dict[str, pa.Table]:
    return {
        name: pa.Table.from_batches(_chunks(step[name] for step in steps if name in step), schema)
        for name, schema in RELATIONS.items()
    }


def _chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    small, size = [], 0
    for batch in batches:
        small.append(batch)
        if (size := size + batch.get_total_buffer_size()) >= _CHUNK_BYTES:
            yield pa.concat_batches(small) if len(small) > 1 else batch
            small, size = [], 0
    if small:
        yield pa.concat_batches(small)
