"""Plans what a run must stage, from what it has kept.

A span is a run of ledgers inside one range that no bound of the run cuts. Facts are kept per span and part:
`lake` for what staging itself shows, and one part per source and per target for what is decoded.
"""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from stellar_completeness.layouts.sql.dialects import DIALECTS, Dialect
from stellar_completeness.planning.literals import select_of_rows

LAKE = "lake"
MOST_SPANS = 2000
SPAN_COLUMNS: dict[str, type] = {"range_start": int, "span_first": int, "span_last": int, "parts": str}


class Span(NamedTuple):
    first: int
    last: int
    parts: str | None = None  # between commas. None is all of them.


def plan_batches(*columns: pa.Array) -> pa.Array:
    """`request` is JSON, and `factories` are between commas. The rest are lines between semicolons.

    cuts    a ledger at which a span must start. The lowest and the highest bound the work.
    pieces  first and last ledger that the lake may hold in a range, and their weight
    kept    first and last ledger of a span that can be reused, and the parts that it lacks
    """
    plans = []
    for asked, passphrase, first_whole, factories, *texts in zip(
        *(it.to_pylist() for it in columns), strict=True
    ):
        request = json.loads(asked) | {"passphrase": passphrase, "first_whole_ledger": first_whole}
        request["factories"] = sorted(filter(None, (factories or "").split(",")))
        plans.append(json.dumps(_plan(request, *map(_lines, texts))))
    return pa.array(plans, pa.string())


def described(dialect: Dialect, spans: list[Span], range_size: int, progress: float) -> dict[str, Any]:
    """A batch, as the driver needs it."""
    rows = (
        dict(zip(SPAN_COLUMNS, (span.first - span.first % range_size, *span), strict=True)) for span in spans
    )
    return {
        "select": select_of_rows(dialect, SPAN_COLUMNS, rows),
        "runs": _merged(spans),
        "progress": progress,
    }


def _plan(
    request: dict[str, Any], cuts: list[list[str]], pieces: list[list[str]], kept: list[list[str]]
) -> Any:
    bounds, size = sorted({int(cut) for (cut,) in cuts}), request["range_size"]
    held = sorted((int(first), int(last), int(weight)) for first, last, weight in pieces)
    reusable = sorted(Span(int(first), int(last), "".join(parts)) for first, last, *parts in kept)
    partial = [span._replace(parts=f",{LAKE},{span.parts},") for span in reusable if span.parts]
    new = list(_new_spans(held, bounds, reusable, size)) if bounds else []
    if request["is_second_look"]:
        runs = (_merged(Span(*it[:2]) for it in own) for _, own in groupby(held, lambda it: it[0] // size))
        new = [Span(first, last) for of_range in runs for first, last in of_range]
    spans = sorted([*partial, *new])

    # Whatever else was kept between the bounds is out of date.
    drops: dict[str, list[Span]] = defaultdict(list)
    for span in partial:
        for part in set(filter(None, str(span.parts).split(","))):
            drops[part].append(span)
    stale = list(_between(bounds[0], bounds[-1] - 1, reusable)) if bounds else []
    answer = {
        "drops": [
            {"part": part, "runs": _merged(lost)} for part, lost in [(None, stale), *drops.items()] if lost
        ],
        "staged_count": len(spans),
        "reused_count": len(reusable) - len(partial),
    }
    if request["is_streamed"]:
        from stellar_completeness.staging.handover import start

        start(request, spans)
        return answer
    return answer | {"batches": list(_batches(request, spans, held))}


def _batches(request: dict[str, Any], spans: list[Span], held: list[tuple[int, int, int]]) -> Iterator[Any]:
    """Spans that hold about `batch_rows` rows in all. Those of which only headers are read go apart."""
    size, done, total = request["range_size"], 0, sum(span.last - span.first + 1 for span in spans)
    density = {first // size: weight / (last - first + 1) for first, last, weight in held}
    for is_sparse, group in groupby(spans, lambda span: span.first < request["first_whole_ledger"]):
        batch, weight, rest = [], 0.0, list(group)
        for span in rest:
            batch.append(span)
            weight += (span.last - span.first + 1) * (1 if is_sparse else density.get(span.first // size, 1))
            done += span.last - span.first + 1
            if weight >= request["batch_rows"] or len(batch) == MOST_SPANS or span is rest[-1]:
                sought = {"is_sparse": is_sparse, "factories": request["factories"] if is_sparse else []}
                yield described(DIALECTS[request["engine"]], batch, size, done / total) | sought
                batch, weight = [], 0.0


def _new_spans(
    held: list[tuple[int, int, int]], bounds: list[int], kept: list[Span], size: int
) -> Iterator[Span]:
    """What the lake holds and no kept span covers. A hole inside a range is part of a span."""
    starts = [span.first for span in kept]
    for _, in_range in groupby(held, lambda piece: piece[0] // size):
        firsts, lasts, _ = zip(*in_range, strict=True)
        first, last = max(min(firsts), bounds[0]), min(max(lasts), bounds[-1] - 1)
        for gap in _between(
            first, last, kept[bisect_right(starts, first - size) : bisect_right(starts, last)]
        ):
            inner = bounds[bisect_right(bounds, gap.first) : bisect_right(bounds, gap.last)]
            yield from (Span(start, stop - 1) for start, stop in pairwise([gap.first, *inner, gap.last + 1]))


def _between(first: int, last: int, spans: Iterable[Span]) -> Iterator[Span]:
    """The ledgers from `first` to `last` that none of the spans holds."""
    for span in [*spans, Span(last + 1, last + 1)]:
        if first < span.first and first <= last:
            yield Span(first, min(span.first - 1, last))
        first = max(first, span.last + 1)


def _merged(spans: Iterable[Span]) -> list[list[int]]:
    runs: list[list[int]] = []
    for span in spans:
        if runs and runs[-1][1] + 1 == span.first:
            runs[-1][1] = span.last
        else:
            runs.append([span.first, span.last])
    return runs


def _lines(text: str | None) -> list[list[str]]:
    return [line.split() for line in (text or "").split(";") if line]
