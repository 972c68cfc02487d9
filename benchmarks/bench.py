"""The options of a benchmark run, and the workloads and lakes that its jobs share."""

import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.measure import Command, Timing, run
from benchmarks.workload.generate import Workload, workload

PROGRAM = Path(sys.executable).with_name("stellar-completeness")


@dataclass(eq=False)
class Bench:
    cache: Path
    scratch: Path
    seed: int
    small: int
    large: int
    sample: int
    headers: int
    served_rows: int
    repeats: int
    large_repeats: int
    cores: int
    _lakes: dict[Workload, Path] = field(default_factory=dict)
    _is_warm: bool = False

    @property
    def builds(self) -> Path:
        return self.cache / "peers"

    @property
    def workdir(self) -> Path:
        return self.scratch / "work"

    def workload(self, ledgers: int, mix: str = "busy") -> Workload:
        return workload(self.cache, mix, ledgers, self.seed)

    def both_workloads(self) -> tuple[Workload, Workload]:
        return self.workload(self.small), self.workload(self.large)

    def repeats_for(self, made: Workload) -> int:
        return self.repeats if made.ledger_count <= self.small else self.large_repeats

    def fresh(self, name: str) -> Path:
        """A path in the scratch folder at which nothing exists."""
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def product(self, *arguments: str | int | Path, exit_status: int = 0) -> Timing:
        if not self._is_warm:
            self._is_warm = True
            self._compile()
        return run([PROGRAM, *arguments], self.cores, exit_status)

    def _compile(self) -> None:
        """numba compiles, and dbt parses, at the first use after an install. That is never timed."""
        made, lake = self.workload(self.sample), self.fresh("warm-lake")
        self.product("load", made.galexie, "--lake", lake)
        self.verify(replace(made, last=made.first + 99), lake, ["--served", made.served])

    def load(self, made: Workload) -> Timing:
        self._lakes[made] = self.fresh(f"lake-{made.ledger_count}")
        return self.product("load", made.galexie, "--lake", self._lakes[made])

    def forget_lakes(self) -> None:
        while self._lakes:
            shutil.rmtree(self._lakes.popitem()[1])

    def own_lake(self, made: Workload) -> Path:
        if made not in self._lakes:
            self.load(made)
        return self._lakes[made]

    def verify(self, made: Workload, lake: str | Path, options: Command, exit_status: int = 0) -> Timing:
        """Judge the workload's whole range, reusing no earlier result."""
        return self.verify_again(made, lake, [*options, "--full-refresh"], exit_status)

    def verify_again(
        self, made: Workload, lake: str | Path, options: Command, exit_status: int = 0
    ) -> Timing:
        scope: Command = ["--from", made.first, "--to", made.last, "--workdir", self.workdir]
        return self.product("verify", "--lake", lake, *scope, "--json", *options, exit_status=exit_status)
