{# Every write goes through here, and is to a relation of our own. On DuckDB it commits at once, unless a write
   before it `begins` a transaction. #}
{% macro write_sql(statement_sql, begins=false) %}
    {% if target.type != 'duckdb' %}
        {% do hold_lease() %}
        {% set statement_sql = form('before_write', target.schema, invocation_id) ~ statement_sql %}
    {% endif %}
    {% do adapter.execute(statement_sql, auto_begin=begins or target.type != 'duckdb') %}
{% endmacro %}

{# A table that later runs add to. On ClickHouse they may have a null where this one has none. #}
{% macro create_lasting_table(relation, query, how='create_table') %}
    {% set columns = [] %}
    {% for name, type in (run_query('describe (\n' ~ query ~ '\n)').select(['name', 'type']).rows if target.type == 'clickhouse' else []) %}
        {% do columns.append(name ~ ' ' ~ (type if 'Nullable' in type else 'Nullable(' ~ type ~ ')')) %}
    {% endfor %}
    {% do write_sql(form(how, relation ~ (' (' ~ columns | join(', ') ~ ')' if columns else ''), query)) %}
{% endmacro %}

{# On ClickHouse a delete rewrites parts, and takes its time even when it matches nothing. #}
{% macro delete_rows(relation, condition) %}
    {% if target.type != 'clickhouse' or run_query('select count(*) from ' ~ relation ~ ' where ' ~ condition)[0][0] %}
        {% do write_sql('delete from ' ~ relation ~ ' where ' ~ condition) %}
    {% endif %}
{% endmacro %}

{# Replaces the rows of a table that holds one batch. #}
{% macro refill(name, query) %}
    {% do write_sql(form('refill', beside(name), query)) %}
{% endmacro %}

{# Another relation in the schema of this model. #}
{% macro beside(name) %}
    {{ return(this.incorporate(path={'identifier': name})) }}
{% endmacro %}

{% macro none_of(query) %}
    {{ return('select * from (\n' ~ query ~ '\n) as no_rows limit 0') }}
{% endmacro %}
