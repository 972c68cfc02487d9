-- Served SDEX trades against an export of Hubble's totals: one `range` row, and one `ledger` row per ledger that
-- differs. Hubble is another indexer and no proof, so this takes no part in a verdict.
-- noqa: disable=LT02

{{ config(materialized='on_request', tags='beside_verdict') }}
{%- do after_plan() %}
{%- set measures = ['trade_count', 'selling_stroops', 'buying_stroops'] %}
{%- set totals = {'ledger_sequence': 'bigint', 'trade_count': 'text', 'selling_stroops': 'text', 'buying_stroops': 'text'} %}
{%- set export = plan().hubble or {'first': 0, 'last': 0} %}
{%- set trades = served_readings(source('served', 'tables')) | selectattr('part', 'eq', export.trades_part) | list %}

with requests as (
    select
        {{ request('part', first_place=export.first, last_place=export.last) }}
    from (
        {{ plain_requests(trades + [{'part': 'hubble'}]) }}
    ) as parts
),

served_totals as (
    {% call(target) ask_served(trades, totals, has_witnesses=false) %}
select
    {{ served_place(target) }} as ledger_sequence,
    count(*) as trade_count,
    sum(cast({{ export.sold }} as decimal(38, 0))) as selling_stroops,
    sum(cast({{ export.bought }} as decimal(38, 0))) as buying_stroops
from (
    {{ target.served_sql | indent(4) }}
) as served_trades
-- Indexers disagree on whether a trade with a zero amount is one, so both sides leave them out.
where
    {{ in_asked_places(target) }}
    and coalesce({{ export.sold }} <> '0' and {{ export.bought }} <> '0', true)
group by 1
    {% endcall %}
),

hubble_totals as (
    {% call(exported) ask_served([export] if trades else [], totals, export) %}{{ exported.sql }}{% endcall %}
),

both_sides as (
    {%- for side, relation in [('served', 'served_totals'), ('hubble', 'hubble_totals')] %}
    select
        '{{ side }}' as side,
        cast(ledger_sequence as bigint) as ledger_sequence
        {%- for measure in measures %},
        cast({{ measure }} as decimal(38, 0)) as {{ measure }}
        {%- endfor %}
    from {{ relation }}
    where ledger_sequence between {{ export.first }} and {{ export.last }}
    {{ 'union all' if loop.first }}
    {%- endfor %}
),

totals as (
    select
        ledger_sequence
        {%- for measure in measures %}
        {%- for side in ['served', 'hubble'] %},
        coalesce(sum({{ measure }}) filter (where side = '{{ side }}'), 0) as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from both_sides
    group by ledger_sequence
),

-- Hubble holds amounts as floats, which are exact to 15 digits.
compared as materialized (
    select
        totals.*,
        {%- for measure in measures %}
        {{ 'or ' if not loop.first }}{{ form('fraction', 'abs(served_' ~ measure ~ ' - hubble_' ~ measure ~ ')', 1) }}
        > {{ form('fraction', 'hubble_' ~ measure, '1e15') }}
        {%- endfor %} as is_different
    from totals
),

reported as (
    select
        'range' as subject,
        cast({{ export.first }} as bigint) as first_ledger,
        cast({{ export.last }} as bigint) as last_ledger,
        cast(count(*) filter (where is_different) as bigint) as differing_ledger_count
        {%- for measure in measures %}
        {%- for side in ['served', 'hubble'] %},
        cast(coalesce(sum({{ side }}_{{ measure }}), 0) as text) as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from compared
    union all
    select
        'ledger' as subject,
        ledger_sequence as first_ledger,
        ledger_sequence as last_ledger,
        cast(1 as bigint) as differing_ledger_count
        {%- for measure in measures %}
        {%- for side in ['served', 'hubble'] %},
        cast({{ side }}_{{ measure }} as text) as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from compared
    where is_different
)

select
    reported.*,
    {{ form('now') }} as checked_at
from reported
