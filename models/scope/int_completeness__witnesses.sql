-- One row per witness of how far the chain has come. No witness proves anything: each can only raise the tip,
-- and so widen what must be proved. Served rows that name no ledger are counted here too.
-- A partitioned table has a row for each slice, with the places that its rows lie between.

{{ config(pre_hook="{{ stellar_completeness.drop_inner_views() }}") }}
{%- do after_plan() %}
{%- set readings = surveyed_readings(source('served', 'tables'), source('served', 'cursor'), source('served', 'ingest_log')) %}

with requests as (
    {{ plain_requests(readings) }}
),

of_served as (
    {{ served_extents(readings) }}
),

of_lake as (
    {{ lake_witnesses(source('lake', 'ledgers')) }}
)

select
    '{{ invocation_id }}' as run_id,
    case part when 'cursor' then 'cursor' when 'ingest_log' then 'census' else 'served' end as witness,
    part,
    first_ledger,
    last_ledger,
    cast(null as bigint) as closed_at,
    unplaceable_count,
    slice,
    first_place,
    last_place
from of_served
union all
select
    '{{ invocation_id }}' as run_id,
    witness,
    cast(null as text) as part,
    first_ledger,
    last_ledger,
    closed_at,
    cast(0 as bigint) as unplaceable_count,
    '' as slice,
    cast(0 as bigint) as first_place,
    cast(0 as bigint) as last_place
from of_lake
