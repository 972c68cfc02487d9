-- What the latest run covered. One `table` row per target: the columns compared and not compared, and the rows
-- that each filter removed. One `contract` row per contract that a judged source owns, with the reason.

{% set columns = {
    'run_id': 'text', 'source': 'text', 'subject': 'text', 'name': 'text', 'reason': 'text', 'compared_columns': 'text',
    'uncompared_columns': 'text', 'compared_row_count': 'bigint', 'served_filter': 'text',
    'served_filtered_count': 'bigint', 'write_filter': 'text', 'write_filtered_count': 'bigint',
} -%}

select
    {{ select_list(columns, {
        'run_id': 'verdicts.run_id',
        'source': 'targets.source',
        'subject': "'table'",
        'name': 'served_table',
        'reason': "concat('layout entry ', entry, ', rows of kind ', row_kind)",
        'compared_columns': 'compared_columns',
        'uncompared_columns': 'uncompared_columns',
        'compared_row_count': 'served_count',
        'served_filter': 'served_filter',
        'served_filtered_count': 'served_filtered_count',
        'write_filter': 'write_filter',
        'write_filtered_count': 'write_filtered_count',
    }) }}
from {{ ref('int_completeness__targets') }} as targets
inner join {{ ref('int_completeness__target_totals') }} as totals on targets.part = totals.part
inner join {{ ref('int_completeness__verdicts') }} as verdicts on targets.source = verdicts.source
union all
select
    {{ select_list(columns, {
        'run_id': "'" ~ invocation_id ~ "'",
        'source': 'source',
        'subject': "'contract'",
        'name': 'contract_id',
        'reason': "concat(role, ': ', reason)",
    }) }}
from {{ ref('int_completeness__owned_contracts') }}
where source in (select scopes.source from {{ ref('int_completeness__scopes') }} as scopes where scopes.is_judged)
