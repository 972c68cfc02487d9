-- The recognition claim: one row per shape on a source's contracts that no decoder matches, per announcement that was
-- lost or that a registry contradicts, per contract that was active before the source's genesis, and per source whose
-- whole history shows no event at all.

with scopes as (
    select * from {{ ref('int_completeness__scopes') }}
    where is_judged and has_gate
),

owned_shapes as (
    select
        gate.source as source,
        case when shapes.origin = 'fee' then 'fee' else gate.role end as role,
        shapes.contract_id as contract_id,
        shapes.topic_types as topic_types,
        shapes.topic_0 as topic_0,
        shapes.topic_1 as topic_1,
        shapes.body_type as body_type,
        shapes.first_ledger < scopes.genesis_ledger as is_early,
        min(shapes.first_ledger) as first_ledger,
        max(shapes.last_ledger) as last_ledger
    from ({{ current_shapes() }}) as shapes
    inner join {{ ref('int_completeness__owned_contracts') }} as gate on shapes.contract_id = gate.contract_id
    inner join scopes on gate.source = scopes.source
    where
        (shapes.origin <> 'fee' or scopes.reads_fee_events)
        -- Replayed history has events of classic operations from the start.
        and (shapes.origin = 'call' or shapes.first_ledger >= scopes.genesis_ledger)
    group by 1, 2, 3, 4, 5, 6, 7, 8
),

announcements as (
    select * from {{ after_staging('announcements') }} as announcements
    where source in (select scopes.source from scopes) and {{ in_run('announcements') }}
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
left join {{ ref('int_completeness__shape_matches') }} as matches
    on
        {{ same_shape('owned_shapes', 'matches') }}
        and owned_shapes.source = matches.source
        and owned_shapes.role = matches.role
left join (select * from {{ ref('int_completeness__shape_matches') }} where source is null) as described
    on
        {{ same_shape('owned_shapes', 'described') }}
where matches.source is null and not owned_shapes.is_early
union all
select
    {{ finding(
        copied=['source', 'tx_hash', 'op_index', 'event_index'],
        claim="'recognition'",
        kind="'undecodable'",
        first_ledger='ledger_sequence',
        last_ledger='ledger_sequence',
        contract_id='factory_id',
        detail="concat('A factory''s announcement does not decode, so its contract is unknown. ', problem)",
    ) }}
from announcements
where problem is not null
union all
select distinct
    {{ finding(
        like='announcements',
        copied=['source', 'tx_hash', 'op_index', 'event_index', 'contract_id'],
        claim="'recognition'",
        kind="'changed_row'",
        first_ledger='announcements.ledger_sequence',
        last_ledger='announcements.ledger_sequence',
        target='listed.reason',
        column_name="'tokens'",
        expected='announcements.tokens',
        served='listed.tokens',
        detail="concat('The ', listed.reason, ' gives this pool other tokens than its factory announced.')",
    ) }}
from announcements
inner join {{ ref('int_completeness__listed_contracts') }} as listed
    on announcements.source = listed.source and announcements.contract_id = listed.contract_id
where announcements.tokens <> '' and announcements.tokens <> listed.tokens and not listed.is_excluded
union all
select
    {{ finding(
        copied=['source', 'contract_id'],
        claim="'recognition'",
        kind="'before_genesis'",
        first_ledger='min(first_ledger)',
        last_ledger='max(last_ledger)',
        detail="'This contract has events below the genesis that the source declares.'",
    ) }}
from owned_shapes
where is_early
group by source, contract_id
union all
select
    {{ no_evidence('recognition') }}
from scopes
where
    genesis_ledger = declared_genesis
    and source not in (select owned_shapes.source from owned_shapes where not owned_shapes.is_early)
    -- The events may be in ledgers that the lake has lost.
    and source not in (select substrate.source from {{ ref('int_completeness__substrate_findings') }} as substrate)
