{# The indexer's ingest cursor, read when a view is queried and not when it is built. #}

{% macro cursor_columns() %}{{ return({'cursor_ledger': 'bigint', 'written_seconds': 'bigint'}) }}{% endmacro %}

{% macro has_cursor_table() %}
    {{ return(execute and plan().served and plan().layout.cursor and served_relation(plan().layout.cursor.table)) }}
{% endmacro %}


{# A select of one row of cursor_columns(), null where there is no cursor. #}
{% macro live_cursor() -%}
    {%- if not has_cursor_table() -%}
        {{ literal_rows(cursor_columns(), [{}]) }}
    {%- elif needs_cursor_function() -%}
        select * from {{ quoted_table(target.schema, 'read_ingest_cursor') }}()
    {%- else -%}
        {{ ask_served(cursor_query(), cursor_columns()) }}
    {%- endif -%}
{%- endmacro %}


{# A CSV file is read as text, so its time is given as an expression, whose storage is not looked up. #}
{% macro cursor_query() -%}
    {%- set cursor = plan().layout.cursor -%}
    {%- set file = plan().served.cursor_file -%}
    {%- set written_at = '(' ~ cursor.written_at ~ ')' if file and file.kind == 'table' and cursor.written_at else cursor.written_at -%}
    select
        max(cast({{ served_sql(cursor.ledger) }} as bigint)) as cursor_ledger,
        max({{ served_seconds(cursor.table, written_at) }}) as written_seconds
    from {{ '(' ~ file.select ~ ')' if file else served_relation(cursor.table) }} as served
    where {{ served_sql(cursor.filter or 'true') }}
{%- endmacro %}


{# A served time as whole seconds since 1970. #}
{% macro served_seconds(table, expression) %}
    {% if not expression %}{{ return('cast(null as bigint)') }}{% endif %}
    {% set microseconds = served_text(table, {'served': expression, 'type': 'time'}) %}
    {{ return('cast(' ~ served_forms().integer_division ~ '(cast(' ~ microseconds ~ ' as bigint), 1000000) as bigint)') }}
{% endmacro %}


{% macro expects_cursor_time() %}
    {% set seen = 'select count(last_ledger) from ' ~ ref('ledger_witnesses') ~ " where witness = 'cursor'" %}
    {{ return(true if has_cursor_table() and plan().layout.cursor.written_at and run_query(seen)[0][0] > 0 else false) }}
{% endmacro %}


{# A Postgres view would stop the indexer from altering or dropping its own table. A function's body does not. #}
{% macro needs_cursor_function() %}
    {{ return(has_cursor_table() and target.type == 'postgres' and not plan().served.url) }}
{% endmacro %}

{% macro create_cursor_function() %}
    {% if needs_cursor_function() %}
        {% do write_sql('create or replace function ' ~ quoted_table(target.schema, 'read_ingest_cursor')
            ~ '() returns table (cursor_ledger bigint, written_seconds bigint) language sql stable as ' ~ text_literal(cursor_query())) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}
