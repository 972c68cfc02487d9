-- One row per reason why this run cannot prove a source complete over some ledgers, though it found no fault there.
-- A source with such a row is never complete.

with scopes as (
    select * from {{ ref('int_completeness__scopes') }}
    where is_judged
),

-- ClickHouse 26.5 may read a materialized CTE here before it is filled.
gate as {{ 'materialized ' if target.type != 'clickhouse' }}(
    select * from {{ ref('int_completeness__owned_contracts') }}
),

-- Where protocols share a shape, a contract that is known to be of one of them is no pool of the others.
explained_shapes as (
    select
        gate.contract_id as contract_id,
        matches.description as description
    from gate
    inner join {{ ref('int_completeness__shape_matches') }} as matches
        on gate.source = matches.source and gate.role = matches.role
    where matches.is_shared and matches.is_named
),

-- A run that starts after a factory did, or that accepts lost events, may not know every pool. So it cannot dismiss a
-- contract that acts like one.
possible_pools as (
    select
        sightings.source as source,
        sightings.contract_id as contract_id,
        min(sightings.first_ledger) as first_ledger,
        max(sightings.last_ledger) as last_ledger
    from {{ after_staging('pool_sightings') }} as sightings
    inner join scopes on sightings.source = scopes.source
    where
        (not scopes.is_full_history or (select run.excuses_lost_events from {{ ref('int_completeness__run') }} as run))
        and sightings.source in (select factories.source from ({{ factories() }}) as factories)
        and sightings.first_ledger >= scopes.genesis_ledger
        and {{ in_run('sightings') }}
        and (sightings.contract_id, sightings.shape) not in (select contract_id, description from explained_shapes)
        and (sightings.source, sightings.contract_id) not in (
            select gate.source, gate.contract_id from gate
            union all
            select listed.source, listed.contract_id from {{ ref('int_completeness__listed_contracts') }} as listed
            where listed.is_excluded
        )
    group by sightings.source, sightings.contract_id
),

sources_of_assets as (
    {{ sources_of_assets('gate') }}
),

-- Fees are paid in lumens.
sources_of_fees as (
    select scopes.source as source
    from scopes
    cross join {{ ref('int_completeness__run') }} as run
    where
        scopes.reads_fee_events
        and scopes.source in (select sources_of_assets.source from sources_of_assets)
        and (
            scopes.takes_all_contracts
            or run.native_contract_id is null
            or (scopes.source, coalesce(run.native_contract_id, '')) in (select gate.source, gate.contract_id from gate)
        )
)

select
    source,
    'unknown_pool' as cause,
    contract_id,
    first_ledger,
    last_ledger
from possible_pools
union all
select
    scopes.source as source,
    absences.lake_table as cause,
    cast(null as text) as contract_id,
    absences.first_ledger as first_ledger,
    absences.last_ledger as last_ledger
from {{ after_staging('ledger_faults') }} as absences
cross join scopes
where
    absences.fault = 'absent'
    and absences.first_ledger >= scopes.genesis_ledger
    and {{ in_run('absences') }}
    and case absences.lake_table
        when 'classic_transactions'
            then
                scopes.reads_classic_operations
                or scopes.source in (select sources_of_assets.source from sources_of_assets)
        when 'classic_events' then scopes.source in (select sources_of_assets.source from sources_of_assets)
        when 'fee_events' then scopes.source in (select sources_of_fees.source from sources_of_fees)
        else true
    end
