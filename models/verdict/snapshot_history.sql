-- Every run's verdicts. This one insert publishes a run, so a run that fails before it leaves no verdict.

-- depends_on: {{ ref('finding_history') }} {{ ref('completeness_scope') }} {{ ref('completeness_backlog') }}
{{ config(materialized='history') }}
{%- set levels = ['linked', 'counted', 'hashed', 'anchored'] %}
{%- set required = plan().require_evidence if execute else none %}

select
    cast({{ history_format_version() }} as bigint) as format_version,
    run.run_id as run_id,
    {%- if execute and load_cached_relation(this) is not none %}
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
            verdicts.{{ 'complete' if plan().served else 'lake_complete' }}
            {%- if required %}
            and coalesce(evidence.evidence, '') in ('{{ levels[levels.index(required):] | join("', '") }}')
            {%- endif %}
        ) as boolean
    ) as is_passing,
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
