from itertools import count

import pytest

pytest.register_assert_rewrite("staging.harness")

from fixtures.chain import write_ledgers  # noqa: E402
from staging.harness import loaded  # noqa: E402


@pytest.fixture(params=["files", "lake"])
def kept(request, tmp_path):
    """Keeps ledgers as files or in our lake, and gives the folder."""
    keep, numbers = write_ledgers if request.param == "files" else loaded, count()
    return lambda ledgers: keep(ledgers, tmp_path / str(next(numbers)))
