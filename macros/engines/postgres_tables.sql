{# How Postgres stores our tables, describes the ones that we read, and is checked before a run. #}

{% macro postgres__list_columns(table_names) %}
    select
        cast(schemas.nspname as text) as table_schema,
        cast(tables.relname as text) as table_name,
        cast(columns.attname as text) as column_name,
        format_type(columns.atttypid, columns.atttypmod) as data_type
    from pg_class as tables
    inner join pg_namespace as schemas on tables.relnamespace = schemas.oid
    inner join pg_attribute as columns on tables.oid = columns.attrelid
    where lower(tables.relname) in ({{ table_names | join(', ') }})
        and tables.relkind in ('r', 'p', 'v', 'm', 'f') and columns.attnum > 0 and not columns.attisdropped
    order by columns.attnum
{% endmacro %}


{% macro postgres__open_files(schema_name, tables) %}
    {% do stop('Postgres cannot read a Parquet lake. Give the folder as the lake, and this database as the served side.') %}
{% endmacro %}


{# Later models read a table batch by batch, and are planned before autovacuum has looked at it. #}
{% macro postgres__finish_table(relation) %}
    {% if config.get('materialized') == 'ranged' and run_query(
        "select 1 from pg_attribute where attrelid = to_regclass('" ~ relation ~ "') and attname = 'ledger_sequence'"
    ) | length %}
        {% do write_sql('create index if not exists ' ~ relation.identifier ~ '__by_ledger on ' ~ relation ~ ' using brin (ledger_sequence)') %}
    {% endif %}
    {% do write_sql('analyze ' ~ relation) %}
{% endmacro %}


{% macro postgres__check_server() %}
    {% if run_query('show standard_conforming_strings')[0][0] != 'on' %}
        {% do stop('This Postgres reads a backslash in text as an escape. Run: alter role ' ~ target.user ~ ' set standard_conforming_strings = on.') %}
    {% endif %}
    {% if not run_query(
        "select 1 from pg_proc where proname = 'stellar_plan_run' and pronamespace = to_regnamespace('stellar_udfs')"
        ~ " and has_schema_privilege(pronamespace, 'usage') and has_function_privilege(oid, 'execute')"
    ) | length %}
        {% do stop('The role ' ~ target.user ~ ' has no stellar_ functions in the database ' ~ target.dbname
            ~ '. As a superuser, run `stellar-completeness install-udfs URL --grant ' ~ target.user ~ '`.') %}
    {% endif %}
{% endmacro %}


{% macro postgres__check_tables(relations) %}
    {% set names = [] %}
    {% for relation in relations %}{% do names.append(text_literal(relation)) %}{% endfor %}
    {% for row in run_query('select name from unnest(array[' ~ names | join(', ') ~ ']) as name where row_security_active(name)') %}
        {% do stop('Row-level security applies to ' ~ row[0] ~ '. Rows hidden from this role cannot be told from missing ones. '
            ~ 'Use a role that sees every row: alter role ' ~ target.user ~ ' bypassrls.') %}
    {% endfor %}
{% endmacro %}


{# A schema with no `ledgers` table may still hold the ingest log. #}
{% macro postgres__usual_lake_format(lake) %}
    {% set found = find_tables(['ledgers', 'ledger_ingest_log'], lake, none) %}
    {{ return('ingest_log' if found | list == ['ledger_ingest_log'] else none) }}
{% endmacro %}
