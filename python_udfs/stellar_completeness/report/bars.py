"""The geometry of a source's genesis-to-tip bar, and of its history chart."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from stellar_completeness.engines.store import Row
from stellar_completeness.results.reader import Results

CELLS = 200
CHART_WIDTH, CHART_HEIGHT = 400, 60


class Stretch(NamedTuple):
    state: str  # proved; clear (no fault, but past the watermark); failed; or unchecked
    first_cell: int
    cell_count: int


def failing_cells(results: Results) -> dict[tuple[str, str], set[int]]:
    """By source and claim. The store does the rounding, so that no number of findings is too many to draw."""
    span = "(runs.tip_ledger - runs.genesis_ledger + 1)"
    first = "greatest(coalesce(found.first_ledger, 0) - runs.genesis_ledger, 0)"
    last = "greatest(coalesce(found.last_ledger, 0) - runs.genesis_ledger, 0)"
    rows = results.query(
        "select distinct found.source as source, found.claim as claim,"
        f" floor({first} * {CELLS}.0 / {span}) as first_cell,"
        f" ceil(({last} + 1) * {CELLS}.0 / {span}) as end_cell"
        f" from {results.relation('finding_history')} as found"
        f" inner join {results.relation('snapshot_history')} as runs"
        " on found.run_id = runs.run_id and found.source = runs.source"
        f" where found.run_id = '{results.run['run_id']}'"
    )
    cells: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row in rows:
        covered = range(min(int(row["first_cell"]), CELLS - 1), min(int(row["end_cell"]), CELLS))
        cells[row["source"], row["claim"]].update(covered)
    return cells


def lane(source: Row, claim: str, failing: dict[tuple[str, str], set[int]]) -> list[Stretch]:
    failed = failing.get((source["source"], claim), set())
    lake_failed = failing.get((source["source"], "substrate"), set())
    is_projection = claim == "projection"
    watermark = source["watermark_ledger" if is_projection else "lake_watermark_ledger"]
    start = source["projection_verified_from"] if is_projection else source["genesis_ledger"]
    # A claim that fails with no finding could not be checked.
    is_unsure = not (source[f"{claim}_ok"] or failed)
    first_cell, proved_cells = (_cells_below(source, ledger) for ledger in (start, watermark + 1))
    if claim == "substrate" and not is_unsure:
        # The lake's watermark also stops for events, which this claim does not rest on.
        proved_cells = min(failed, default=CELLS)

    def state(cell: int) -> str:
        if cell in failed:
            return "failed"
        if not start or cell < first_cell or cell in lake_failed:
            return "unchecked"
        return "proved" if cell < proved_cells else "unchecked" if is_unsure else "clear"

    runs = ((name, list(cells)) for name, cells in groupby(range(CELLS), state))
    return [Stretch(name, cells[0], len(cells)) for name, cells in runs]


def _cells_below(source: Row, ledger: int) -> int:
    span: int = source["tip_ledger"] - source["genesis_ledger"] + 1
    return int((ledger - source["genesis_ledger"]) * CELLS // max(span, 1))


def chart_points(history: list[Row], column: str) -> Iterator[tuple[float, float]]:
    """One point a run, on a scale that holds every watermark and tip of that history."""
    shown = [row[name] for row in history for name in ("through_ledger", "tip_ledger")]
    low, span = min(shown), max(max(shown) - min(shown), 1)
    for position, row in enumerate(history):
        across = position * CHART_WIDTH / max(len(history) - 1, 1)
        yield round(across, 1), round(CHART_HEIGHT * (1 - (row[column] - low) / span), 1)
