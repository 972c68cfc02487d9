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
    {% do finish_table(this) %}
    {% do run_hooks(post_hooks) %}
    {% do adapter.commit() %}
    {% do store_raw_result('main', message=message, code=none, rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmacro %}
