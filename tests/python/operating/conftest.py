import pytest

from operating.indexer import run_twice


@pytest.fixture(scope="session")
def indexer(tmp_path_factory):
    """Tests that use it are in the xdist group `operating`, and leave its folders as they found them."""
    return run_twice(tmp_path_factory.mktemp("indexer"))
