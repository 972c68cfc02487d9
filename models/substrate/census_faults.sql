-- One row per ledger and lake table that does not hold the rows that the ledger's census counted. One more per
-- range whose ledgers lack classic-operation events, or were loaded without classic transactions: there the
-- counts agree and prove nothing.

{{ config(materialized='ranged') }}
{{- for_ranges(ranges_between('first_chain_ledger', 'tip_ledger'), reuse=true) }}

with census as {{ form('read_once') }} (
    {{ lake('census') }}
),

faults as (
    {%- for name, table in (plan().lake.tables if execute else {}).items() if table.is_counted %}
    select
        'mismatch' as fault,
        ledger_sequence as first_ledger,
        ledger_sequence as last_ledger,
        '{{ name }}' as lake_table,
        '{{ table.affects }}' as affects,
        cast(counted_{{ name }} as bigint) as counted,
        cast(held_{{ name }} as bigint) as held
    from census
    where counted_{{ name }} is null or counted_{{ name }} <> held_{{ name }}
    union all
    {%- endfor %}
    select
        case when is_soroban_only then 'soroban_only' else 'no_classic_events' end as fault,
        min(ledger_sequence) as first_ledger,
        max(ledger_sequence) as last_ledger,
        cast(null as text) as lake_table,
        cast(null as text) as affects,
        cast(null as bigint) as counted,
        cast(null as bigint) as held
    from census
    where is_soroban_only or not coalesce(has_classic_events, false)
    group by {{ range_start('ledger_sequence') }}, is_soroban_only
)

select
    {{ range_start('first_ledger') }} as range_start,
    faults.*
from faults
