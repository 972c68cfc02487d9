import gc
import os
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

pytest.register_assert_rewrite("faults.expectations")
pytest_plugins = ["servers.fixtures", "quicker_dbt"]

ROOT = Path(__file__).resolve().parents[2]

os.environ["DO_NOT_TRACK"] = "1"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def realdata():
    """The folder of real network data, which is read in place."""
    path = Path(os.environ.get("STELLAR_COMPLETENESS_REALDATA", ROOT.parent / "shared" / "realdata"))
    if not path.is_dir():
        pytest.skip("no real network data: set STELLAR_COMPLETENESS_REALDATA to its folder")
    return path


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="Also run the tests in exhaustive.txt.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    lines = Path(__file__).with_name("exhaustive.txt").read_text().splitlines()
    patterns = [f"*{line.replace('[', '[[]')}*" for line in lines if line and not line.startswith("#")]
    if not config.getoption("exhaustive"):
        left_out = {item for item in items if any(fnmatchcase(item.nodeid, it) for it in patterns)}
        config.hook.pytest_deselected(items=[*left_out])
        items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish(session):
    """With STELLAR_COMPLETENESS_NO_SKIPS set, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("STELLAR_COMPLETENESS_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
