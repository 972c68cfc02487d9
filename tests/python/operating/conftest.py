"""Runs that tests share. Those tests are in the xdist group `operating`, and change no folder of these."""

import pytest

from operating.indexer import run_narrower, run_twice, run_with_omissions


@pytest.fixture(scope="session")
def indexer(tmp_path_factory):
    return run_twice(tmp_path_factory.mktemp("indexer"))


@pytest.fixture(scope="session")
def narrowed(indexer, tmp_path_factory):
    return run_narrower(indexer, tmp_path_factory.mktemp("narrowed"))


@pytest.fixture(scope="session")
def omitting(tmp_path_factory):
    return run_with_omissions(tmp_path_factory.mktemp("omitting"))
