"""A build packs many cases into one deployment, since each `verify` takes seconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import isgenerator
from itertools import repeat

from faults.expectations import EVERY_SOURCE
from faults.stage import Stage
from fixtures.scenarios import ABOVE_64_BITS


def everyone_plays(stage):
    stage.begin(*stage.sources)
    stage.play(*stage.sources, n=ABOVE_64_BITS, length=4)


@dataclass(frozen=True)
class Case:
    """`act(stage)` closes ledgers, damages the deployment and returns what to expect of `source`.

    It may be a generator. Its first, bare `yield` then waits until the chain is whole, and each later
    one gives the expectation for one run. What `stops_ledger_files` leaves those with no verdict at all.
    """

    number: int
    source: str
    act: Callable
    stops_ledger_files: bool = False

    @property
    def name(self):
        return f"{self.number:02}-{self.source}-{self.act.__name__}"

    def steps(self, stage):
        stage.begin(self.source)
        outcome = self.act(stage)
        if isgenerator(outcome):
            yield from outcome
        else:
            yield
            yield from repeat(outcome)


@dataclass(eq=False)
class Build:
    """Each of `before_runs` extends the chain, and is followed by a `verify` in the same work folder."""

    name: str
    sources: Sequence[str] = EVERY_SOURCE
    settings: dict = field(default_factory=dict)
    chain: dict = field(default_factory=dict)
    before_runs: Sequence[Callable] = (everyone_plays,)
    cases: list[Case] = field(default_factory=list)

    def case(self, number, source, **options):
        def add(act):
            self.cases.append(Case(number, source, act, **options))
            return act

        return add

    def cases_on(self, lake_format):
        return [case for case in self.cases if not (case.stops_ledger_files and lake_format == "ledgers")]

    def bystanders(self, lake_format):
        return sorted(set(self.sources) - {case.source for case in self.cases_on(lake_format)})


@cache
def rehearse(build, lake_format):
    """For each run of the build, the run and what each case expects of it."""
    stage = Stage(lake_format, build.sources, build.settings, **build.chain)
    steps = {case: case.steps(stage) for case in build.cases_on(lake_format)}
    for step in steps.values():
        next(step)
    runs = []
    for extend in build.before_runs:
        extend(stage)
        expectations = {case: next(step) for case, step in steps.items()}
        runs.append((stage.freeze(), expectations))
    return runs
