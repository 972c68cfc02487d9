-- Every run's findings. Those of a run count only once its snapshots are in snapshot_history.

{{ config(materialized='history', meta={'added_columns': {'row_key': 'text'}}) }}
{#- What is still open is read from this table before this run adds to it. #}
{%- do ref('int_completeness__carried_findings') %}

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    finding_number,
    {%- for name in finding_columns() if name != 'row_key' %}
    {{ name }},
    {%- endfor %}
    fault_count,
    accepted_reason,
    accepted_until,
    row_key
from {{ ref('int_completeness__findings') }}
