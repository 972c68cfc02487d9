{# What each engine can say about the tables that a run reads. #}

{# A select of (table_schema, table_name, column_name, data_type) for the tables with these lower-case names.
   `engine` holds the tables, and need not be the one that runs the models. #}
{% macro list_columns(table_names, engine) %}
    {{ return(stellar_completeness.get(engine ~ '__list_columns', default__list_columns)(table_names)) }}
{% endmacro %}

{% macro default__list_columns(table_names) %}
    select schema_name as table_schema, table_name, column_name, data_type
    from duckdb_columns()
    where database_name = current_database() and lower(table_name) in ({{ table_names | join(', ') }})
{% endmacro %}


{# Makes the files that the plan found readable as tables. #}
{% macro open_files(schema_name, tables) %}
    {{ return(adapter.dispatch('open_files', 'stellar_completeness')(schema_name, tables)) }}
{% endmacro %}

{% macro default__open_files(schema_name, tables) %}
    {% set statements %}
        drop schema if exists {{ adapter.quote(schema_name) }} cascade;
        create schema {{ adapter.quote(schema_name) }};
        {% for name, table in tables.items() %}
        create {{ table.kind }} {{ quoted_table(schema_name, name) }} as {{ table.select }};
        {% endfor %}
    {% endset %}
    {% do write_sql(statements) %}
    {% do adapter.commit() %}
{% endmacro %}


{# Stops the run if the server lacks the UDFs, or is set up in a way that could give a wrong verdict. #}
{% macro check_server() %}
    {{ return(adapter.dispatch('check_server', 'stellar_completeness')()) }}
{% endmacro %}

{% macro default__check_server() %}{% endmacro %}


{# Stops the run if the server may hide rows of these tables from this user. #}
{% macro check_tables(relations) %}
    {{ return(adapter.dispatch('check_tables', 'stellar_completeness')(relations)) }}
{% endmacro %}

{% macro default__check_tables(relations) %}{% endmacro %}


{# The format of a lake whose settings name none, or none to leave that to the plan. #}
{% macro usual_lake_format(lake) %}
    {{ return(adapter.dispatch('usual_lake_format', 'stellar_completeness')(lake)) }}
{% endmacro %}

{% macro default__usual_lake_format(lake) %}{{ return(none) }}{% endmacro %}


{# A select of (first_ledger, last_ledger, change_key): one row per stored piece of the lake, whose key changes
   whenever its rows may have. Without such knowledge the key is new in every run, and nothing is reused. #}
{% macro lake_pieces() %}
    {{ return(adapter.dispatch('lake_pieces', 'stellar_completeness')()) }}
{% endmacro %}

{% macro default__lake_pieces() %}
    select cast(0 as bigint) as first_ledger, {{ last_possible_ledger() }} as last_ledger, '{{ invocation_id }}' as change_key
{% endmacro %}

{% macro duckdb__lake_pieces() -%}
    {{ udf_rows('list_lake_files', '(select ' ~ text_literal(plan().lake.name) ~ ' as folder)', [], ['folder']) }}
{%- endmacro %}


{# `engine` holds the table. ClickHouse alone reads a backslash in a name as an escape. #}
{% macro quoted_table(schema_name, table_name, engine=none) %}
    {% set table_name = table_name | replace('\\', '\\\\') if (engine or target.type) == 'clickhouse' else table_name %}
    {{ return('"' ~ schema_name | replace('"', '""') ~ '"."' ~ table_name | replace('"', '""') ~ '"') }}
{% endmacro %}
