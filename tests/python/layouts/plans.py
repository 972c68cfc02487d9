"""A run's plan, made without dbt."""

from stellar_completeness.engines.introspection import CLICKHOUSE_SETTINGS
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.planning.comparisons import Engine
from stellar_completeness.planning.plan import make_plan
from stellar_completeness.settings.validation import validated
from stellar_completeness.settings.variables import Settings


def empty_server(statement):
    """The answers of a sound server that holds no table."""
    if "system.settings" in statement:
        return [[name, f"={value}"] for name, value in CLICKHOUSE_SETTINGS.items()]
    return [["on"]] if statement.startswith("show") else []


def compiled_plan(engine="duckdb", purpose="compile", **settings):
    database = Engine(DIALECTS[engine], empty_server, "completeness", "", {})
    return make_plan(validated(Settings, settings, "Settings"), database, purpose, {"engine_release": ""})
