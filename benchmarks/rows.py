"""The rows of the two Markdown tables."""

from dataclasses import dataclass

from benchmarks.measure import Timing

COMPARISON_COLUMNS = ["Job", "Ours", "Against", "Theirs", "Ratio", "Target", "Met"]
TIMING_COLUMNS = ["Job", "Input", "Time", "Rate"]
GIGABYTE = 10**9


@dataclass(frozen=True)
class Row:
    cells: list[str]

    def __str__(self) -> str:
        return f"| {' | '.join(self.cells)} |"


def heading(columns: list[str]) -> str:
    return f"{Row(columns)}\n{Row(['---'] * len(columns))}"


def note(job: str, text: str, columns: list[str] = COMPARISON_COLUMNS) -> Row:
    return Row([job, text, *[""] * (len(columns) - 2)])


def faster(job: str, ours: Timing, against: str, theirs: Timing, target: float | None) -> Row:
    ratio = theirs.seconds / ours.seconds
    judged = ["", ""] if target is None else [f"{target:g}x as fast", _met(ratio >= target)]
    return Row([job, _shown(ours), against, _shown(theirs), f"{ratio:.2f}x as fast", *judged])


def at_most(job: str, ours: Timing, against: str, theirs: Timing, target: float) -> Row:
    ratio = ours.seconds / theirs.seconds
    judged = [f"at most {target:g}x", _met(ratio <= target)]
    return Row([job, _shown(ours), against, _shown(theirs), f"{ratio:.2f}x the time", *judged])


def grows(job: str, large: Timing, small: Timing, factor: float) -> Row:
    assert large.peak_bytes and small.peak_bytes
    time, memory = large.seconds / small.seconds, large.peak_bytes / small.peak_bytes
    is_met = time <= 1.1 * factor and memory <= 1.5 and large.peak_bytes < 2 * GIGABYTE
    ratio = f"{time:.2f}x the time, {memory:.2f}x the memory"
    target = f"at most {1.1 * factor:.3g}x and 1.5x; under 2 GB"
    return Row([job, _shown(large), "the small run", _shown(small), ratio, target, _met(is_met)])


def timed(job: str, given: str, timing: Timing, count: int = 0, unit: str = "") -> Row:
    return Row([job, given, _shown(timing), f"{count / timing.seconds:,.0f} {unit}/s" if count else ""])


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def _shown(timing: Timing) -> str:
    wall = f"{timing.seconds:.2f} s" if timing.seconds >= 1 else f"{1000 * timing.seconds:.3g} ms"
    if timing.cpu_seconds is None or timing.peak_bytes is None:
        return wall
    return f"{wall} (CPU {timing.cpu_seconds:.1f} s, {timing.peak_bytes / 1e6:,.0f} MB)"
