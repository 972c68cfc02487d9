-- One row per contract that no source owns and shape of event that no protocol's decoder matches. The backlog
-- is where new protocols are found. It pins no source.

with unowned_shapes as (
    select
        contract_id,
        topic_types,
        topic_0,
        topic_1,
        body_type,
        min(first_ledger) as first_ledger,
        max(last_ledger) as last_ledger,
        cast(sum(event_count) as bigint) as event_count
    from ({{ current_shapes() }}) as shapes
    where
        origin <> 'fee'
        and contract_id not in (select gate.contract_id from {{ ref('int_completeness__owned_contracts') }} as gate)
    group by contract_id, topic_types, topic_0, topic_1, body_type
)

select
    (select max(verdicts.run_id) from {{ ref('int_completeness__verdicts') }} as verdicts) as run_id,
    unowned_shapes.contract_id as contract_id,
    max(matches.description) as shape,
    unowned_shapes.first_ledger as first_ledger,
    unowned_shapes.last_ledger as last_ledger,
    unowned_shapes.event_count as event_count
from unowned_shapes
inner join {{ ref('int_completeness__shape_matches') }} as matches
    on {{ same_shape('unowned_shapes', 'matches') }}
group by
    unowned_shapes.contract_id, unowned_shapes.first_ledger, unowned_shapes.last_ledger, unowned_shapes.event_count,
    unowned_shapes.topic_types, unowned_shapes.topic_0, unowned_shapes.topic_1, unowned_shapes.body_type
-- A decoder that takes any event, as that of contract_events does, says nothing of what it means.
having count(*) filter (where matches.is_named) = 0
