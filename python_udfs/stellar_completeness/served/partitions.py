"""Cuts a partitioned Postgres table into slices, each of which one statement can read.

A statement over the whole table would lock every partition, and scan each that has no index on the ledger.
A slice is `low:high` in the partition key. Whatever the catalogue says, the slices hold each row once.
"""

from dataclasses import dataclass
from itertools import groupby, pairwise

from stellar_completeness.engines.introspection import Ask
from stellar_completeness.layouts.sql.dialects import DIALECTS

MOST_PARTITIONS, MOST_ROWS = 50, 500_000
_POSTGRES = DIALECTS["postgres"]
_SECONDS = "to_timestamp(cast({} as double precision))"
# Each of these is a constant to the planner, which otherwise locks partitions before it prunes them.
_BOUNDS = {
    "timestamp with time zone": _SECONDS,
    "timestamp without time zone": f"timezone('UTC', {_SECONDS})",
    "date": f"cast(timezone('UTC', {_SECONDS}) as date)",
    **dict.fromkeys(("integer", "bigint"), "cast({} as bigint)"),
}
_PARTITIONS = """
    select cast(attname as text) as key_name, format_type(atttypid, null) as key_type, reltuples,
        substring(pg_get_expr(relpartbound, inhrelid) from '^FOR VALUES FROM [(]''?(-?[0-9][^'',)]*)') as low,
        cast(inhparent as regclass) as parent
    from pg_partitioned_table
    inner join pg_attribute on attrelid = partrelid and attnum = partattrs[0]
    inner join pg_inherits on inhparent = partrelid
    inner join pg_class on inhrelid = pg_class.oid"""
_CHUNKS = """
    select cast(primary_dimension as text), format_type(primary_dimension_type, null), reltuples,
        coalesce(cast(range_start as text), cast(range_start_integer as text)),
        to_regclass(format('%I.%I', hypertable_schema, hypertable_name))
    from timescaledb_information.chunks
    left join pg_class on pg_class.oid = to_regclass(format('%I.%I', chunk_schema, chunk_name))"""
_STARTS = """
    select name, key_name, key_type, reltuples, cast(case
        when key_type in ('integer', 'bigint') then cast(low as numeric)
        else extract(epoch from cast(low as timestamptz))
    end as bigint) as start
    from ({}) as partitions
    inner join unnest(array[{}]) as name on parent = cast(name as regclass)
    where low is not null and key_type in ({})
    order by name, start"""


@dataclass
class Sliced:
    relation: str  # the rows of the slice in a statement's sixth parameter, or all if that is empty
    slices: list[str]


def sliced_tables(ask: Ask, relations: list[str]) -> dict[str, Sliced]:
    has_chunks = ask("select to_regclass('timescaledb_information.chunks')") != [[None]]
    partitions = f"{_PARTITIONS}\nunion all{_CHUNKS}" if has_chunks else _PARTITIONS
    names, types = (", ".join(map(_POSTGRES.text, texts)) for texts in (relations, _BOUNDS))
    listed = ask(_STARTS.format(partitions, names, types))
    found = {}
    for (name, key, key_type), own in groupby(listed, lambda row: [*map(str, row[:3])]):
        cuts, count, rows = [""], 0, 0.0
        for *_, size, start in own:
            if (count >= MOST_PARTITIONS or rows >= MOST_ROWS) and start != cuts[-1]:
                cuts, count, rows = [*cuts, str(start)], 0, 0.0
            count, rows = count + 1, rows + float(size or 0)
        if cuts[1:]:
            slices = [f"{low}:{high}" for low, high in pairwise([*cuts, ""])]
            found[name] = Sliced(_rows_of_slice(name, _POSTGRES.name_of(key), _BOUNDS[key_type]), slices)
    return found


def _rows_of_slice(relation: str, key: str, bound: str) -> str:
    low, high = (f"split_part($6, ':', {number})" for number in (1, 2))
    return f"""(
    select * from {relation}
    where
        case when {low} = '' then true else {key} >= {bound.format(low)} end
        and case when {high} = '' then true else
            {key} < {bound.format(high)} or ({key} is null and {low} = '')
        end
)"""
