"""Hands staged batches to DuckDB without a copy.

A UDF cannot register a table on its own connection. So each connection has one stand-in for each staged
relation, and the UDF `next_batch` changes what they stand for.
"""

import json
from bisect import bisect_right
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from stellar_completeness.staging.relations import RELATIONS

if TYPE_CHECKING:
    from stellar_completeness.planning.batches import Span
    from stellar_completeness.settings.variables import Settings
    from stellar_completeness.staging.stores import Ledgers

_opened: list["Ledgers"] = []
_current: dict[str, pa.Table] = {}
_pending: list[Generator[str, None, None]] = []


class StandIn:
    def __init__(self, relation: str) -> None:
        self._relation = relation

    def __arrow_c_schema__(self) -> Any:
        return RELATIONS[self._relation].__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        table = _current.get(self._relation)
        batches = [] if table is None else table.to_batches()
        return pa.RecordBatchReader.from_batches(RELATIONS[self._relation], batches).__arrow_c_stream__()


def open_for_run(location: str, passphrase: str | None, settings: "Settings") -> "Ledgers":
    from stellar_completeness.lake.remote.keys import KeyLayout
    from stellar_completeness.lake.remote.retry import RETRIES
    from stellar_completeness.staging.stores import open_ledgers

    stop()
    layout = KeyLayout.parse(settings.key_layout) if settings.key_layout else None
    retries = RETRIES if settings.request_retries is None else settings.request_retries
    _opened[:] = [open_ledgers(location, passphrase, retries, settings.signed_requests, layout)]
    return _opened[0]


def start(request: dict[str, Any], spans: list["Span"]) -> None:
    stop()
    _pending.append(_batches(request, spans))


def stop() -> None:
    while _pending:
        _pending.pop().close()
    _current.clear()


def next_batch(nothing: pa.Array) -> pa.Array:
    """Stage the next batch, and describe it as JSON. After the last, give an empty object."""
    _current.clear()
    return pa.array([next(_pending[0], "{}") for _ in range(len(nothing))], pa.string())


def _batches(request: dict[str, Any], spans: list["Span"]) -> Generator[str, None, None]:
    from stellar_completeness.layouts.sql.dialects import DIALECTS
    from stellar_completeness.planning.batches import Span, described

    if spans and request["is_second_look"]:
        # A ledger that was judged and has since left the source stays a finding without its rows.
        oldest = _opened[0].oldest_ledger()
        spans = [span._replace(first=max(span.first, oldest)) for span in spans if span.last >= oldest]
    if not spans:
        return
    from stellar_completeness.staging.batches import Request, stage

    asked = Request(
        frozenset(request["needs"]),
        request["passphrase"],
        request["has_hash_proof"],
        request["batch_rows"],
        request["first_whole_ledger"],
        frozenset(request["factories"]),
    )
    starts, done, total = [span.first for span in spans], 0, sum(span.last - span.first + 1 for span in spans)
    with closing(stage(_opened[0], [span[:2] for span in spans], asked)) as batches:
        for batch in batches:
            _current.update(batch.tables)
            staged = [Span(*ends, spans[bisect_right(starts, ends[0]) - 1].parts) for ends in batch.spans]
            done += sum(span.last - span.first + 1 for span in staged)
            del batch
            yield json.dumps(described(DIALECTS["duckdb"], staged, request["range_size"], done / total))
