{# Keeps two runs from sharing one schema on a server. A DuckDB file has a lock of its own.

   dbt holds no connection for a whole run, so this lock is a lease: rows in a table, renewed before writes. It
   lapses once its run has been silent for a minute and has no write in progress. Each side writes its row before it
   looks for the other's, so at least one of two runs sees the other and stops. #}

{% macro lease_seconds() %}{{ return(60) }}{% endmacro %}
{% macro lease_table() %}{{ return(adapter.quote(target.schema) ~ '.completeness_lease') }}{% endmacro %}


{# Called before every write. #}
{% macro hold_lease() %}
    {% set state, now = run_state(), modules.datetime.datetime.now().timestamp() %}
    {% if not execute or target.type == 'duckdb' %}
    {% elif 'lease_renewed_at' not in state %}
        {% do take_lease() %}
        {% do state.update({'lease_renewed_at': now}) %}
    {% elif now - state.lease_renewed_at > lease_seconds() / 6 %}
        {% do renew_lease() %}
        {% do state.update({'lease_renewed_at': now}) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro take_lease() %}
    {% do adapter.execute(form('create_lease_table', lease_table()), auto_begin=true) %}
    {% set is_taken = is_leased_to_another() %}
    {% if not is_taken %}
        {% do write_lease_row(is_release=false) %}
        {% set is_taken = is_leased_to_another() %}
        {% do write_lease_row(is_release=true) if is_taken %}
    {% endif %}
    {% if is_taken %}
        {% do stop('Another run is using the schema ' ~ target.schema ~ '. Wait for it, or give this run a schema of its own. '
            ~ 'A run that was killed lets go within ' ~ lease_seconds() ~ ' seconds of its last statement.') %}
    {% endif %}
{% endmacro %}


{% macro is_leased_to_another() %}
    {% set live_runs %}
        select count(*) from (
            select run_id from {{ lease_table() }}
            where run_id <> '{{ invocation_id }}' and written_at > {{ form('clock') }} - {{ lease_seconds() }} * 1000000
            group by run_id
            having max(case when is_release then 1 else 0 end) = 0
        ) as live_runs
    {% endset %}
    {{ return(run_query(live_runs)[0][0] > 0 or run_query(form('other_writes', target.schema, invocation_id))[0][0] > 0) }}
{% endmacro %}


{% macro renew_lease() %}
    {% do write_lease_row(is_release=false) %}
    {% set later_rows %}
        select count(*) from {{ lease_table() }}
        where run_id <> '{{ invocation_id }}' and not is_release
            and written_at >= (select min(ours.written_at) from {{ lease_table() }} as ours where ours.run_id = '{{ invocation_id }}')
    {% endset %}
    {% if run_query(later_rows)[0][0] %}
        {% do stop('Another run took over the schema ' ~ target.schema ~ ' while this one was paused. Run again when it has ended.') %}
    {% endif %}
{% endmacro %}


{% macro release_lease() %}
    {% do write_lease_row(is_release=true) if 'lease_renewed_at' in run_state() %}
    {{ return('') }}
{% endmacro %}


{% macro write_lease_row(is_release) %}
    {% do adapter.execute(
        'insert into ' ~ lease_table() ~ " select '" ~ invocation_id ~ "', " ~ form('clock') ~ ', ' ~ is_release | lower, auto_begin=true
    ) %}
    {% do adapter.commit() %}
{% endmacro %}
