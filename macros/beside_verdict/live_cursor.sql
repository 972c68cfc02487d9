{# A select of (ledger_sequence, written_at) from the ingest cursor, read when a view is queried and not when it is built.
   A file is read without a UDF where it can be, so that any DuckDB can query the view. #}
{% macro live_cursor(cursors) -%}
    {%- if plan().controls.live_cursor -%}
        {{ plan().controls.live_cursor | indent(8) }}
    {%- elif needs_cursor_function() -%}
        select * from {{ beside('read_live_cursor') }}()
    {%- else -%}
        {% call(cursor) ask_served(cursors, {'ledger_sequence': 'bigint', 'written_at': 'bigint'}) %}{{ cursor.sql }}{% endcall %}
    {%- endif -%}
{%- endmacro %}

{% macro expects_cursor_time(witnesses) %}
    {% set seen = 'select count(last_ledger) from ' ~ witnesses ~ " where witness = 'cursor'" %}
    {{ return(plan().purpose == 'verdict' and plan().controls.get('has_cursor_time', false) and run_query(seen)[0][0] > 0) }}
{% endmacro %}

{# A Postgres view would stop the indexer from altering or dropping its own table. A function's body does not. #}
{% macro needs_cursor_function() %}
    {{ return(plan().controls.cursor and target.type == 'postgres' and not plan().served.place) }}
{% endmacro %}

{% macro create_cursor_function() %}
    {% if needs_cursor_function() %}
        {% do write_sql('create or replace function ' ~ beside('read_live_cursor') ~ '(out ledger_sequence bigint, out written_at bigint)'
            ~ ' returns setof record language sql stable as ' ~ text_literal(plan().controls.cursor[0].sql)) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}
