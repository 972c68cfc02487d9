"""What a served database says of a table's columns, and how one of its rows is singled out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from stellar_completeness.layouts.sql.dialects import DIALECTS

# A value as a table holds it. Only SQLite, whose columns have no fixed type, gives and needs numbers.
Cell = None | str | bytes | int | float | list[str | None]

# Each gives a column's name, its type, and then as 0 or 1 whether it may be null, is filled in if left out,
# and is computed. Last come the table's kind, and on SQLite the column's place in the row id.
_CATALOGUES = {
    "sqlite": """
        select columns.name, columns.type, not "notnull" and not (pk and wr),
            dflt_value is not null or (pk and not wr and upper(columns.type) = 'INTEGER'
                and (select count(*) from pragma_table_xinfo({table}) where pk) = 1),
            hidden > 0, tables.type, pk * wr
        from pragma_table_xinfo({table}) as columns, pragma_table_list({table}) as tables order by cid""",
    "duckdb": """
        select column_name, data_type, is_nullable::int, (column_default is not null)::int, is_generated::int,
            case when table_oid in (select view_oid from duckdb_views()) then 'view' else 'table' end, 0
        from duckdb_columns()
        where schema_name = {schema} and table_name = {table}
            and database_name not in ('memory', 'system', 'temp')
        order by column_index""",
    "postgres": """
        select attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), atttypmod),
            (not attnotnull and not typnotnull)::int as is_nullable,
            (atthasdef or attidentity <> '' or typdefault is not null)::int as has_default,
            (attgenerated <> '')::int as is_computed,
            case relkind when 'r' then 'table' when 'p' then 'table'
                when 'f' then 'foreign table' else 'view' end
                as kind,
            0 as in_row_id
        from pg_attribute
        inner join pg_type on atttypid = pg_type.oid
        inner join pg_class on attrelid = pg_class.oid
        where attrelid = {table}::regclass and attnum > 0 and not attisdropped order by attnum""",
    # Other engines fold rows together, or keep them on several servers.
    "clickhouse": """
        select columns.name, type, toInt8(match(type, '^(LowCardinality[(])?Nullable')), 1 as has_default,
            toInt8(default_kind in ('MATERIALIZED', 'ALIAS')),
            if(match(engine, '^(Replacing)?MergeTree$'), 'table', concat(engine, ' table')), 0 as in_row_id
        from system.columns as columns
        inner join system.tables as tables
            on columns.database = tables.database and columns.table = tables.name
        where columns.database = {schema} and columns.table = {table} order by position""",
}
_ROW_IDS = {
    "sqlite": ["_rowid_"],
    "duckdb": ["rowid"],
    "postgres": ["tableoid", "ctid"],
    "clickhouse": ["_part", "_part_offset"],
}


@dataclass(frozen=True)
class StoredColumn:
    name: str
    type: str = ""  # in lower case
    is_nullable: bool = True
    has_default: bool = True
    is_computed: bool = False

    @property
    def is_required(self) -> bool:
        return not (self.is_nullable or self.has_default or self.is_computed)


@dataclass
class StoredTable:
    engine: str | None  # None for CSV, JSON and Parquet files
    relation: str
    columns: dict[str, StoredColumn]
    kind: str = "table"
    row_id: list[str] = field(default_factory=list)


def catalogue_query(engine: str, schema: str, table: str) -> str:
    text = DIALECTS.get(engine, DIALECTS["duckdb"]).text
    return _CATALOGUES[engine].format(schema=text(schema), table=text(table))


def stored_table(engine: str, relation: str, rows: Iterable[Iterable[object]]) -> StoredTable:
    catalogue = [[*map(str, row)] for row in rows]
    columns = {
        name: StoredColumn(name, data_type.lower(), *(flag == "1" for flag in flags))
        for name, data_type, *flags, _, _ in catalogue
    }
    row_id = [name for name, *_, place in catalogue if place != "0"] or _ROW_IDS[engine]
    is_hidden = row_id is _ROW_IDS[engine] and row_id[0] in map(str.lower, columns)
    kind = f"table with a column {row_id[0]} of its own" if is_hidden else catalogue[0][-2]
    return StoredTable(engine, relation, columns, kind, row_id)
