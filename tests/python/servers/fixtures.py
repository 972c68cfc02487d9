"""Session fixtures for the servers. Drivers are imported only by the tests that need them."""

import pytest


@pytest.fixture(scope="session")
def session_environment():
    with pytest.MonkeyPatch.context() as patch:
        yield patch


@pytest.fixture(scope="session")
def postgres(session_environment):
    """PostgreSQL with two databases.

    `lake` has the UDFs, and the role `verifier` may create schemas in it. `served` has nothing
    installed, and the role `reader` can only read.
    """
    from servers.postgres import HOW_TO_GET, PASSWORD, find_programs, running_postgres
    from stellar_completeness.engines.hosting import Hosting

    programs = find_programs()
    if programs is None:
        pytest.skip(HOW_TO_GET)
    session_environment.setenv("PGPASSWORD", PASSWORD)
    with running_postgres(programs) as server:
        server.execute(
            "create database lake",
            "create database served",
            f"create role verifier login password '{PASSWORD}' in role pg_read_all_data",
            f"create role reader login password '{PASSWORD}' in role pg_read_all_data",
            "grant create on database lake to verifier",
        )
        server.execute("revoke temporary on database served from public")
        server.install_udfs(Hosting(), "lake", roles=["verifier"])
        yield server


@pytest.fixture(scope="session")
def clickhouse(session_environment, tmp_path_factory):
    """The ClickHouse engine with the UDFs."""
    from servers.clickhouse import PASSWORD, running_clickhouse
    from servers.postgres import PASSWORD as POSTGRES_PASSWORD
    from stellar_completeness.engines.hosting import Hosting

    session_environment.setenv("CLICKHOUSE_PASSWORD", PASSWORD)
    with running_clickhouse(
        tmp_path_factory.mktemp("clickhouse"), {"PGPASSWORD": POSTGRES_PASSWORD}
    ) as server:
        server.install_udfs(Hosting(readable=(str(server.lakes),)))
        yield server


@pytest.fixture(scope="session")
def clickhouse_with_postgres(clickhouse, postgres):
    """The same ClickHouse, now allowed to read the database `served` as `reader`."""
    from stellar_completeness.engines.hosting import Hosting
    from stellar_completeness.settings.urls import parse_url

    served = parse_url(postgres.url("served", "reader"))
    clickhouse.install_udfs(Hosting(allowed_postgres=(served,), readable=(str(clickhouse.lakes),)))
    return clickhouse
