{# A build locks its DuckDB file against every reader, and a reader would lock out the next build. So what a run
   publishes is also copied to Parquet files beside the database, each replaced whole, for `serve` and `report`.
   A file has one column per relation, and each row fills one of them. #}

{% macro export_results(built) %}
    {% if target.type != 'duckdb' or target.path.startswith((':memory:', 'md:')) %}
        {{ return(none) }}
    {% endif %}
    {% set of_this_run = " where run_id = '" ~ invocation_id ~ "'" %}
    {# A published verdict is exported even if a view over it failed, or readers would go on with an older one. #}
    {% if 'snapshot_history' in built %}
        {% set relations = {
            'snapshot_history': built.snapshot_history
                ~ ' where run_number > (select max(run_number) - 100 from ' ~ built.snapshot_history ~ ')',
            'finding_history': built.finding_history ~ of_this_run,
            'run_records': built.run_records ~ of_this_run,
            'completeness_scope': built.completeness_scope,
            'completeness_backlog': built.completeness_backlog,
            'views': '(select database_name, schema_name, view_name, sql from duckdb_views() where schema_name = '
                ~ text_literal(target.schema) ~ " and view_name = 'completeness_staleness')",
        } %}
        {% do relations.update({'completeness_repairs': built.completeness_repairs}) if 'completeness_repairs' in built %}
        {% do export_file('verdict', relations) %}
    {% endif %}
    {% for name in ['completeness_feeds', 'hubble_cross_check'] if name in built %}
        {% do export_file(name, {name: built[name]}) %}
    {% endfor %}
{% endmacro %}


{% macro export_file(name, relations) %}
    {% set statement %}
        copy (
            {% for column, relation in relations.items() %}
            select exported as {{ column }} from (from {{ relation }}) as exported {{ 'union all by name' if not loop.last }}
            {% endfor %}
        ) to {{ text_literal(target.path ~ '.' ~ name ~ '.parquet') }}
        (format parquet, use_tmp_file true, kv_metadata {format_version: '1'})
    {% endset %}
    {% do adapter.execute(statement) %}
{% endmacro %}
