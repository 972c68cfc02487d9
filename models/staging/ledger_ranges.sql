-- One row per range in which the lake holds a ledger. Heavy models are built range by range. `weight` sizes
-- their batches, and `range_key` changes whenever the range's stored data may have.

-- depends_on: {{ ref('completeness_run') }}
{% set ledgers = plan().lake.tables.ledgers if execute else {} -%}

with held as (
    select
        cast({{ range_start(ledgers.ledger) }} as bigint) as range_start,
        cast(count(*) + coalesce(sum({{ ledgers.weight }}), 0) as bigint) as weight
    from {{ ledgers.relation }}
    where {{ ledgers.ledger }} is not null
    group by 1
),

pieces as (
    {{ lake_pieces() }}
)

select
    held.range_start as range_start,
    held.range_start + {{ plan().range_size }} - 1 as range_end,
    held.weight as weight,
    -- A range that no known piece covers is never reused.
    coalesce(cast({{ form('digest', form('row_hash', 'pieces.change_key')) }} as text), '{{ invocation_id }}')
        as range_key
from held
left join pieces
    on held.range_start <= pieces.last_ledger and held.range_start + {{ plan().range_size }} > pieces.first_ledger
group by held.range_start, held.weight
