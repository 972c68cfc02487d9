{# The statements with which our materializations change their tables. #}

{% macro create_table(relation, query) %}
    {{ return(adapter.dispatch('create_table', 'stellar_completeness')(relation, query)) }}
{% endmacro %}

{% macro default__create_table(relation, query) %}
    {% do write_sql(form('drop_table', relation)) %}
    {% do write_sql('create table ' ~ relation ~ ' as\n' ~ query) %}
{% endmacro %}


{% macro delete_rows(relation, condition) %}
    {{ return(adapter.dispatch('delete_rows', 'stellar_completeness')(relation, condition)) }}
{% endmacro %}

{% macro default__delete_rows(relation, condition) %}
    {% do write_sql('delete from ' ~ relation ~ ' where ' ~ condition) %}
{% endmacro %}


{% macro insert_rows(relation, query) %}
    {% do write_sql('insert into ' ~ relation ~ '\n' ~ query) %}
{% endmacro %}


{# Prepares a finished table for the models that read it. #}
{% macro finish_table(relation) %}
    {{ return(adapter.dispatch('finish_table', 'stellar_completeness')(relation)) }}
{% endmacro %}

{% macro default__finish_table(relation) %}{% endmacro %}


{% macro write_sql(statement_sql) %}
    {% do hold_lease() %}
    {% do adapter.execute(form('leased_write', target.schema, invocation_id) ~ statement_sql, auto_begin=true) %}
{% endmacro %}
