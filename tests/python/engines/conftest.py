from functools import partial

import pytest

pytest.register_assert_rewrite("engines.sites")

from engines.sites import new_site  # noqa: E402


@pytest.fixture(scope="session")
def sites():
    return {}


@pytest.fixture
def site(request, sites, tmp_path_factory):
    """The site of the kind that `sites.on` names. A test leaves its data as it found them."""
    kind = request.param
    if kind.name not in sites:
        folder = tmp_path_factory.mktemp(f"site_{kind.name}")
        sites[kind.name] = new_site(kind, folder, request.getfixturevalue)
    return sites[kind.name]


@pytest.fixture
def on_lake(site, request):
    """Runs statements as the administrator of the server that holds the lake."""
    if site.settings["lake"].startswith("postgresql"):
        return partial(request.getfixturevalue("postgres").execute, database="lake")
    return request.getfixturevalue("clickhouse").execute
