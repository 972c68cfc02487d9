-- The lake's ranges, keyed also on all else that decides what a range decodes to: the gate's entries for the
-- contracts seen in it, and where each source's projection starts in it. A new pool leaves older ranges valid.

with scopes as (
    select * from {{ ref('source_scopes') }}
    where is_judged
),

gate as (
    select
        owned.contract_id as contract_id,
        scopes.reads as reads,
        concat(owned.source, ' ', owned.contract_id, ' ', owned.role, ' ', coalesce(owned.tokens, '')) as input_text
    from {{ ref('source_contracts') }} as owned
    inner join scopes on owned.source = scopes.source
),

inputs as (
    select distinct
        shapes.range_start as range_start,
        gate.input_text as input_text
    from {{ ref('event_shapes') }} as shapes
    inner join gate on shapes.contract_id = gate.contract_id
    union all
    select
        ranges.range_start as range_start,
        gate.input_text as input_text
    from {{ ref('ledger_ranges') }} as ranges
    cross join gate
    where gate.reads = 'calls'
    union all
    select
        ranges.range_start as range_start,
        concat(scopes.source, ' ', greatest(scopes.projected_from_ledger, ranges.range_start)) as input_text
    from {{ ref('ledger_ranges') }} as ranges
    cross join scopes
    where scopes.projected_from_ledger <= ranges.range_end
)

select
    ranges.range_start as range_start,
    ranges.range_end as range_end,
    ranges.weight as weight,
    concat(ranges.range_key, ':', coalesce({{ form('digest', form('row_hash', 'inputs.input_text')) }}, 0)) as range_key
from {{ ref('ledger_ranges') }} as ranges
left join inputs on ranges.range_start = inputs.range_start
group by ranges.range_start, ranges.range_end, ranges.weight, ranges.range_key
