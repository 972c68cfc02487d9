-- The gate: one row per contract that a source owns, with the reason. Equal topics from any other contract are
-- not that source's events. It is a view, since each batch adds its announcements before it is decoded.

{{ config(materialized='working_view') }}

with candidates as (
    select
        source,
        contract_id,
        role,
        tokens,
        reason,
        precedence,
        is_excluded
    from {{ ref('int_completeness__listed_contracts') }}
    union all
    select
        source,
        contract_id,
        role,
        tokens,
        concat('announced at ledger ', min(ledger_sequence)) as reason,
        cast(3 as bigint) as precedence,
        false as is_excluded
    from {{ ref('int_completeness__announcements') }} as announcements
    where problem is null and {{ in_run('announcements') }}
    group by source, contract_id, role, tokens
    union all
    select distinct
        sightings.source as source,
        sightings.contract_id as contract_id,
        scopes.default_role as role,
        sightings.tokens as tokens,
        concat('its address follows from the factory ', sightings.factory_id) as reason,
        cast(6 as bigint) as precedence,
        false as is_excluded
    from {{ ref('int_completeness__pool_sightings') }} as sightings
    inner join {{ ref('int_completeness__scopes') }} as scopes on sightings.source = scopes.source
    where
        (sightings.source, sightings.factory_id) in (select source, contract_id from ({{ factories() }}) as factories)
        and sightings.factory_id is not null
        and sightings.span_first >= (
            select max(run.first_whole_ledger) from {{ ref('int_completeness__run') }} as run where run.seeks_pools
        )
        and {{ in_run('sightings') }}
),

ranked as (
    select
        source,
        contract_id,
        role,
        reason,
        row_number() over (partition by source, contract_id order by precedence, reason, role) as place,
        -- What the chain shows outweighs what anyone says about a pool's tokens.
        first_value(tokens) over (
            partition by source, contract_id order by tokens is null, precedence not in (3, 6), precedence, tokens
        ) as best_tokens,
        max(case when is_excluded then 1 else 0 end) over (partition by source, contract_id) as exclusions
    from candidates
)

select
    source,
    contract_id,
    role,
    best_tokens as tokens,
    reason
from ranked
where place = 1 and exclusions = 0
