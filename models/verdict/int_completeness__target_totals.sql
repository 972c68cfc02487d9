-- One row per target: the rows that were compared on each side, and those that were left out. Rows of a table that no
-- target compares are counted once for each source, on its first target there.

with compared as (
    select
        part as compared_part,
        sum(expected_count) as expected_count,
        sum(served_count) as served_count,
        {{ form('digest', 'served_digest') }} as served_digest
    from {{ ref('int_completeness__served_digests') }}
    group by part
),

unwritten as (
    select
        part as unwritten_part,
        sum(filtered_count) as filtered_count
    from ({{ current_digests() }}) as digests
    group by part
),

-- A stray row names no source, or a judged one that has no share of that table.
counts as (
    select
        counted.*,
        named_source is null or (
            named_source in (select source from {{ ref('int_completeness__targets') }})
            and (named_source, part) not in (select source, table_part from {{ ref('int_completeness__targets') }})
        ) as is_stray
    from {{ ref('int_completeness__table_counts') }} as counted
),

whole_tables as (
    select
        targets.part as counted_part,
        sum(counts.row_count) as table_count,
        coalesce(sum(counts.row_count) filter (where counts.named_source = targets.source or counts.is_stray), 0) as named_count
    from {{ ref('int_completeness__targets') }} as targets
    inner join counts on targets.table_part = counts.part
    group by targets.part
),

totals as (
    select
        targets.*,
        coalesce(compared.expected_count, 0) as expected_count,
        coalesce(compared.served_count, 0) as served_count,
        coalesce(compared.served_digest, 0) as served_digest,
        coalesce(unwritten.filtered_count, 0) as write_filtered_count,
        coalesce(whole_tables.table_count, compared.served_count, 0) as table_count,
        coalesce(whole_tables.named_count, 0) as named_count
    from {{ ref('int_completeness__targets') }} as targets
    left join compared on targets.part = compared.compared_part
    left join unwritten on targets.part = unwritten.unwritten_part
    left join whole_tables on targets.part = whole_tables.counted_part
)

select
    '{{ invocation_id }}' as run_id,
    source,
    part,
    cast(expected_count as bigint) as expected_count,
    cast(served_count as bigint) as served_count,
    served_digest,
    cast(write_filtered_count as bigint) as write_filtered_count,
    cast(greatest(table_count - served_count, 0) as bigint) as served_filtered_count,
    cast(case
        when row_number() over (partition by source, table_part order by part) > 1 then 0
        when has_source_column then greatest(named_count - sum(served_count) over (partition by source, table_part), 0)
        else greatest(table_count - sum(served_count) over (partition by table_part), 0)
    end as bigint) as left_out_count
from totals
