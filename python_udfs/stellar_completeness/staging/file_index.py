"""Which ledgers local files hold, and where: by their names, or else by reading them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stellar_completeness.lake.inputs import file_object, named_ledgers
from stellar_completeness.lake.listing import File
from stellar_completeness.lake.spans import Span, runs_of
from stellar_completeness.lake.workers import in_order

# A file that can be read from any position is cut into runs of this size, for several threads to stage.
_RUN_BYTES = 32 * 2**20


class Run(NamedTuple):
    """Ledgers that ascend within a file. `extent` is where they lie once unpacked, if not everywhere."""

    first: int
    last: int
    file: File
    spans: Sequence[Span]
    extent: range | None = None


def runs_in(files: Sequence[File]) -> list[Run]:
    """In order of their first ledger."""
    runs, unnamed = [], []
    for file in files:
        if named := named_ledgers(file.name):
            runs.append(Run(named[0], named[-1], file, [(named[0], named[-1])]))
        else:
            unnamed.append(file)
    runs += (run for found in in_order(partial(_task, file) for file in unnamed) for run in found)
    return sorted(runs, key=lambda run: run.first)


def _task(file: File) -> Iterator[list[Run]]:
    yield _read_runs(file)


@lru_cache(maxsize=2**20)
def _read_runs(file: File) -> list[Run]:
    from stellar_completeness.lake.extract import Extractor, Reader
    from stellar_completeness.lake.rows import Keep

    extractor, reader, found = Extractor("", Keep(0)), Reader(file_object(file)), []
    while not reader.is_done:
        reader.read(extractor)
        ledgers = extractor.take().tables["ledgers"]
        found.append(np.array([ledgers[name] for name in ("ledger_sequence", "start", "end")]))
    sequences, starts, ends = np.concatenate(found, axis=1)
    is_cut = np.diff(sequences) <= 0
    if reader.is_seekable:
        is_cut |= np.diff(starts // _RUN_BYTES) > 0
    bounds = [0, *(np.flatnonzero(is_cut) + 1).tolist(), len(sequences)] if len(sequences) else []
    runs = (
        (runs_of(sequences[low:high]), range(starts[low], ends[high - 1])) for low, high in pairwise(bounds)
    )
    return [Run(spans[0][0], spans[-1][1], file, spans, extent) for spans, extent in runs]
