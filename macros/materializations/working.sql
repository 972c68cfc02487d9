{# A table that each run rebuilds in place. #}
{% materialization working_table, default %}
    {% do start_model() %}
    {% do replace_rows() %}
    {% do require_bounds(this) if config.meta_get('holds_bounds') %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{# A view that is replaced in place, so that nothing which a user has built on it is dropped. #}
{% materialization working_view, default %}
    {% do start_model() %}
    {% do write_sql(form('create_view', this, sql)) %}
    {{ return(finish_model('view')) }}
{% endmaterialization %}

{# A view that is named many times in one statement. ClickHouse would plan it anew for each, so there it is a table
   that is refilled for each batch. #}
{% materialization batch_view, default %}
    {% do start_model() %}
    {% if target.type == 'clickhouse' %}
        {% do refill(model.name, no_decoded_rows()) %}
        {% do run_state().update({'batch_view': [model.name, sql]}) %}
    {% else %}
        {% do write_sql(form('create_view', this, sql)) %}
    {% endif %}
    {{ return(finish_model('table' if target.type == 'clickhouse' else 'view')) }}
{% endmaterialization %}

{% macro refill_batch_view() %}
    {% do refill(*run_state().batch_view) if target.type == 'clickhouse' %}
{% endmacro %}

{# A check beside the verdict. A run that does not ask for it leaves its table as the last check made it. #}
{% materialization on_request, default %}
    {% if not {'completeness_feeds': plan().controls.feeds, 'hubble_cross_check': plan().hubble}[model.name] %}
        {% do store_raw_result('main', message='NOT ASKED FOR', code=none, rows_affected=none) %}
        {{ return({'relations': []}) }}
    {% endif %}
    {% do start_model() %}
    {% do replace_rows() %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{# Postgres drops no table under a view, and users may have built views on the documented tables. #}
{% macro replace_rows() %}
    {% if target.type == 'postgres' and '__' not in model.name %}
        {% do write_sql(form('create_absent_table', this, none_of(sql))) %}
        {% do write_sql('delete from ' ~ this ~ '; insert into ' ~ this ~ '\n' ~ sql) %}
    {% else %}
        {% do write_sql(form('create_table', this, sql)) %}
    {% endif %}
{% endmacro %}

{% macro start_model() %}
    {% do stop('This command only compiles, and builds nothing.') if plan().purpose == 'compile' %}
    {% do run_state().setdefault('sql', {}).update({model.path: sql}) %}
    {% do run_hooks(pre_hooks) if pre_hooks %}
{% endmacro %}

{% macro finish_model(type, message='OK') %}
    {% do run_hooks(post_hooks) if post_hooks %}
    {% do store_raw_result('main', message=message, code=none, rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type=type)]}) }}
{% endmacro %}

{# Postgres drops no table under a view, so a run starts by dropping its own inner views. #}
{% macro drop_inner_views() %}
    {% set views = graph.nodes.values() | selectattr('package_name', 'eq', 'stellar_completeness')
        | selectattr('config.materialized', 'in', ['working_view', 'batch_view']) if execute and target.type == 'postgres' else [] %}
    {% set names = [] %}
    {% for view in views if '__' in view.name %}{% do names.append(view.relation_name) %}{% endfor %}
    {% do write_sql('drop view if exists ' ~ names | join(', ')) if names %}
    {{ return('') }}
{% endmacro %}
