-- What the latest run covered. One `table` row per target: the columns compared and not compared, and the rows
-- that each filter removed. One `contract` row per contract in a judged source's gate, with the reason.

{% set columns = {
    'run_id': 'text', 'source': 'text', 'subject': 'text', 'name': 'text', 'reason': 'text', 'compared_columns': 'text',
    'uncompared_columns': 'text', 'compared_row_count': 'bigint', 'served_filter': 'text',
    'served_filtered_count': 'bigint', 'write_filter': 'text', 'write_filtered_count': 'bigint',
} -%}

with targets as (
    select * from {{ ref('served_targets') }}
),

served_counts as (
    select
        target_id as served_target_id,
        sum(served_count) filter (where record_type = 'range') as compared_count,
        sum(served_count) filter (where record_type = 'table') as unfiltered_count
    from {{ ref('served_differences') }}
    group by target_id
),

unwritten as (
    select
        target_id as expected_target_id,
        sum(filtered_count) as unwritten_count
    from {{ ref('expected_digests') }}
    group by target_id
)

select
    {{ select_list(columns, {
        'run_id': "'" ~ invocation_id ~ "'",
        'source': 'source',
        'subject': "'table'",
        'name': 'served_table',
        'reason': "concat('layout entry ', entry, ', rows of kind ', row_kind)",
        'compared_columns': 'compared_columns',
        'uncompared_columns': 'uncompared_columns',
        'compared_row_count': 'coalesce(compared_count, 0)',
        'served_filter': 'served_filter',
        'served_filtered_count': 'coalesce(max(unfiltered_count) over (partition by served_table), 0) - coalesce(compared_count, 0)',
        'write_filter': 'write_filter',
        'write_filtered_count': 'coalesce(unwritten_count, 0)',
    }) }}
from targets
left join served_counts on targets.target_id = served_counts.served_target_id
left join unwritten on targets.target_id = unwritten.expected_target_id
union all
select
    {{ select_list(columns, {
        'run_id': "'" ~ invocation_id ~ "'",
        'source': 'source',
        'subject': "'contract'",
        'name': 'contract_id',
        'reason': "concat(role, ': ', reason)",
    }) }}
from {{ ref('source_contracts') }}
where source in (select scopes.source from {{ ref('source_scopes') }} as scopes where scopes.is_judged)
