"""Time whole processes."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import click

REPOSITORY = Path(__file__).parents[1]
Command = Sequence[str | int | Path]


class Failed(click.ClickException):
    """A command failed or two programs disagreed, so the job has no figure."""


class Skipped(Exception):
    """A tool that the job needs is absent."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float | None = None
    peak_bytes: float | None = None
    output: str = ""

    def __add__(self, later: "Timing") -> "Timing":
        peak = max(self.peak_bytes or 0, later.peak_bytes or 0)
        return Timing(self.seconds + later.seconds, self.cpu.seconds + later.cpu.seconds, peak, later.output)

    @property
    def cpu(self) -> "Timing":
        assert self.cpu_seconds is not None
        return Timing(self.cpu_seconds)

    @property
    def printed(self) -> dict[str, Any]:
        return dict(json.loads(self.output))

    @property
    def counts(self) -> dict[str, Any]:
        return {name: value for name, value in self.printed.items() if name != "microseconds"}

    @property
    def inner(self) -> "Timing":
        """The time that the program itself took over its main loop."""
        return Timing(self.printed["microseconds"] / 1e6, output=self.output)


def run(command: Command, cores: int, exit_status: int = 0, folder: Path = REPOSITORY) -> Timing:
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as result:
        launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py")), result.name]
        done = subprocess.run([*launcher, str(cores), *words], capture_output=True, text=True, cwd=folder)
        if done.returncode != exit_status:
            said = f"{done.stdout[-1500:]}\n{done.stderr[-1500:]}"
            raise Failed(f"{shlex.join(words)} exited with {done.returncode}, not {exit_status}:\n{said}")
        seconds, cpu_seconds, peak_bytes = map(float, result.read().split())
    return Timing(seconds, cpu_seconds, peak_bytes, done.stdout)


def middle(timings: Sequence[Timing]) -> Timing:
    """The run with the median wall time; of two middle runs, the slower."""
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def median(repeats: int, measure: Callable[[], Timing]) -> Timing:
    return middle([measure() for _ in range(repeats)])


def require_same(peer: str, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> None:
    if ours != theirs:
        raise Failed(f"{peer} disagrees: it counts {theirs}, and we count {ours}.")


def test_module(name: str) -> Any:
    """One of the test suite's servers or fixtures."""
    if (folder := str(REPOSITORY / "tests" / "python")) not in sys.path:
        sys.path.append(folder)
    return import_module(name)


def python_module(name: str) -> Command:
    return [sys.executable, "-m", f"benchmarks.{name}"]
