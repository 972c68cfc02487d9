-- Every run's verdicts. This one insert publishes a run, so a run that fails before it leaves no verdict.

{{ config(materialized='history', meta={'added_columns': {
    'expected_left_out_count': 'bigint', 'served_left_out_count': 'bigint', 'ungated_event_count': 'bigint',
    'settle_count': 'bigint', 'tip_close_time': 'bigint', 'required_evidence': 'text', 'open_finding_count': 'bigint',
    'is_followed': 'boolean',
}}) }}
{%- for name in ['finding_history', 'completeness_scope', 'run_records'] %}{% do ref(name) %}{% endfor %}

with earlier_verdicts as (
    {{ earlier_verdicts() }}
),

-- The last verdict on each source from the same genesis, on the same network, and with a served side if this has one.
previous as (
    select * from (
        select
            earlier_verdicts.source as previous_source,
            earlier_verdicts.genesis_ledger as previous_genesis,
            earlier_verdicts.watermark_ledger as watermark,
            earlier_verdicts.lake_watermark_ledger as lake_watermark,
            row_number() over (
                partition by earlier_verdicts.source, earlier_verdicts.genesis_ledger order by earlier_verdicts.run_number desc
            ) as recency
        from earlier_verdicts
        inner join {{ ref('int_completeness__run') }} as run on earlier_verdicts.network = run.network
        where
            earlier_verdicts.is_selected
            and earlier_verdicts.status <> 'not_applicable'
            and (earlier_verdicts.served is null) = (run.served is null)
    ) as comparable
    where recency = 1
),

carried as (
    select
        source as carried_source,
        count(*) as carried_count
    from {{ ref('int_completeness__carried_findings') }}
    where run_id = '{{ invocation_id }}'
    group by source
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    run.run_id as run_id,
    cast((select coalesce(max(earlier_verdicts.run_number), 0) + 1 from earlier_verdicts) as bigint) as run_number,
    {%- for name in [
        'source', 'status', 'complete', 'lake_complete', 'substrate_ok', 'recognition_ok', 'projection_ok',
        'genesis_ledger', 'tip_ledger', 'watermark_ledger', 'lake_watermark_ledger', 'coverage_pct',
        'first_problem_ledger', 'projection_verified_from', 'is_full_history', 'is_selected', 'finding_count',
        'expected_row_count', 'served_row_count',
    ] %}
    verdicts.{{ name }} as {{ name }},
    {%- endfor %}
    -- No verdict is carried forward: every run compares the whole projected window.
    verdicts.projection_verified_from as projection_reconciled_from,
    case when verdicts.projection_ok then {{ form('now') }} end as projection_evidenced_at,
    verdicts.evidence as evidence,
    verdicts.unproved_call_count as unproved_call_count,
    verdicts.is_passing as is_passing,
    verdicts.accepted_count as accepted_finding_count,
    previous.watermark as previous_watermark_ledger,
    previous.lake_watermark as previous_lake_watermark_ledger,
    -- A watermark that stops at a lower --to has not moved back. One that follows a lost tail has.
    cast(coalesce(
        verdicts.is_selected and verdicts.status <> 'not_applicable' and (
            verdicts.watermark_ledger < least(previous.watermark, coalesce(run.given_to_ledger, previous.watermark))
            or verdicts.lake_watermark_ledger
            < least(previous.lake_watermark, coalesce(run.given_to_ledger, previous.lake_watermark))
        ) and previous.previous_source is not null,
        false
    ) as boolean) as has_moved_back,
    explanations.detail as detail,
    run.tip_source as tip_source,
    run.lake as lake,
    run.served as served,
    run.network as network,
    run.layout as layout,
    {{ form('now') }} as computed_at,
    verdicts.expected_left_out_count as expected_left_out_count,
    verdicts.served_left_out_count as served_left_out_count,
    explanations.ungated_event_count as ungated_event_count,
    cast(run.settle_count as bigint) as settle_count,
    cast((
        select {{ form('integer_division') }}(max(headers.closed_at), 1000) from {{ after_staging('headers') }} as headers
        where {{ in_run('headers') }}
    ) as bigint) as tip_close_time,
    {{ form('split_part', 'run.required_evidence', "','", 1) }} as required_evidence,
    cast(verdicts.finding_count + coalesce(carried.carried_count, 0) as bigint) as open_finding_count,
    run.is_following as is_followed
from {{ ref('int_completeness__verdicts') }} as verdicts
cross join {{ ref('int_completeness__run') }} as run
left join {{ ref('int_completeness__explanations') }} as explanations on verdicts.source = explanations.source
left join carried on verdicts.source = carried.carried_source
left join previous on verdicts.source = previous.previous_source and verdicts.genesis_ledger = previous.previous_genesis
