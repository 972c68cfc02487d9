"""The options of a benchmark run, and the workloads and lakes that its jobs share."""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import Command, Timing, run
from benchmarks.workload.empty_tables import add_empty_tables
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
    _lakes: set[Workload] = field(default_factory=set)

    @property
    def builds(self) -> Path:
        return self.cache / "peers"

    def workload(self, ledgers: int, mix: str = "busy") -> Workload:
        made = workload(self.cache, mix, ledgers, self.seed)
        add_empty_tables(made.served)
        return made

    def repeats_for(self, made: Workload) -> int:
        return self.repeats if made.ledger_count <= self.small else self.large_repeats

    def fresh(self, name: str) -> Path:
        """A path in the scratch folder at which nothing exists."""
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def product(self, *arguments: str | int | Path, exit_status: int = 0) -> Timing:
        return run([PROGRAM, *arguments], self.cores, exit_status)

    def load(self, made: Workload) -> Timing:
        timing = self.product("load", made.galexie, "--lake", self.fresh(f"lake-{made.ledger_count}"))
        self._lakes.add(made)
        return timing

    def own_lake(self, made: Workload) -> Path:
        if made not in self._lakes:
            self.load(made)
        return self.scratch / f"lake-{made.ledger_count}"

    def verify(
        self,
        made: Workload,
        lake: str | Path,
        served: str | Path,
        options: Command = (),
        exit_status: int = 0,
    ) -> Timing:
        """Judge the workload's whole range, reusing nothing but the parsed dbt project."""
        return self.verify_again(made, lake, served, [*options, "--full-refresh"], exit_status)

    def verify_again(
        self,
        made: Workload,
        lake: str | Path,
        served: str | Path,
        options: Command = (),
        exit_status: int = 0,
    ) -> Timing:
        scope: Command = ["--from", made.first, "--to", made.last, "--workdir", self.scratch / "work"]
        arguments: Command = ["--lake", lake, "--served", served, *scope, "--json", *options]
        return self.product("verify", *arguments, exit_status=exit_status)
