-- One row per span and part whose facts are all stored, with the keys of what they depend on. The part `lake` is what
-- staging itself shows. A span with a fault or a hole is not sound, and is read again by every run.

with spans as (
    select * from {{ ref('int_completeness__batch') }}
),

{{ wanted_parts() }},

chains as (
    select
        span_first as chain_first,
        count(*) filter (where not is_linked_below) as stretch_count,
        min(ledger_sequence) as first_held,
        max(ledger_sequence) as last_held,
        max(case when not is_linked_above then ledger_hash end) as span_hash
    from {{ ref('int_completeness__headers') }}
    where span_first in (select spans.span_first from spans)
    group by span_first
)

select
    spans.range_start as range_start,
    spans.span_first as span_first,
    spans.span_last as span_last,
    wanted_parts.part as part,
    wanted_parts.part_key as part_key,
    data_keys.data_key as data_key,
    coalesce(chains.span_hash, '') as span_hash,
    cast(
        coalesce(chains.stretch_count = 1 and chains.first_held = spans.span_first and chains.last_held = spans.span_last, false)
        and spans.span_first not in (
            select faults.span_first from {{ ref('int_completeness__ledger_faults') }} as faults
            where faults.fault not in ('absent', 'unproved_call')
        ) as boolean
    ) as is_sound,
    cast(spans.span_first >= run.first_whole_ledger as boolean) as is_whole,
    cast(spans.span_first >= run.first_whole_ledger and run.seeks_pools as boolean) as is_sighted,
    run.keeps_every_header as has_every_header,
    run.run_id as run_id
from spans
cross join {{ ref('int_completeness__run') }} as run
inner join wanted_parts on spans.span_first = wanted_parts.span_first
inner join data_keys on spans.span_first = data_keys.span_first
left join chains on spans.span_first = chains.chain_first
where coalesce({{ form('position', 'spans.parts', "concat(',', wanted_parts.part, ',')") }}, 1) > 0
