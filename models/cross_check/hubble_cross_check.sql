-- Served SDEX trades against an export of Hubble's totals: one `range` row, and one `ledger` row per ledger that
-- differs. Hubble is another indexer and no proof, so this takes no part in a verdict.

-- depends_on: {{ ref('ledger_witnesses') }}
{{ config(materialized='on_request', tags='beside_verdict') }}
{%- set measures = ['trade_count', 'selling_stroops', 'buying_stroops'] %}

{% if execute and plan().hubble -%}
{{ requested() -}}
{% set export = open_hubble() -%}
with served_totals as (
    {{ ask_served(served_trade_totals(export.first, export.last), total_columns()) }}
),

both_sides as (
    {%- for side, relation in [('served', 'served_totals'), ('hubble', export.relation)] %}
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
compared as {{ form('read_once') }} (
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
{%- else -%}
-- This run was given no export.
select 1 as not_asked_for
{%- endif %}
