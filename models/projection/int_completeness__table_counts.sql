-- One row per batch, served table and source that its rows name: how many there are before any filter or gate.

{{ config(materialized='served_scan', meta={
    'requests': 'int_completeness__served_requests',
    'columns': {'part': 'text', 'named_source': 'text', 'row_count': 'bigint'},
}) }}

with requests as (
    select
        {{ request('part', first_place='first_place', last_place='last_place') }}
    from {{ batch_requests(ref('int_completeness__served_requests')) }}
)

{% call(table) ask_served(served_readings(source('served', 'whole_tables')), {'named_source': 'text', 'row_count': 'bigint'}) %}
select
    row_source as named_source,
    count(*) as row_count
from (
    {{ table.sql | indent(4) }}
) as served_rows
where
    {{ in_asked_places(table) }}
group by row_source
{% endcall %}
