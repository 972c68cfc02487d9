-- The recognition claim: one row per shape on a source's contracts that no decoder matches, per contract that
-- was active before the source's genesis, and per source whose whole history shows no event at all.

with scopes as (
    select * from {{ ref('source_scopes') }}
    where is_judged and reads = 'events'
),

owned_shapes as (
    select
        gate.source as source,
        gate.role as role,
        shapes.contract_id as contract_id,
        shapes.topic_types as topic_types,
        shapes.topic_0 as topic_0,
        shapes.topic_1 as topic_1,
        shapes.body_type as body_type,
        min(greatest(shapes.first_ledger, scopes.genesis_ledger)) as first_ledger,
        max(shapes.last_ledger) as last_ledger
    from {{ ref('event_shapes') }} as shapes
    inner join {{ ref('source_contracts') }} as gate on shapes.contract_id = gate.contract_id
    inner join scopes on gate.source = scopes.source
    where shapes.last_ledger >= scopes.genesis_ledger
    group by 1, 2, 3, 4, 5, 6, 7
)

select
    {{ finding(
        like='owned_shapes',
        copied=['source', 'first_ledger', 'last_ledger', 'contract_id'],
        claim="'recognition'",
        kind="'unrecognized_shape'",
        detail="concat('No decoder matches the event ', coalesce(described.description, owned_shapes.topic_types), '.')",
    ) }}
from owned_shapes
left join {{ ref('shape_matches') }} as matches
    on
        {{ same_shape('owned_shapes', 'matches') }}
        and owned_shapes.source = matches.source
        and owned_shapes.role = matches.role
left join {{ ref('shape_matches') }} as described
    on
        {{ same_shape('owned_shapes', 'described') }}
        and described.source is null
where matches.source is null
union all
select
    {{ finding(
        source='source',
        claim="'recognition'",
        kind="'before_genesis'",
        first_ledger='min(first_ledger)',
        last_ledger='max(last_ledger)',
        contract_id='contract_id',
        detail="'This contract has events below the genesis that the source declares.'",
    ) }}
from {{ ref('early_events') }}
group by source, contract_id
union all
select
    {{ no_evidence('recognition') }}
from scopes
where
    is_full_history
    and source not in (select owned_shapes.source from owned_shapes)
    -- The events may be in ledgers that the lake has lost.
    and source not in (select substrate.source from {{ ref('substrate_findings') }} as substrate)
