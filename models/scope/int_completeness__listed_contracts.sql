-- One row per contract that someone has listed for a source: the curated list, a plug-in, a registry file, the
-- layout, or the indexer's own registry. `precedence` decides whose word on its role counts.

with given as (
    {{ told('listed_contracts') }}
),

curated as (
    {{ udf_rows('list_curated_contracts', ref('int_completeness__run'), [], ['network'], ['source', 'contract_id', 'role']) }}
),

requests as (
    {{ plain_requests(served_readings(source('served', 'registries'))) }}
),

registered as (
    {% call(registry) ask_served(
        served_readings(source('served', 'registries')), {'source': 'text', 'contract_id': 'text', 'token_0': 'text', 'token_1': 'text'},
    ) %}{{ registry.sql }}{% endcall %}
),

listed as (
    select
        source,
        contract_id,
        role,
        nullif(token_0, '') || ',' || nullif(token_1, '') as tokens,
        reason,
        is_excluded,
        case when role is null then 4 else 1 end as precedence
    from given
    union all
    select
        source,
        contract_id,
        role,
        cast(null as text) as tokens,
        'curated' as reason,
        false as is_excluded,
        2 as precedence
    from curated
    where
        source in (
            select scopes.source from {{ ref('int_completeness__scopes') }} as scopes where scopes.uses_curated_contracts
        )
    union all
    select
        source,
        contract_id,
        cast(null as text) as role,
        nullif(token_0, '') || ',' || nullif(token_1, '') as tokens,
        'indexer registry' as reason,
        false as is_excluded,
        5 as precedence
    from registered
)

select
    listed.source as source,
    listed.contract_id as contract_id,
    coalesce(listed.role, scopes.default_role) as role,
    listed.tokens as tokens,
    listed.is_excluded as is_excluded,
    listed.reason as reason,
    cast(listed.precedence as bigint) as precedence,
    cast(
        coalesce({{ form('position', 'scopes.factory_roles', "concat(',', coalesce(listed.role, scopes.default_role), ',')") }}, 0) > 0
        and max(case when listed.is_excluded then 1 else 0 end) over (partition by listed.source, listed.contract_id) = 0
        as boolean
    ) as is_factory
from listed
inner join {{ ref('int_completeness__scopes') }} as scopes on listed.source = scopes.source
where listed.contract_id is not null
