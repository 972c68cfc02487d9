"""What a database says of its tables and of itself, before anything is scanned."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.sql.dialects import Dialect

# Runs a select, and gives its rows as text.
Ask = Callable[[str], list[list[str | None]]]

_COLUMNS = {
    "duckdb": """
        select schema_name, table_name, column_name, data_type from duckdb_columns()
        where database_name = current_database() and lower(table_name) in ({0}) order by column_index""",
    "clickhouse": """
        select database, table, name, type from system.columns where lower(table) in ({0})
        order by position""",
    "postgres": """
        select nspname, relname, attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), atttypmod)
        from pg_class
        inner join pg_namespace on relnamespace = pg_namespace.oid
        inner join pg_attribute on attrelid = pg_class.oid
        inner join pg_type on atttypid = pg_type.oid
        where lower(relname) in ({0}) and relkind in ('r', 'p', 'v', 'm', 'f')
            and attnum > 0 and not attisdropped
        order by attnum""",
}
# These give ClickHouse's SQL its standard meaning. By default an outer join fills in zeros, which hides a
# missing row.
CLICKHOUSE_SETTINGS = {
    "join_use_nulls": 1,
    "aggregate_functions_null_for_empty": 1,
    "prefer_column_name_to_alias": 1,
    "cast_keep_nullable": 1,
    "use_variant_as_common_type": 0,
    "enable_materialized_cte": 1,
    "insert_null_as_default": 0,
    "precise_float_parsing": 1,
    "async_insert": 0,
}
# Any other value of one of these could cut a result short without an error.
_CLICKHOUSE_DEFAULTS = {
    **dict.fromkeys(("final", "transform_null_in", "empty_result_for_aggregation_by_empty_set"), 0),
    **dict.fromkeys(("limit", "offset", "skip_unavailable_shards", "use_query_cache"), 0),
    **{"apply_mutations_on_fly": 0, "apply_deleted_mask": 1, "apply_patch_parts": 1},
    **{"join_default_strictness": "ALL", "count_distinct_implementation": "uniqExact"},
    **{"additional_table_filters": "{}", "additional_result_filter": ""},
}


@dataclass
class FoundTable:
    relation: str
    types: dict[str, str] = field(default_factory=dict)


def find_tables(dialect: Dialect, ask: Ask, schema: str, names: Iterable[str]) -> dict[str, FoundTable]:
    """Those of the names, each `table` or `schema.table`, that exist. Case counts only between rivals."""
    wanted = {name: name.rpartition(".")[::2] for name in names}
    listed = ", ".join(sorted({dialect.text(table.lower()) for _, table in wanted.values()})) or "''"
    tables: dict[tuple[str, str], FoundTable] = {}
    for owner, table, column, data_type in ask(_COLUMNS[dialect.name].format(listed)):
        place = (owner or "", table or "")
        tables.setdefault(place, FoundTable(dialect.name_of(*place))).types[column or ""] = data_type or ""
    found = {}
    for name, (owner, table) in wanted.items():
        exact = (owner or schema, table)
        alike = [place for place in tables if [*map(str.lower, place)] == [*map(str.lower, exact)]]
        if exact in tables or len(alike) == 1:
            found[name] = tables[exact if exact in tables else alike[0]]
        elif alike:
            raise UserError(f"Several tables are named {name} but for case. Spell it as one of them.")
    return found


def check_server(dialect: Dialect, ask: Ask) -> None:
    """Refuse a session under which a verdict could be wrong."""
    if dialect.name != "clickhouse":
        return
    required = {name: str(value) for name, value in {**CLICKHOUSE_SETTINGS, **_CLICKHOUSE_DEFAULTS}.items()}
    listing = (
        "select name, concat('=', value) from system.settings"
        f" where name in ({', '.join(map(repr, required))})"
        " or (name like '%overflow_mode%' and value in ('break', 'any'))"
    )
    actual = {str(name): str(value)[1:] for name, value in ask(listing)}
    if "enable_materialized_cte" not in actual:
        raise UserError("ClickHouse 26.3 or later is needed, for materialized CTEs.")
    wrong = sorted(name for name, value in actual.items() if value != required.get(name))
    if mends := ", ".join(f"{name}: {required.get(name, 'throw') or repr('')}" for name in wrong):
        raise UserError(
            "These ClickHouse settings could give a wrong verdict. Set them under custom_settings in the dbt "
            f"profile, or in the user's settings profile: {mends}."
        )


def check_row_policies(dialect: Dialect, ask: Ask, relations: Collection[str]) -> None:
    hidden = "Rows that are hidden cannot be told from missing ones"
    if dialect.name == "postgres" and relations:
        names = ", ".join(map(dialect.text, sorted(relations)))
        listing = (
            f"select name, current_user from unnest(array[{names}]) as name where row_security_active(name)"
        )
        for name, role in ask(listing):
            raise UserError(
                f"Row-level security applies to {name}. {hidden}. Use a role that sees every row: "
                f"alter role {role} bypassrls."
            )
    # Any policy counts: whether one applies to this user depends on roles and on the server's configuration.
    policies = "select short_name, database, table from system.row_policies"
    for name, database, table in ask(policies) if dialect.name == "clickhouse" else ():
        covered = dialect.name_of(database or "", *([table] if table else []))
        for relation in relations:
            if relation == covered or relation.startswith(f"{covered}."):
                raise UserError(
                    f"The row policy {name} may hide rows of {relation}. {hidden}. Drop the policy, "
                    "or verify a copy of the table that has none."
                )
