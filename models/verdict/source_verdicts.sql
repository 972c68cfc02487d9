-- This run's verdict, one row per source. A source is complete through its watermark: the ledger just below the
-- first at which a claim fails or cannot be checked.

with scopes as (
    select * from {{ ref('source_scopes') }}
),

failures as (
    select
        source as failed_source,
        count(*) as finding_count,
        min(pinned_ledger) as first_problem_ledger,
        min(pinned_ledger) filter (where claim <> 'projection') as first_lake_problem_ledger,
        count(*) filter (where claim = 'substrate') as substrate_count,
        count(*) filter (where claim = 'recognition') as recognition_count,
        count(*) filter (where claim = 'projection') as projection_count
    from {{ ref('source_findings') }}
    group by source
),

limits as (
    select
        source as limited_source,
        min(first_ledger) as first_limited_ledger
    from {{ ref('source_limits') }}
    group by source
),

projections as (
    select
        targets.source as projected_source,
        sum(totals.expected_count) as expected_row_count,
        sum(totals.served_count) as served_row_count
    from {{ ref('served_targets') }} as targets
    left join {{ ref('served_differences') }} as totals
        on targets.target_id = totals.target_id and totals.record_type = 'range'
    group by targets.source
),

facts as (
    select
        source,
        is_selected,
        is_judged,
        is_full_history,
        set_aside_status,
        genesis_ledger,
        projected_from_ledger,
        tip_ledger,
        first_problem_ledger,
        first_lake_problem_ledger,
        coalesce(first_limited_ledger, tip_ledger + 1) as first_unchecked_ledger,
        is_judged and projected_source is not null and projected_from_ledger <= tip_ledger as is_projected,
        coalesce(finding_count, 0) as finding_count,
        coalesce(substrate_count, 0) as substrate_count,
        coalesce(recognition_count, 0) as recognition_count,
        coalesce(projection_count, 0) as projection_count,
        coalesce(expected_row_count, 0) as expected_row_count,
        coalesce(served_row_count, 0) as served_row_count
    from scopes
    left join failures on scopes.source = failures.failed_source
    left join limits on scopes.source = limits.limited_source
    left join projections on scopes.source = projections.projected_source
),

watermarks as (
    select
        facts.*,
        case
            when is_judged then least(first_unchecked_ledger, coalesce(first_lake_problem_ledger, tip_ledger + 1))
            else genesis_ledger
        end - 1 as lake_watermark_ledger,
        case
            when is_projected then least(first_unchecked_ledger, coalesce(first_problem_ledger, tip_ledger + 1))
            else genesis_ledger
        end - 1 as watermark_ledger
    from facts
),

verdicts as (
    select
        watermarks.*,
        is_judged and lake_watermark_ledger = tip_ledger as lake_complete,
        is_projected and watermark_ledger = tip_ledger as complete
    from watermarks
)

select
    source,
    case
        when set_aside_status is not null then set_aside_status
        when finding_count > 0 then 'incomplete'
        when complete then 'complete'
        else 'unverified'
    end as status,
    cast(complete as boolean) as complete,
    cast(lake_complete as boolean) as lake_complete,
    cast(is_judged and substrate_count = 0 as boolean) as substrate_ok,
    cast(is_judged and recognition_count = 0 and first_unchecked_ledger > tip_ledger as boolean) as recognition_ok,
    cast(is_projected and projection_count = 0 and first_unchecked_ledger > tip_ledger as boolean) as projection_ok,
    genesis_ledger,
    tip_ledger,
    cast(watermark_ledger as bigint) as watermark_ledger,
    cast(lake_watermark_ledger as bigint) as lake_watermark_ledger,
    case
        when complete then 1
        when watermark_ledger <= genesis_ledger then 0
        else {{ form('fraction', 'watermark_ledger - genesis_ledger', 'nullif(tip_ledger - genesis_ledger, 0)') }}
    end as coverage_pct,
    cast(coalesce(first_problem_ledger, 0) as bigint) as first_problem_ledger,
    cast(case when is_projected then projected_from_ledger else 0 end as bigint) as projection_verified_from,
    is_full_history,
    is_selected,
    cast(finding_count as bigint) as finding_count,
    cast(expected_row_count as bigint) as expected_row_count,
    cast(served_row_count as bigint) as served_row_count
from verdicts
union all
-- A source that the served tables name and that has no decoder is listed, so that it is not overlooked.
select
    served_source as source,
    'unverified' as status,
    false as complete,
    false as lake_complete,
    false as substrate_ok,
    false as recognition_ok,
    false as projection_ok,
    run.first_projected_ledger as genesis_ledger,
    run.tip_ledger as tip_ledger,
    run.first_projected_ledger - 1 as watermark_ledger,
    run.first_projected_ledger - 1 as lake_watermark_ledger,
    0 as coverage_pct,
    cast(0 as bigint) as first_problem_ledger,
    cast(0 as bigint) as projection_verified_from,
    false as is_full_history,
    false as is_selected,
    cast(0 as bigint) as finding_count,
    cast(0 as bigint) as expected_row_count,
    cast(sum(served_count) as bigint) as served_row_count
from {{ ref('served_differences') }}
cross join {{ ref('completeness_run') }} as run
where record_type = 'table' and served_source is not null and served_source not in (select scopes.source from scopes)
group by served_source, run.first_projected_ledger, run.tip_ledger
