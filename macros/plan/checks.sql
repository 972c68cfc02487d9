{# Conditions under which a run gives no verdict. #}

{% macro require_udfs() %}
    {% if target.type == 'clickhouse' and not run_query("select count(*) from system.functions where name = 'stellar_plan_run'")[0][0] %}
        {% do stop('This ClickHouse has no stellar_ functions. On the server, run `stellar-completeness install-udfs '
            ~ '--clickhouse-dir /etc/clickhouse-server --scripts-dir /var/lib/clickhouse/user_scripts`.') %}
    {% elif target.type == 'postgres' and not run_query(
        "select 1 from pg_proc where proname = 'stellar_plan_run' and pronamespace = to_regnamespace('stellar_udfs')"
        ~ " and has_schema_privilege(pronamespace, 'usage') and has_function_privilege(oid, 'execute')"
    ) | length %}
        {% do stop('The role ' ~ target.user ~ ' has no stellar_ functions in the database ' ~ target.dbname
            ~ '. As a superuser, run `stellar-completeness install-udfs URL --grant ' ~ target.user ~ '`.') %}
    {% elif target.type == 'postgres' and run_query('show standard_conforming_strings')[0][0] != 'on' %}
        {% do stop('This Postgres reads a backslash in text as an escape. Run: alter role NAME set standard_conforming_strings = on.') %}
    {% elif target.type not in ('duckdb', 'clickhouse', 'postgres') %}
        {% do stop('This package runs on DuckDB, ClickHouse and Postgres, and not on ' ~ target.type ~ '.') %}
    {% endif %}
{% endmacro %}

{% macro require_bounds(run) %}
    {% set bounds = run_query('select tip_ledger, since_time is not null and from_ledger is null from ' ~ run)[0] %}
    {% if bounds[0] is none %}
        {% do stop('The lake is empty, so it has no last ledger. Give the tip with --to LEDGER.' if plan().to_ledger == 'lake' else
            'Nothing but the lake itself says where the chain ends, so a lost tail would go unseen. '
            ~ 'Give the tip with --to LEDGER, or accept the last ledger of the lake with --to lake.') %}
    {% elif bounds[1] %}
        {% do stop('The lake holds no ledger from before the time that --since gives, so the start of that window may be lost. '
            ~ 'Choose a later time, or give the first ledger with --from.') %}
    {% endif %}
{% endmacro %}

{# StellarIndex's lake does not say which network it is of, but its lumen events do. #}
{% macro require_declared_network(shapes) %}
    {% set foreign = plan().foreign_contracts %}
    {% for row in run_query('select distinct contract_id from ' ~ shapes ~ " where contract_id in ('" ~ foreign | join("', '") ~ "')") %}
        {% do stop('The lake holds lumen events of ' ~ foreign[row[0]] ~ '. Set --network ' ~ foreign[row[0]] ~ '.') %}
    {% endfor %}
{% endmacro %}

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
