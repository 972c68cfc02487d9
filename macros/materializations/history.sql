{# A table that every run appends to. Nothing removes its rows, not even --full-refresh. #}

{% materialization history, default %}
    {% do start_model() %}
    {% do require_whole_run() %}
    {% if load_cached_relation(this) is none %}
        {% do create_table(this, sql) %}
    {% else %}
        {% set newest = run_query('select max(format_version) from ' ~ this)[0][0] %}
        {% if newest is not none and newest > history_format_version() %}
            {% do stop(this ~ ' has history format ' ~ newest ~ ', from a newer release. Upgrade stellar-completeness.') %}
        {% endif %}
        {% do insert_rows(this, sql) %}
    {% endif %}
    {{ return(finish_model('APPENDED')) }}
{% endmaterialization %}


{% macro history_format_version() %}{{ return(1) }}{% endmacro %}


{# A verdict may rest only on models that this very run has built. #}
{% macro require_whole_run() %}
    {% set ancestors = [model.unique_id] %}
    {% for unique_id in ancestors %}
        {% if unique_id not in selected_resources %}
            {% do stop('A verdict needs every model above it, and ' ~ unique_id ~ ' is not selected. Run `dbt build` on the whole package.') %}
        {% endif %}
        {% for parent in graph.nodes[unique_id].depends_on.nodes %}
            {% do ancestors.append(parent) if parent.startswith('model.stellar_completeness.') and parent not in ancestors %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
