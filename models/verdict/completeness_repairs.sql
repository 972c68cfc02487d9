-- The repair plan for the latest verdict: its findings merged into the fewest ledger ranges that touch no sound
-- ledger. A lake is repaired once for all sources; served rows per source and table.

{{ config(materialized='working_view') }}
{%- set history = ref('snapshot_history') %}

with needs as (
    select distinct
        run_id,
        case
            when claim = 'substrate' then 'reingest'
            when kind in ('unrecognized_shape', 'undecodable') then 'update_decoder'
            when kind in ('before_genesis', 'no_evidence') then 'review_scope'
            when kind = 'unplaceable_row' then 'place_rows'
            when claim = 'recognition' then 'review_scope'
            else 'reproject'
        end as action,
        case when claim <> 'substrate' then source end as source,
        case when claim <> 'substrate' then target end as target,
        first_ledger,
        last_ledger
    from {{ ref('finding_history') }}
    where
        run_id in (
            select latest.run_id from {{ history }} as latest
            where latest.run_number = (select max(runs.run_number) from {{ history }} as runs)
        )
),

-- A range starts a new repair unless it overlaps or adjoins an earlier one.
marked as (
    select
        needs.*,
        case when first_ledger <= 1 + max(last_ledger) over earlier then 0 else 1 end as is_start
    from needs
    window earlier as (
        partition by action, source, target order by first_ledger, last_ledger
        rows between unbounded preceding and 1 preceding
    )
),

numbered as (
    select
        marked.*,
        sum(is_start) over (partition by action, source, target order by first_ledger, last_ledger) as repair_number
    from marked
)

select
    run_id,
    action,
    source,
    target,
    min(numbered.first_ledger) as first_ledger,
    max(numbered.last_ledger) as last_ledger,
    max(numbered.last_ledger) - min(numbered.first_ledger) + 1 as ledger_count
from numbered
group by run_id, action, source, target, repair_number
