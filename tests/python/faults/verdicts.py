"""Runs builds on kinds of deployment, each only once."""

import pytest

from faults.builds import rehearse
from stellar_completeness.runs.runner import verify


def on(kind, build, *values, name=None):
    """A test parameter. All tests of a build go to one pytest-xdist worker, which has its verdicts."""
    marks = [*kind.marks, pytest.mark.xdist_group(build.name)]
    return pytest.param(kind, build, *values, id=f"{kind.name}-{name or build.name}", marks=marks)


class Verdicts:
    def __init__(self, request, tmp_path_factory):
        self.fixture = request.getfixturevalue
        self.tmp_path_factory = tmp_path_factory
        self.known = {}
        self.folders = {}

    def new_folder(self, kind, name):
        return self.tmp_path_factory.mktemp(f"{kind.name}_{name}")

    def verify(self, kind, run, folder):
        return verify(run.settings | kind.install(run.deployment, folder, self.fixture), folder / "work")

    def of(self, kind, build):
        """For each run of the build: its verdict, the run, and what each case expects."""
        key = (kind.name, build.name)
        if key not in self.known:
            self.known[key] = None
            folder = self.folders[key] = self.new_folder(kind, build.name)
            runs = rehearse(build, kind.lake_format)
            self.known[key] = [(self.verify(kind, run, folder), run, expected) for run, expected in runs]
        return self.known[key] or pytest.fail("this build gave no verdict in an earlier test", pytrace=False)
