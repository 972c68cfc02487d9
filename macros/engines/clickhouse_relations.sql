{# Before ClickHouse 26.9, the adapter's own listing fails under `prefer_column_name_to_alias`, which the models need.
   This one gives the same columns, except that it knows nothing of materialized views or clusters. #}
{% macro clickhouse__list_relations_without_caching(schema_relation) %}
    {% if not adapter.is_before_version('26.9') %}
        {{ return(dbt.clickhouse__list_relations_without_caching(schema_relation)) }}
    {% endif %}
    {% set listing %}
        select
            tables.name as name,
            tables.database as schema,
            if(tables.engine = 'View', 'view', 'table') as type,
            databases.engine as db_engine,
            '[]' as mvs_pointing_to_it,
            0 as is_refreshable,
            0 as refreshable_append,
            0 as is_on_cluster
        from system.tables as tables
        inner join system.databases as databases on tables.database = databases.name
        where tables.database = {{ stellar_completeness.text_literal(schema_relation.schema) }}
    {% endset %}
    {{ return(run_query(listing)) }}
{% endmacro %}
