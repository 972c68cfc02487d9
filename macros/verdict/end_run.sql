{# Ends a run: hands on and prints what it published, and lets go of its schema. #}
{% macro end_run(results) %}
    {% set built = {} %}
    {% for result in results if execute and result.status == 'success' and result.node.package_name == 'stellar_completeness'
        and result.message != 'NOT ASKED FOR' %}
        {% do built.update({result.node.name: result.node.relation_name}) %}
    {% endfor %}
    {% do export_results(built) if built and target.type == 'duckdb' and not target.path.startswith((':memory:', 'md:')) %}
    {% do print_results(built) if built %}
    {{ return(release_lease()) }}
{% endmacro %}

{# Python words the rows, which reach it as lines of JSON. #}
{% macro print_results(built) %}
    {% set of_this_run = " where run_id = '" ~ invocation_id ~ "'" %}
    {% set lines = [] %}
    {% for name, rest in {
        'snapshot_history': of_this_run,
        'finding_history': of_this_run ~ ' order by accepted_reason is not null, finding_number limit 10',
        'int_completeness__staging': '',
        'completeness_feeds': '',
        'hubble_cross_check': ' order by subject desc, first_ledger limit 11',
    }.items() if name in built and ('snapshot_history' in built or name in ('completeness_feeds', 'hubble_cross_check')) %}
        {% do lines.append("select concat('" ~ name ~ " ', " ~ form('row_json', 'shown') ~ ') as line from (select * from ' ~ built[name] ~ rest ~ ') as shown') %}
    {% endfor %}
    {% if lines %}
        {% do lines.append('select ' ~ text_literal('expired ' ~ tojson(plan().expired_acceptances))) %}
        {% set document = '(select ' ~ form('joined_text', 'line', '\n') ~ ' from (' ~ lines | join(' union all ') ~ ') as lines)' %}
        {% set text = run_query('select ' ~ form('udf', 'printed') ~ '(' ~ document ~ ')')[0][0] %}
        {% do print(text) if text %}
    {% endif %}
{% endmacro %}

{# A build locks its DuckDB file against every reader, and a reader would lock out the next build. So what a run
   publishes is also copied to Parquet files beside the database, each replaced whole, for `serve` and `report`.
   A published verdict is exported even if a view over it failed, or readers would go on with an older one. #}
{% macro export_results(built) %}
    {% if 'snapshot_history' in built %}
        {% set history = built.snapshot_history %}
        {% set relations = {
            'snapshot_history': history ~ ' where run_number > (select max(run_number) - 100 from ' ~ history ~ ')',
            'views': '(select database_name, schema_name, view_name, sql from duckdb_views() where schema_name = '
                ~ text_literal(history.split('.')[-2].strip('"')) ~ " and view_name = 'completeness_staleness')",
        } %}
        {% for name in [
            'finding_history', 'run_records', 'completeness_scope', 'completeness_backlog', 'completeness_repairs',
            'int_completeness__carried_findings', 'int_completeness__compiled_sql',
        ] if name in built or name == 'int_completeness__compiled_sql' %}
            {% do relations.update({name: history.replace('"snapshot_history"', name) ~ " where run_id = '" ~ invocation_id ~ "'"}) %}
        {% endfor %}
        {% do export_file('verdict', relations) %}
    {% endif %}
    {% for name in ['completeness_feeds', 'hubble_cross_check'] if name in built %}
        {% do export_file(name, {name: built[name]}) %}
    {% endfor %}
{% endmacro %}

{# A file has one column per relation, and each row fills one of them. #}
{% macro export_file(name, relations) %}
    {% set statement %}
        copy (
            {% for column, relation in relations.items() %}
            select exported as {{ column }} from (from {{ relation }}) as exported {{ 'union all by name' if not loop.last }}
            {% endfor %}
        ) to {{ text_literal(target.path ~ '.' ~ name ~ '.parquet') }}
        (format parquet, use_tmp_file true, kv_metadata {format_version: '2'})
    {% endset %}
    {% do adapter.execute(statement) %}
{% endmacro %}
