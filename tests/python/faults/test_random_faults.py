"""The search for false verdicts. A failure is reproduced by the seed in its id."""

import os

import pytest

from faults.expectations import check
from faults.kinds import KINDS
from faults.search import Search

FIRST_SEED = int(os.environ.get("FAULT_SEED", 1))
BUILDS = int(os.environ.get("FAULT_BUILDS", 1))
FAULTS_PER_BUILD = int(os.environ.get("FAULTS_PER_BUILD", 60))


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        pytest.param(kind, seed, id=f"{kind.name}-{seed}", marks=kind.marks)
        for number, kind in enumerate(KINDS)
        for seed in range(FIRST_SEED + 1000 * number, FIRST_SEED + 1000 * number + BUILDS)
    ],
)
def test_the_verdict_names_exactly_the_damage_done(verdicts, kind, seed):
    search = Search(seed, kind.lake_format, FAULTS_PER_BUILD)
    verdict = verdicts.verify(kind, search.run, verdicts.new_folder(kind, "random"))
    for source in search.stage.sources:
        check(verdict, search.run, source, search.expectation(source))
    assert search.done.total() == FAULTS_PER_BUILD
    print(f"faults: {dict(sorted(search.done.items()))}")
