-- One row per ledger at which a linked stretch of the chain starts or ends. Each range starts and ends one, so
-- that a seam between ranges is checked like any other link. Between a start and the next end, every ledger is
-- present and carries the hash of the one before it.

{{ config(materialized='ranged') }}
{{- for_ranges(ranges_between('first_chain_ledger', 'last_chain_ledger'), reuse=true) }}

with ledgers as (
    select
        ledger_sequence,
        ledger_hash,
        previous_hash,
        -- A ledger that is there in two versions links to nothing, so the order of its versions cannot matter.
        case
            when ledger_sequence not in (
                select copied.ledger_sequence from {{ ref('copied_ledgers') }} as copied
                where copied.lake_table = 'ledgers' and copied.is_conflicting
            ) then ledger_sequence
        end as place,
        false as is_linked_below,
        false as is_linked_above
    from ({{ lake('ledgers') }}) as lake_ledgers
),

-- A link between neighbouring rows is a link in whatever order the rows come. As stored, nearly all neighbours are
-- linked, so only the few that are left need sorting.
{% for name, rows, order in [
    ('unsorted_edges', 'ledgers', ''), ('edges', 'unsorted_edges', 'order by ledger_sequence'),
] -%}
{{ name }} as (
    select * from (
        select
            ledger_sequence,
            ledger_hash,
            previous_hash,
            place,
            is_linked_below or coalesce(
                ledger_sequence % {{ plan().range_size }} > 0
                and lag(place, 1, null) over ({{ order }}) = place - 1
                and lag(ledger_hash, 1, null) over ({{ order }}) = previous_hash,
                false
            ) as is_linked_below,
            is_linked_above or coalesce(
                (ledger_sequence + 1) % {{ plan().range_size }} > 0
                and lead(place, 1, null) over ({{ order }}) = place + 1
                and lead(previous_hash, 1, null) over ({{ order }}) = ledger_hash,
                false
            ) as is_linked_above
        from {{ rows }}
    ) as linked
    where not (is_linked_below and is_linked_above)
){{ ',' if not loop.last }}

{% endfor -%}
select
    {{ range_start('ledger_sequence') }} as range_start,
    ledger_sequence,
    {{ hash_text('ledger_hash') }} as ledger_hash,
    {{ hash_text('previous_hash') }} as previous_hash,
    is_linked_below
from edges
