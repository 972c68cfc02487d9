"""From a lake's URL to the server that runs the models."""

from importlib.util import find_spec

from stellar_completeness.engines.store import Store
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import parse_url

DRIVERS = {"clickhouse": "clickhouse_connect", "postgres": "psycopg"}


def store_for(text: str) -> Store:
    url = parse_url(text)
    require_extra(url.engine)
    if url.engine == "clickhouse":
        from stellar_completeness.engines.clickhouse_store import ClickHouseStore

        return ClickHouseStore(url)
    from stellar_completeness.engines.postgres_store import PostgresStore

    return PostgresStore(url)


def require_extra(engine: str) -> None:
    if find_spec(DRIVERS[engine]) is None:
        raise UserError(f"The {engine} drivers are absent: pip install 'stellar-completeness[{engine}]'.")
