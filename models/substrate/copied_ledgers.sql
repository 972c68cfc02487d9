-- One row per lake table and ledger in which a row is stored more than once. Every later model keeps only the
-- latest version there. Where even the latest versions disagree, the ledger is in conflict.

{{ config(materialized='ranged') }}
{%- set ranges -%}
    select range_start, range_start as first_ledger, range_end as last_ledger, weight, range_key
    from {{ ref('ledger_ranges') }}
    where range_start <= (select last_chain_ledger from {{ ref('completeness_run') }})
    {{ 'and range_end >= (select first_chain_ledger from ' ~ ref('completeness_run') ~ ')' if not judges('events') }}
{%- endset %}
{{- for_ranges(ranges, reuse=true) }}
{%- set tables = plan().lake.tables if execute else {} %}

with
{%- for name, table in tables.items() %}
{%- set identity = ([table.ledger] + table.key) | join(', ') %}
copied_{{ name }} as {{ form('read_once') }} (
    select distinct {{ table.ledger }} -- noqa: AM01
    from {{ stored_rows(name) }}
    group by {{ identity }}
    having count(*) > 1
),

versions_of_{{ name }} as (
    select
        {{ table.ledger }},
        count(*) as version_count
    from ({{ latest_rows(name, 'select ' ~ table.ledger ~ ' from copied_' ~ name) }}) as latest
    group by {{ identity }}
),
{% endfor %}
copies as (
    {%- for name, table in tables.items() %}
    select
        cast({{ table.ledger }} as bigint) as ledger_sequence,
        '{{ name }}' as lake_table,
        '{{ table.affects or 'all' }}' as affects,
        max(version_count) > 1 as is_conflicting
    from versions_of_{{ name }}
    group by {{ table.ledger }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    {{ range_start('ledger_sequence') }} as range_start,
    ledger_sequence,
    lake_table,
    affects,
    is_conflicting
from copies
