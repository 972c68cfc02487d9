import pytest

from layouts.databases import opened

ENGINES = [
    "duckdb",
    pytest.param("postgres", marks=pytest.mark.postgres),
    pytest.param("clickhouse", marks=pytest.mark.clickhouse),
]


@pytest.fixture(scope="module", params=ENGINES)
def database(request):
    with opened(request.param, request.getfixturevalue) as found:
        yield found
