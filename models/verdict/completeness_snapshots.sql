-- The latest verdict on each source.

{{ config(materialized='working_view') }}

select * -- noqa: AM04
from {{ ref('snapshot_history') }}
where run_number = (select max(runs.run_number) from {{ ref('snapshot_history') }} as runs)
