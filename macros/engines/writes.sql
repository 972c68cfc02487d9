{# Every write goes through here, and is to a relation of our own. It commits at once, except inside a batch. #}
{% macro write_sql(statement_sql) %}
    {% if target.type != 'duckdb' %}
        {% do hold_lease() %}
        {% set statement_sql = form('before_write', target.schema, invocation_id) ~ statement_sql %}
    {% endif %}
    {% set is_in_batch = run_state().batch_of == model.name %}
    {% do adapter.execute(statement_sql, auto_begin=is_in_batch or target.type == 'postgres') %}
    {% do adapter.commit() if target.type == 'postgres' and not is_in_batch %}
{% endmacro %}

{# A table that later runs add to. On ClickHouse they may have a null where this one has none. #}
{% macro create_lasting_table(relation, query, how='create_table') %}
    {% set columns = [] %}
    {% for name, type in (run_query('describe (\n' ~ query ~ '\n)').select(['name', 'type']).rows if target.type == 'clickhouse' else []) %}
        {% set plain = type[15:-1] if type.startswith('LowCardinality(') else type %}
        {% do columns.append(name ~ ' ' ~ (plain if 'Nullable' in plain else 'Nullable(' ~ plain ~ ')')) %}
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
