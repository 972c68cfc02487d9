{# A table that every run appends to. Nothing removes its rows, not even --full-refresh, unless its model says
   that it `keeps_latest_run_only`, or the run that wrote them was one cycle of --follow. #}
{% materialization history, default %}
    {% do start_model() %}
    {% do require_whole_run() %}
    {% if load_cached_relation(this) is none %}
        {% do create_lasting_table(this, sql) %}
    {% else %}
        {% do migrate(config.meta_get('added_columns', {})) %}
        {% do write_sql('insert into ' ~ this ~ '\n' ~ sql) %}
    {% endif %}
    {% do publish() if model.name == 'snapshot_history' %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{% macro history_format_version() %}{{ return(2) }}{% endmacro %}

{# A later format only adds columns, at the end. In earlier rows they are null. #}
{% macro migrate(added_columns) %}
    {% set held = run_query('select * from ' ~ this ~ ' limit 0').column_names %}
    {% set newest = run_query('select max(format_version) from ' ~ this)[0][0] if 'format_version' in held else none %}
    {% if newest and newest > history_format_version() %}
        {% do stop(this ~ ' has history format ' ~ newest ~ ', from a newer release. Upgrade stellar-completeness.') %}
    {% endif %}
    {% for name, type in added_columns.items() if name not in held %}
        {% do write_sql('alter table ' ~ this ~ ' add column ' ~ name ~ ' ' ~ ('Nullable(' ~ type ~ ')' if target.type == 'clickhouse' else type)) %}
    {% endfor %}
    {% do adapter.commit() if added_columns | reject('in', held) | list %}
{% endmacro %}

{# A history table as earlier runs left it, or none. #}
{% macro earlier(name) %}
    {{ return(load_cached_relation(beside(name)) if execute else none) }}
{% endmacro %}
