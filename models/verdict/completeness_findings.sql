-- The findings behind the latest verdict.

{{ config(materialized='working_view') }}
{%- set history = ref('snapshot_history') %}

select * -- noqa: AM04
from {{ ref('finding_history') }}
where run_id in (
    select latest.run_id from {{ history }} as latest
    where latest.run_number = (select max(runs.run_number) from {{ history }} as runs)
)
