{# A table that only this project's later models read, so it is rebuilt in place. #}

{% materialization working_table, default %}
    {% do start_model() %}
    {% do create_table(this, sql) %}
    {{ return(finish_model('BUILT')) }}
{% endmaterialization %}


{% macro start_model() %}
    {% do run_hooks(pre_hooks) %}
{% endmacro %}


{% macro finish_model(message) %}
    {% do run_hooks(post_hooks) %}
    {% do commit() %}
    {% do store_raw_result('main', message=message, code=none, rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmacro %}


{% macro commit() %}
    {% do adapter.execute('select 1', auto_begin=true) if target.type != 'clickhouse' %}
    {% do adapter.commit() %}
{% endmacro %}
