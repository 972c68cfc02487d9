{# A select of one empty request for each reading. #}
{% macro plain_requests(readings) -%}
    select
        {{ request('part') }}
    from (
        {%- for reading in readings %}
        select '{{ reading.part }}' as part
        {{- '\n        union all' if not loop.last }}
        {%- else %}
        {{ no_rows({'part': 'text'}) }}
        {%- endfor %}
    ) as parts
{%- endmacro %}

{# How far each served table, the cursor and the ingest log reach. A time is no ledger, so it is no witness. #}
{% macro served_extents(tables, cursor, ingest_log) -%}
{%- call(reading) ask_served(
    served_readings(tables) + served_readings(cursor) + served_readings(ingest_log),
    {'first_ledger': 'bigint', 'last_ledger': 'bigint', 'unplaceable_count': 'bigint'},
) %}
{%- if reading.places_sql %}
select
    cast(null as bigint) as first_ledger,
    {%- if reading.placed_by == 'closed_at' %}
    cast(null as bigint) as last_ledger,
    {%- else %}
    (
        select {{ served_place(reading, 'least(max(row_place), 2147483646 * cast(' ~ reading.place_scale ~ ' as bigint))') }}
        from (
            {{ reading.places_sql | indent(12) }}
        ) as places
        having max(row_place) is not null
    ) as last_ledger,
    {%- endif %}
    count(*) as unplaceable_count
from (
    {{ reading.places_sql | indent(4) }}
) as places
where row_place is null or row_place < {{ reading.place_scale }}
{%- else %}
select min(ledger_sequence) as first_ledger, max(ledger_sequence) as last_ledger, 0 as unplaceable_count
from (
    {{ reading.sql | indent(4) }}
) as controls
{%- endif %}
{%- endcall %}
{%- endmacro %}
