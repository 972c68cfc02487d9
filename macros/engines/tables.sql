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


{% macro write_sql(statement_sql) %}
    {% do adapter.execute(statement_sql, auto_begin=true) %}
{% endmacro %}
