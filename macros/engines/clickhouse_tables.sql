{# How ClickHouse stores our tables and describes the ones that we read. #}

{% macro clickhouse__create_table(relation, query) %}
    {# Batches arrive in ledger order, so min-max indexes let a later batch skip the rest. #}
    {% set storage = 'engine = MergeTree order by tuple() settings add_minmax_index_for_numeric_columns = 1' %}
    {% set columns = [] %}
    {% if config.get('materialized') == 'history' %}
        {# A later run may have a null where this one has none. #}
        {% for name, type in run_query('describe (\n' ~ query ~ '\n)').select(['name', 'type']).rows %}
            {% do columns.append(name ~ ' ' ~ (type if 'Nullable' in type else 'Nullable(' ~ type ~ ')')) %}
        {% endfor %}
    {% endif %}
    {% do write_sql('create or replace table ' ~ relation ~ (' (' ~ columns | join(', ') ~ ')' if columns else '')
        ~ ' ' ~ storage ~ ' as\n' ~ query) %}
{% endmacro %}


{# A delete rewrites parts and takes its time even when it matches nothing. #}
{% macro clickhouse__delete_rows(relation, condition) %}
    {% if run_query('select count(*) from ' ~ relation ~ ' where ' ~ condition)[0][0] %}
        {% do default__delete_rows(relation, condition) %}
    {% endif %}
{% endmacro %}


{% macro clickhouse__list_columns(table_names) %}
    select database as table_schema, table as table_name, name as column_name, type as data_type
    from system.columns
    where lower(table) in ({{ table_names | join(', ') }})
{% endmacro %}


{# Our own Parquet lake, in a folder below the server's user_files_path. #}
{% macro clickhouse__open_files(schema_name, tables) %}
    {% for name in tables %}
        {% do write_sql('create or replace view ' ~ quoted_table(schema_name, name) ~ ' as select *,'
            ~ " toInt64(extract(_path, 'ledger_range=([0-9]+)/[^/]*$')) as ledger_range"
            ~ ' from file(' ~ text_literal(plan().lake.name ~ '/' ~ name ~ '/*/*.parquet') ~ ', Parquet)'
            ~ ' settings use_hive_partitioning = 0') %}
    {% endfor %}
{% endmacro %}


{# A MergeTree's rows live in parts that never change, so a part's checksum stands for its rows, and its primary
   index says which ledgers they are in. A part that cannot be placed counts for every ledger. Any other kind of
   table, a Distributed one included, gives no such knowledge. #}
{% macro clickhouse__lake_pieces() -%}
    {%- set lake = plan().lake if execute else {} -%}
    {%- if not execute or lake.files -%}
        {{ return(duckdb__lake_pieces()) }}
    {%- endif -%}
    {%- set in_lake = 'database = ' ~ text_literal(lake.schema) -%}
    {%- set ledger = lake.tables.ledgers.ledger -%}
    {%- set indexed = run_query(
        'select name from system.tables where ' ~ in_lake ~ " and engine like '%MergeTree'"
        ~ " and match(primary_key, '^[(]?" ~ ledger ~ "[)]?(,|$)')"
    ).rows | map('first') | list -%}
    {%- if lake.tables | reject('in', indexed) | list -%}
        {{ return(default__lake_pieces()) }}
    {%- endif -%}
    {%- for name in lake.tables %}
    select
        toInt64(coalesce(bounds.lowest, 0)) as first_ledger,
        toInt64(coalesce(bounds.highest, {{ last_possible_ledger() }})) as last_ledger,
        concat('{{ name }} ', parts.name, ' ', parts.hash_of_all_files) as change_key
    from (
        select name, hash_of_all_files from system.parts where {{ in_lake }} and table = '{{ name }}' and active and rows > 0
    ) as parts
    left join (
        -- A part's last row is in the index only if the part ends with an empty mark.
        select part_name, min({{ ledger }}) as lowest, max({{ ledger }}) filter (where rows_in_granule = 0) as highest
        from mergeTreeIndex({{ text_literal(lake.schema) }}, '{{ name }}')
        group by part_name
    ) as bounds on parts.name = bounds.part_name
    union all
    {%- endfor %}
    -- A column can be renamed, dropped or given a default before any part changes.
    select toInt64(0), toInt64({{ last_possible_ledger() }}), concat(toString(uuid), create_table_query)
    from system.tables
    where {{ in_lake }} and name in ('{{ lake.tables | join("', '") }}')
{%- endmacro %}
