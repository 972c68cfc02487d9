-- One row per judged source: the weakest level of evidence anywhere in its ledgers.
--   linked    the hash columns agree
--   counted   the census agrees too
--   hashed    the very bytes that were decoded recompute to the headers
--   anchored  and those headers lead to a trusted hash

with scopes as (
    select * from {{ ref('int_completeness__scopes') }}
    where is_judged
),

run as (
    select * from {{ ref('int_completeness__run') }}
),

gate as {{ 'materialized ' if target.type != 'clickhouse' }}(
    select * from {{ ref('int_completeness__owned_contracts') }}
),

failures as (
    select
        source as failed_source,
        count(*) filter (where kind in ('missing_ledger', 'conflicting_ledger', 'broken_link')) as chain_count,
        count(*) filter (where kind = 'census_mismatch') as census_count,
        count(*) filter (where kind = 'hash_mismatch') as hash_count,
        count(*) filter (where kind = 'anchor_mismatch') as anchor_count
    from {{ ref('int_completeness__substrate_findings') }}
    group by source
),

announcing as (
    select source, ledger_sequence from {{ after_staging('announcements') }} as announcements
    where {{ in_run('announcements') }}
),

unproved_calls as (
    select
        scopes.source as calling_source,
        count(*) as call_count
    from {{ after_staging('ledger_faults') }} as unproved
    cross join scopes
    where
        unproved.fault = 'unproved_call'
        and scopes.reads_events
        and {{ in_run('unproved') }}
        and (
            unproved.first_ledger >= scopes.genesis_ledger
            or (scopes.source, unproved.first_ledger) in (select source, ledger_sequence from announcing)
        )
    group by scopes.source
),

-- No hash covers the events of classic operations, or the changed keys that name a RedStone price.
unprovable_sources as (
    {{ sources_of_assets('gate') }}
    union all
    select scopes.source
    from ({{ current_shapes() }}) as shapes
    inner join gate on shapes.contract_id = gate.contract_id
    inner join scopes on gate.source = scopes.source
    where shapes.origin = 'classic' and shapes.first_ledger >= scopes.genesis_ledger
    union all
    select source from scopes where reads_changed_keys
),

chain_faults as (
    select first_ledger, last_ledger from {{ ref('int_completeness__lake_faults') }}
    where
        kind in ('missing_ledger', 'conflicting_ledger', 'broken_link', 'hash_mismatch', 'anchor_mismatch')
        and affects = 'all'
),

-- An announcement is anchored only if the chain is whole from there on.
unanchored_sources as (
    select earliest.source as source
    from (select source, min(ledger_sequence) as ledger_sequence from announcing group by source) as earliest
    cross join chain_faults
    where
        chain_faults.last_ledger > earliest.ledger_sequence
        and chain_faults.first_ledger <= (select run.tip_ledger from run)
),

beyond_tip as (
    select min(greatest(chain_faults.first_ledger, run.tip_ledger + 1)) as first_fault_ledger
    from chain_faults
    cross join run
    where chain_faults.last_ledger > run.tip_ledger
),

-- A trusted hash vouches for the tip if it is at or above it, with nothing wrong in between.
tip_anchors as (
    select count(*) as anchor_count
    from {{ ref('int_completeness__anchors') }} as anchors
    cross join run
    cross join beyond_tip
    where
        anchors.is_match
        and anchors.last_ledger >= run.tip_ledger
        and greatest(anchors.first_ledger, run.tip_ledger) <= run.last_ledger
        and greatest(anchors.first_ledger, run.tip_ledger) < coalesce(beyond_tip.first_fault_ledger, 2147483647)
)

select
    scopes.source as source,
    case
        when failures.chain_count > 0 then null
        when failures.census_count > 0 then 'linked'
        when
            not run.has_hash_proof
            or failures.hash_count > 0
            or unproved_calls.call_count > 0
            or scopes.source in (select unprovable_sources.source from unprovable_sources)
            then 'counted'
        when
            failures.anchor_count > 0
            or tip_anchors.anchor_count = 0
            or scopes.source in (select unanchored_sources.source from unanchored_sources)
            then 'hashed'
        else 'anchored'
    end as evidence,
    cast(coalesce(unproved_calls.call_count, 0) as bigint) as unproved_call_count
from scopes
cross join run
cross join tip_anchors
left join failures on scopes.source = failures.failed_source
left join unproved_calls on scopes.source = unproved_calls.calling_source
