import pytest

from faults.verdicts import Verdicts

pytest.register_assert_rewrite("faults.search")


@pytest.fixture(scope="session")
def verdicts(request, tmp_path_factory):
    return Verdicts(request, tmp_path_factory)
