-- One row per reason why this run cannot speak for a source over some ledgers, though it found no fault there.
-- A source with such a row is never complete.

with scopes as (
    select * from {{ ref('source_scopes') }}
    where is_judged
),

sources_of_assets as (
    {{ sources_of_assets() }}
),

-- Where protocols share a shape, a contract that is known to be of one of them is no pool of the others.
explained_shapes as (
    select
        gate.contract_id as contract_id,
        matches.description as description
    from {{ ref('source_contracts') }} as gate
    inner join {{ ref('shape_matches') }} as matches on gate.source = matches.source and gate.role = matches.role
    where matches.is_shared
),

-- A run that starts after a factory did may not know its pools, so it cannot dismiss a contract that acts like one.
possible_pools as (
    select
        matches.source as source,
        shapes.contract_id as contract_id,
        min(greatest(shapes.first_ledger, scopes.genesis_ledger)) as first_ledger,
        max(shapes.last_ledger) as last_ledger
    from {{ ref('event_shapes') }} as shapes
    inner join {{ ref('shape_matches') }} as matches
        on {{ same_shape('shapes', 'matches') }}
    inner join scopes on matches.source = scopes.source
    where
        matches.suggests_child
        and (shapes.contract_id, matches.description) not in (
            select explained_shapes.contract_id, explained_shapes.description from explained_shapes
        )
        and not scopes.is_full_history
        and shapes.last_ledger >= scopes.genesis_ledger
        and matches.source in (select source from ({{ factory_roles() }}) as factories)
        and (matches.source, matches.role) not in (select source, role from ({{ factory_roles() }}) as factories)
        and (matches.source, shapes.contract_id) not in (
            select gate.source, gate.contract_id from {{ ref('source_contracts') }} as gate
            union all
            select listed.source, listed.contract_id from {{ ref('listed_contracts') }} as listed
            where listed.is_excluded
        )
    group by matches.source, shapes.contract_id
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
    census.fault as cause,
    cast(null as text) as contract_id,
    greatest(census.first_ledger, scopes.genesis_ledger) as first_ledger,
    census.last_ledger as last_ledger
from {{ ref('census_faults') }} as census
cross join scopes
where
    census.last_ledger >= scopes.genesis_ledger
    and (
        (census.fault = 'soroban_only' and scopes.reads = 'trades')
        or (census.fault <> 'mismatch' and scopes.source in (select sources_of_assets.source from sources_of_assets))
    )
