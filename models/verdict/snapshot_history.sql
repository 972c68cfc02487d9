-- Every run's verdicts. This one insert publishes a run, so a run that fails before it leaves no verdict.

-- depends_on: {{ ref('finding_history') }} {{ ref('completeness_scope') }} {{ ref('completeness_backlog') }}
-- depends_on: {{ ref('run_records') }} {{ ref('source_limits') }}
{{ config(materialized='history') }}
{%- set levels = ['linked', 'counted', 'hashed', 'anchored'] %}
{%- set required = plan().require_evidence if execute else none %}
{%- set has_history = execute and load_cached_relation(this) is not none %}
{%- set previous = {
    'previous_source': 'text', 'previous_genesis': 'bigint', 'watermark': 'bigint', 'lake_watermark': 'bigint',
} %}

-- The last verdict on each source about the same data, from the same genesis.
with previous as (
    {%- if has_history %}
    select
        previous_source,
        previous_genesis,
        watermark,
        lake_watermark
    from (
        select
            earlier.source as previous_source,
            earlier.genesis_ledger as previous_genesis,
            earlier.watermark_ledger as watermark,
            earlier.lake_watermark_ledger as lake_watermark,
            row_number() over (partition by earlier.source, earlier.genesis_ledger order by earlier.run_number desc)
                as recency
        from {{ this }} as earlier
        inner join {{ ref('completeness_run') }} as run
            on earlier.lake = run.lake and coalesce(earlier.served, '') = coalesce(run.served, '')
        where earlier.is_selected and earlier.status <> 'not_applicable'
    ) as comparable
    where recency = 1
    {%- else %}
    {{ literal_rows(previous, []) }}
    {%- endif %}
),

accepted as (
    {%- if acceptances() %}
    select
        source as accepted_source,
        count(accepted_reason) as accepted_count
    from {{ ref('finding_history') }}
    where run_id = '{{ invocation_id }}'
    group by source
    {%- else %}
    {{ literal_rows({'accepted_source': 'text', 'accepted_count': 'bigint'}, []) }}
    {%- endif %}
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    run.run_id as run_id,
    {%- if has_history %}
    cast((select coalesce(max(earlier.run_number), 0) + 1 from {{ this }} as earlier) as bigint) as run_number,
    {%- else %}
    cast(1 as bigint) as run_number,
    {%- endif %}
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
    evidence.evidence as evidence,
    cast(coalesce(evidence.unproved_call_count, 0) as bigint) as unproved_call_count,
    cast(
        not verdicts.is_selected
        or verdicts.status = 'not_applicable'
        or (
            (
                verdicts.{{ 'complete' if plan().served else 'lake_complete' }}
                {%- if plan().fail_on == 'new' %}
                -- Accepted findings excuse a source only if nothing else keeps it from being complete.
                or (
                    verdicts.status = 'incomplete'
                    and verdicts.finding_count = coalesce(accepted.accepted_count, 0)
                    and verdicts.source not in (select limits.source from {{ ref('source_limits') }} as limits)
                    {{ 'and verdicts.projection_verified_from > 0' if plan().served }}
                )
                {%- endif %}
            )
            {%- if required %}
            and coalesce(evidence.evidence, '') in ('{{ levels[levels.index(required):] | join("', '") }}')
            {%- endif %}
        ) as boolean
    ) as is_passing,
    cast(coalesce(accepted.accepted_count, 0) as bigint) as accepted_finding_count,
    previous.watermark as previous_watermark_ledger,
    previous.lake_watermark as previous_lake_watermark_ledger,
    -- A watermark that stops at a lower --to has not moved back. One that follows a lost tail has.
    cast(coalesce(
        verdicts.is_selected and verdicts.status <> 'not_applicable' and (
            {%- for name in ['watermark', 'lake_watermark'] %}
            {{ 'or ' if not loop.first }}verdicts.{{ name }}_ledger
            < least(previous.{{ name }}, case when run.tip_source = 'to' then run.tip_ledger end)
            and previous.{{ name }} is not null
            {%- endfor %}
        ),
        false
    ) as boolean) as has_moved_back,
    explanations.detail as detail,
    run.tip_source as tip_source,
    run.lake as lake,
    run.served as served,
    run.network as network,
    run.layout as layout,
    {{ form('now') }} as computed_at
from {{ ref('source_verdicts') }} as verdicts
cross join {{ ref('completeness_run') }} as run
left join {{ ref('source_explanations') }} as explanations on verdicts.source = explanations.source
left join {{ ref('source_evidence') }} as evidence on verdicts.source = evidence.source
left join accepted on verdicts.source = accepted.accepted_source
left join previous on verdicts.source = previous.previous_source and verdicts.genesis_ledger = previous.previous_genesis
