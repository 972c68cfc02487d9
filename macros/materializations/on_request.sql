{# A check beside the verdict. Its model calls requested() if this run asks for it. Any other run leaves its
   table, if there is one, as the last check made it. #}

{% macro requested() %}
    {% do run_state().update({model.unique_id: true}) %}
    {{ return('') }}
{% endmacro %}


{% materialization on_request, default %}
    {% if not run_state().get(model.unique_id) %}
        {% do store_raw_result('main', message='NOT ASKED FOR', code=none, rows_affected=none) %}
        {{ return({'relations': []}) }}
    {% endif %}
    {% do start_model() %}
    {% do create_table(this, sql) %}
    {{ return(finish_model('BUILT')) }}
{% endmaterialization %}
