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

{% macro surveyed_readings(tables, cursor, ingest_log) %}
    {% set sliced = plan().controls.get('whole_tables', []) | selectattr('slices') | selectattr('is_counted') | list %}
    {{ return(served_readings(tables) + served_readings(cursor) + served_readings(ingest_log) + sliced) }}
{% endmacro %}

{% macro is_unplaceable(reading) -%}
    row_place is null or row_place < {{ reading.place_scale }}
    {%- if reading.placed_by != 'closed_at' %} or row_place >= {{ 2147483647 * reading.place_scale }}{% endif %}
{%- endmacro %}

{# How far each served table, the cursor and the ingest log reach. A time is no ledger, so it is no witness.
   Each slice of a partitioned table is read whole, so a row is found even if its time belies its ledger. #}
{% macro served_extents(readings) -%}
{%- call(reading) ask_served(readings, {
    'first_ledger': 'bigint', 'last_ledger': 'bigint', 'unplaceable_count': 'bigint',
    'slice': 'text', 'first_place': 'bigint', 'last_place': 'bigint',
}, has_witnesses=false) %}
{%- set unsliced = "'' as slice, 0 as first_place, 0 as last_place" %}
{%- if reading.slices %}
select
    null as first_ledger,
    {%- if reading.places_sql and reading.placed_by != 'closed_at' %}
    case when highest is not null then least(highest, 2147483646) end as last_ledger,
    {%- else %}
    null as last_ledger,
    {%- endif %}
    unplaceable_count,
    $6 as slice,
    least(greatest(lowest, 0), 1000000000000000000) as first_place,
    least(greatest(highest, 0), 1000000000000000000) as last_place
from (
    select
        {{ served_place(reading, 'min(row_place)') }} as lowest,
        {{ served_place(reading, 'max(row_place)') }} as highest,
        count(*) filter (where {{ is_unplaceable(reading) }}) as unplaceable_count
    from (
        {{ (reading.places_sql or reading.sql) | indent(8) }}
    ) as places
) as extent
{%- elif reading.places_sql %}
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
    count(*) as unplaceable_count,
    {{ unsliced }}
from (
    {{ reading.places_sql | indent(4) }}
) as places
where {{ is_unplaceable(reading) }}
{%- else %}
select min(ledger_sequence) as first_ledger, max(ledger_sequence) as last_ledger, 0 as unplaceable_count, {{ unsliced }}
from (
    {{ reading.sql | indent(4) }}
) as controls
{%- endif %}
{%- endcall %}
{%- endmacro %}
