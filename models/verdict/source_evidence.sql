-- One row per judged source: the weakest level of evidence anywhere in its ledgers.
--   linked    the hash columns agree
--   counted   the census agrees too
--   hashed    the very bytes that were decoded recompute to the headers
--   anchored  and those headers lead to a trusted hash

with scopes as (
    select * from {{ ref('source_scopes') }}
    where is_judged
),

failures as (
    select
        source as failed_source,
        count(*) filter (where kind in ('missing_ledger', 'conflicting_ledger', 'broken_link')) as chain_count,
        count(*) filter (where kind = 'census_mismatch') as census_count,
        count(*) filter (where kind = 'hash_mismatch') as hash_count,
        count(*) filter (where kind = 'anchor_mismatch') as anchor_count
    from {{ ref('substrate_findings') }}
    group by source
),

unproved_calls as (
    select
        scopes.source as calling_source,
        count(*) as call_count
    from {{ ref('hash_faults') }} as unproved
    cross join scopes
    where
        unproved.fault = 'unproved_call'
        and scopes.reads = 'events'
        and unproved.ledger_sequence between scopes.genesis_ledger and scopes.tip_ledger
    group by scopes.source
),

-- No hash covers the events of classic operations, or the changed keys that name a RedStone price.
unprovable_sources as (
    {{ sources_of_assets() }}
    union all
    select gate.source
    from {{ ref('hash_faults') }} as unproved
    inner join {{ ref('source_contracts') }} as gate on unproved.contract_id = gate.contract_id
    where unproved.fault = 'unproved_events'
    union all
    select source from scopes where needs_call
),

beyond_tip as (
    select min(greatest(faults.first_ledger, run.tip_ledger + 1)) as first_fault_ledger
    from {{ ref('lake_faults') }} as faults
    cross join {{ ref('completeness_run') }} as run
    where faults.affects = 'all' and faults.last_ledger > run.tip_ledger
),

-- A trusted hash vouches for the tip if it is at or above it, with nothing wrong in between.
tip_anchors as (
    select count(*) as anchor_count
    from {{ ref('anchors') }} as anchors
    cross join {{ ref('completeness_run') }} as run
    cross join beyond_tip
    where
        anchors.is_match
        and anchors.last_ledger >= run.tip_ledger
        and greatest(anchors.first_ledger, run.tip_ledger) <= run.last_chain_ledger
        and greatest(anchors.first_ledger, run.tip_ledger)
        < coalesce(beyond_tip.first_fault_ledger, {{ last_possible_ledger() }})
)

select
    scopes.source as source,
    case
        when failures.chain_count > 0 then null
        when failures.census_count > 0 then 'linked'
        when
            not {{ 'true' if plan().has_hash_proof else 'false' }} -- whether this lake holds the bytes to hash
            or failures.hash_count > 0
            or unproved_calls.call_count > 0
            or scopes.source in (select unprovable_sources.source from unprovable_sources)
            then 'counted'
        when failures.anchor_count > 0 or tip_anchors.anchor_count = 0 then 'hashed'
        else 'anchored'
    end as evidence,
    cast(coalesce(unproved_calls.call_count, 0) as bigint) as unproved_call_count
from scopes
cross join tip_anchors
left join failures on scopes.source = failures.failed_source
left join unproved_calls on scopes.source = unproved_calls.calling_source
