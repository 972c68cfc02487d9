-- One row per contract that someone has listed for a source: the curated list, a plug-in, a registry file, the
-- layout, or the indexer's own registry. `precedence` decides whose word on its role counts.

with given as (
    {{ literal_rows({
        'source': 'text', 'contract_id': 'text', 'role': 'text', 'token_0': 'text', 'token_1': 'text',
        'is_excluded': 'boolean', 'reason': 'text',
    }, plan().listed_contracts) }}
),

registered_by_indexer as (
    {{ served_registrations() }}
),

listed as (
    select
        given.*,
        case when role is null then 4 else 1 end as precedence
    from given
    union all
    select
        source,
        contract_id,
        role,
        cast(null as text) as token_0,
        cast(null as text) as token_1,
        false as is_excluded,
        'curated' as reason,
        2 as precedence
    from {{ ref('curated_contracts') }}
    where source in (select scopes.source from {{ ref('source_scopes') }} as scopes where scopes.uses_curated_contracts)
    union all
    select
        source,
        contract_id,
        cast(null as text) as role,
        token_0,
        token_1,
        false as is_excluded,
        'indexer registry' as reason,
        5 as precedence
    from registered_by_indexer
)

select
    listed.source as source,
    listed.contract_id as contract_id,
    coalesce(listed.role, scopes.default_role) as role,
    nullif(listed.token_0, '') || ',' || nullif(listed.token_1, '') as tokens,
    listed.is_excluded as is_excluded,
    listed.reason as reason,
    cast(listed.precedence as bigint) as precedence
from listed
inner join {{ ref('source_scopes') }} as scopes on listed.source = scopes.source
where listed.contract_id is not null
