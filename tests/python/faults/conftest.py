import pytest

pytest.register_assert_rewrite("faults.expectations")

from faults.verdicts import Verdicts  # noqa: E402


@pytest.fixture(scope="session")
def verdicts(request, tmp_path_factory):
    return Verdicts(request, tmp_path_factory)
