-- Every run's findings. Those of a run count only once its snapshots are in snapshot_history.

{{ config(materialized='history') }}

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    cast(row_number() over (
        order by pinned_ledger, source, claim desc, kind, target, tx_hash, op_index, event_index, contract_id, column_name, served
    ) as bigint) as finding_number,
    {%- for name in finding_columns() %}
    {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ ref('source_findings') }}
