-- Every run's findings. Those of a run count only once its snapshots are in snapshot_history.

{{ config(materialized='history') }}
{%- set entries = [] %}
{%- for entry in acceptances() %}
    {%- do entries.append({
        'entry_number': loop.index, 'allowed_count': entry['count'], 'reason': entry.reason, 'expires': entry.expires,
    }) %}
{%- endfor %}

with counted as (
    select
        findings.*,
        {{ fault_count() }} as fault_count,
        cast({{ acceptance_number() if entries else 'null' }} as bigint) as acceptance_number
    from {{ ref('source_findings') }} as findings
),

-- An entry accepts its findings only while they add up to no more than its count.
totalled as (
    select
        counted.*,
        sum(fault_count) over (partition by acceptance_number) as total_count
    from counted
),

entries as (
    {{ literal_rows(
        {'entry_number': 'bigint', 'allowed_count': 'bigint', 'reason': 'text', 'expires': 'text'}, entries,
    ) }}
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    cast(row_number() over (
        order by
            pinned_ledger asc, source asc, claim desc, kind asc, target asc, tx_hash asc, op_index asc,
            event_index asc, contract_id asc, column_name asc, served asc, expected asc, first_ledger asc,
            last_ledger asc, detail asc
    ) as bigint) as finding_number,
    {%- for name in finding_columns() %}
    {{ name }},
    {%- endfor %}
    fault_count,
    case when total_count <= allowed_count then reason end as accepted_reason,
    case when total_count <= allowed_count then expires end as accepted_until
from totalled
left join entries on totalled.acceptance_number = entries.entry_number
