{# Under its own defaults ClickHouse fills an outer join with zeros, and some settings cut a result short without
   an error. Either could hide a missing row, so a run checks the settings of its own session. #}

{% macro clickhouse__check_server() %}
    {% set required = {
        'join_use_nulls': '1',
        'aggregate_functions_null_for_empty': '1',
        'prefer_column_name_to_alias': '1',
        'cast_keep_nullable': '1',
        'use_variant_as_common_type': '0',
        'enable_materialized_cte': '1',
        'insert_null_as_default': '0',
        'precise_float_parsing': '1',
        'async_insert': '0',

        'final': '0',
        'join_default_strictness': 'ALL',
        'transform_null_in': '0',
        'empty_result_for_aggregation_by_empty_set': '0',
        'count_distinct_implementation': 'uniqExact',
        'additional_table_filters': '{}',
        'additional_result_filter': '',
        'limit': '0',
        'offset': '0',
        'skip_unavailable_shards': '0',
        'use_query_cache': '0',
        'apply_deleted_mask': '1',
        'apply_patch_parts': '1',
        'apply_mutations_on_fly': '0',
    } %}
    {% set actual = {} %}
    {% for name, value in run_query(
        "select name, concat('=', value) from system.settings where name in ('" ~ required | join("', '") ~ "')"
        ~ " or (name like '%overflow_mode%' and value in ('break', 'any'))"
    ).rows %}
        {% do actual.update({name: value[1:]}) %}
    {% endfor %}
    {% if 'enable_materialized_cte' not in actual %}
        {% do stop('ClickHouse 26.3 or later is needed, for materialized CTEs.') %}
    {% endif %}
    {% set mends = [] %}
    {% for name, value in actual.items() if value != required.get(name, 'throw') %}
        {% do mends.append(name ~ ': ' ~ (required.get(name, 'throw') or "''")) %}
    {% endfor %}
    {% if mends %}
        {% do stop('These ClickHouse settings could give a wrong verdict. Set them under custom_settings in the dbt profile, '
            ~ "or in the user's settings profile: " ~ mends | sort | join(', ') ~ '.') %}
    {% endif %}

    {% if not run_query("select count(*) from system.functions where name = 'stellar_plan_run'")[0][0] %}
        {% do stop('This ClickHouse has no stellar_ functions. On the server, run `stellar-completeness install-udfs '
            ~ '--clickhouse-dir /etc/clickhouse-server --scripts-dir /var/lib/clickhouse/user_scripts`.') %}
    {% endif %}
{% endmacro %}


{# Any policy counts: whether one applies to this user depends on roles and on the server's configuration. #}
{% macro clickhouse__check_tables(relations) %}
    {% for name, database, table in run_query('select short_name, database, table from system.row_policies').rows %}
        {% set covered = quoted_table(database, table) %}
        {% for relation in relations if relation == covered or (not table and relation.startswith(covered[:-2])) %}
            {% do stop('The row policy ' ~ name ~ ' may hide rows of ' ~ relation ~ ', and hidden rows cannot be told from '
                ~ 'missing ones. Drop the policy, or verify a copy of the table that has none.') %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
