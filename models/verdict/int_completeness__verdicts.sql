-- This run's verdict, one row per source. A source is complete through its watermark: the ledger just below the
-- first at which a claim fails or cannot be checked.

with scopes as (
    select * from {{ ref('int_completeness__scopes') }}
),

failures as (
    select
        source as failed_source,
        count(*) as finding_count,
        count(accepted_reason) as accepted_count,
        min(pinned_ledger) as first_problem_ledger,
        min(pinned_ledger) filter (where claim <> 'projection') as first_lake_problem_ledger,
        count(*) filter (where claim = 'substrate') as substrate_count,
        count(*) filter (where claim = 'recognition') as recognition_count,
        count(*) filter (where claim = 'projection') as projection_count
    from {{ ref('int_completeness__findings') }}
    group by source
),

limits as (
    select
        source as limited_source,
        min(first_ledger) as first_limited_ledger
    from {{ ref('int_completeness__limits') }}
    group by source
),

projections as (
    select
        source as projected_source,
        sum(expected_count) as expected_row_count,
        sum(served_count) as served_row_count,
        sum(write_filtered_count) as expected_left_out_count,
        sum(left_out_count) as served_left_out_count
    from {{ ref('int_completeness__target_totals') }}
    group by source
),

facts as (
    select
        scopes.source as source,
        is_selected,
        is_judged,
        is_full_history,
        set_aside_status,
        genesis_ledger,
        projected_from_ledger,
        tip_ledger,
        first_problem_ledger,
        first_lake_problem_ledger,
        evidence.evidence as evidence,
        coalesce(evidence.unproved_call_count, 0) as unproved_call_count,
        coalesce(first_limited_ledger, tip_ledger + 1) as first_unchecked_ledger,
        is_judged and projected_source is not null and projected_from_ledger <= tip_ledger as is_projected,
        {%- for name in [
            'finding_count', 'accepted_count', 'substrate_count', 'recognition_count', 'projection_count',
            'expected_row_count', 'served_row_count', 'expected_left_out_count',
        ] %}
        cast(coalesce({{ name }}, 0) as bigint) as {{ name }},
        {%- endfor %}
        cast(coalesce(served_left_out_count, 0) as bigint) as served_left_out_count
    from scopes
    left join failures on scopes.source = failures.failed_source
    left join limits on scopes.source = limits.limited_source
    left join projections on scopes.source = projections.projected_source
    left join {{ ref('int_completeness__evidence') }} as evidence on scopes.source = evidence.source
    union all
    -- A source that the served tables name and that has no decoder is listed, so that it is not overlooked.
    select
        named_source, false, false, false, 'unverified', min(windows.first_ledger), min(windows.first_ledger),
        max(windows.last_ledger), null, null, null, 0, max(windows.last_ledger) + 1, false, 0, 0, 0, 0, 0, 0,
        cast(sum(row_count) as bigint), 0, 0
    from {{ ref('int_completeness__table_counts') }}
    cross join (
        select min(projected_from_ledger) as first_ledger, max(tip_ledger) as last_ledger from scopes where is_judged
    ) as windows
    where named_source is not null and named_source not in (select scopes.source from scopes)
    group by named_source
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
        is_projected and watermark_ledger = tip_ledger as complete,
        first_unchecked_ledger > tip_ledger as is_unlimited
    from watermarks
)

select
    run.run_id as run_id,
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
    cast(is_judged and recognition_count = 0 and is_unlimited as boolean) as recognition_ok,
    cast(is_projected and projection_count = 0 and is_unlimited as boolean) as projection_ok,
    genesis_ledger,
    verdicts.tip_ledger as tip_ledger,
    cast(watermark_ledger as bigint) as watermark_ledger,
    cast(lake_watermark_ledger as bigint) as lake_watermark_ledger,
    case
        when complete then 1
        when watermark_ledger <= genesis_ledger then 0
        else {{ form('fraction', 'watermark_ledger - genesis_ledger', 'nullif(verdicts.tip_ledger - genesis_ledger, 0)') }}
    end as coverage_pct,
    cast(coalesce(first_problem_ledger, 0) as bigint) as first_problem_ledger,
    cast(case when is_projected then projected_from_ledger else 0 end as bigint) as projection_verified_from,
    is_full_history,
    is_selected,
    finding_count,
    accepted_count,
    expected_row_count,
    served_row_count,
    expected_left_out_count,
    served_left_out_count,
    evidence,
    cast(unproved_call_count as bigint) as unproved_call_count,
    cast(
        not is_selected
        or coalesce(set_aside_status, '') = 'not_applicable'
        or (
            (
                case when run.served is null then lake_complete else complete end
                -- Accepted findings excuse a source only if nothing else keeps it from being complete.
                or (
                    run.excuses_accepted and finding_count > 0 and finding_count = accepted_count and is_unlimited
                    and (is_projected or run.served is null)
                )
            )
            and (
                run.required_evidence is null
                or {{ form('position', 'run.required_evidence', "coalesce(evidence, 'none')") }} > 0
            )
        ) as boolean
    ) as is_passing
from verdicts
cross join (
    select run_id, served, excuses_accepted, required_evidence from {{ ref('int_completeness__run') }}
) as run
