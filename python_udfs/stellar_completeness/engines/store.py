"""Where a run's models are built and its verdicts are kept."""

from typing import Any, Protocol

Row = dict[str, Any]


class Store(Protocol):
    @property
    def schema(self) -> str:
        """Our own schema (on ClickHouse, database). Nothing is written outside it."""

    def profile(self) -> dict[str, Any]:
        """The dbt profile output for this store. It names secrets and never holds them."""

    def query(self, sql: str) -> list[Row]:
        """Run one statement that only reads."""

    def check(self) -> None:
        """Say why a run cannot start here, before dbt retries it or creates anything."""
