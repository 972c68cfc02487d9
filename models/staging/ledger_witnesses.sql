-- One row per witness of how far the chain has come. No witness proves anything: each can only raise the tip,
-- and so widen what must be proved. Served rows that name no ledger are counted here too.

{% for served_model in served_models() -%}
-- depends_on: {{ ref(served_model) }}
{% endfor -%}
{% set plan = plan() -%}
{% set ledgers = plan.lake.tables.ledgers if execute else {} -%}

with served_side as (
    {{ served_witnesses() }}
)

select
    'lake' as witness,
    cast(0 as bigint) as target_id,
    cast(null as bigint) as first_ledger,
    cast(max({{ ledgers.ledger }}) as bigint) as last_ledger,
    cast(0 as bigint) as unplaceable_count
from {{ ledgers.relation }}
union all
select
    'load' as witness,
    cast(0 as bigint) as target_id,
    cast(null as bigint) as first_ledger,
    {{ typed_literal(plan.lake.loaded_to, 'bigint') }} as last_ledger,
    cast(0 as bigint) as unplaceable_count
union all
select
    witness,
    target_id,
    first_ledger,
    last_ledger,
    unplaceable_count
from served_side
