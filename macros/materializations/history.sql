{# A table that every run appends to. --full-refresh removes none of its rows. #}
{% materialization history, default %}
    {% do start_model() %}
    {% do require_whole_run() %}
    {% do stop('A run with look_at lists rows, and publishes nothing. Select only the models that it needs.') if plan().look_at %}
    {% do refuse_newer_history() %}
    {% do store_compiled_sql() if model.name == 'snapshot_history' %}
    {% if load_cached_relation(this) is none %}
        {% do create_lasting_table(this, sql) %}
    {% else %}
        {% do migrate(config.meta_get('added_columns', {})) %}
        {% do write_sql('insert into ' ~ this ~ '\n' ~ sql) %}
    {% endif %}
    {% do forget_old_runs() if model.name == 'snapshot_history' %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{% macro history_format_version() %}{{ return(2) }}{% endmacro %}

{# Every run writes snapshots, so they speak for all of the history, before any of it is added to. #}
{% macro refuse_newer_history() %}
    {% set snapshots = earlier('snapshot_history') if not run_state().get('is_history_known') %}
    {% set newest = run_query('select max(format_version) from ' ~ snapshots)[0][0] if snapshots %}
    {% if newest and newest > history_format_version() %}
        {% do stop(snapshots ~ ' has history format ' ~ newest ~ ', from a newer release. Upgrade stellar-completeness.') %}
    {% endif %}
    {% do run_state().update({'is_history_known': true}) %}
{% endmacro %}

{# A later format only adds columns, at the end. In earlier rows they are null. #}
{% macro migrate(added_columns) %}
    {% set held = columns_of(this) if added_columns else [] %}
    {% for name, type in added_columns.items() if name not in held %}
        {% do write_sql('alter table ' ~ this ~ ' add column ' ~ name ~ ' ' ~ ('Nullable(' ~ type ~ ')' if target.type == 'clickhouse' else type)) %}
    {% endfor %}
{% endmacro %}

{% macro columns_of(relation) %}
    {{ return(run_query('select * from ' ~ relation ~ ' limit 0').column_names) }}
{% endmacro %}

{# The SQL of a verdict is kept with it, since the next run overwrites dbt's compiled files whether or not it finishes. #}
{% macro store_compiled_sql() %}
    {% set texts = run_state().sql | items | list %}
    {% for target in plan().targets %}
        {% do texts.extend([('expected/' ~ target.source ~ ' in ' ~ target.entry, target.expected_sql), ('served/' ~ target.source ~ ' in ' ~ target.entry, target.served_sql)]) %}
    {% endfor %}
    {% set table = beside('int_completeness__compiled_sql') %}
    {% do create_lasting_table(table, no_rows({'run_id': 'text', 'name': 'text', 'statement': 'text'}), 'create_absent_table') %}
    {% set rows = [] %}
    {% for name, text in texts %}{% do rows.append("('" ~ invocation_id ~ "', " ~ text_literal(name) ~ ', ' ~ text_literal(text) ~ ')') %}{% endfor %}
    {% do write_sql('insert into ' ~ table ~ ' values ' ~ rows | join(',\n')) %}
{% endmacro %}

{# Carried findings and SQL are needed only for the latest verdict, and for a reader who is still at the one before.
   Of runs that follow each other, the last hundred are kept, and only the facts of their window. #}
{% macro forget_old_runs() %}
    {% do run_state().update({'is_published': true}) %}
    {% set newest = run_query('select max(run_number) from ' ~ this)[0][0] | int %}
    {% for name in ['int_completeness__compiled_sql', 'int_completeness__carried_findings'] if newest > 2 %}
        {% do delete_other_runs(beside(name), 'run_number >= ' ~ (newest - 1)) %}
    {% endfor %}
    {% if plan().is_following and newest % 10 == 0 %}
        {% for relation in [beside('finding_history'), beside('run_records'), this] %}
            {% do delete_other_runs(relation, 'not coalesce(is_followed, false) or run_number > ' ~ (newest - 100)) %}
        {% endfor %}
        {% set first = run_query('select first_ledger from ' ~ beside('int_completeness__run'))[0][0] | int %}
        {% do drop_facts(run_state().kept, [{'part': none, 'runs': [[0, first - 1]]}]) %}
    {% endif %}
{% endmacro %}

{% macro delete_other_runs(relation, is_kept) %}
    {% set others = run_query(
        'select distinct run_id from ' ~ relation ~ ' where run_id not in (select run_id from ' ~ this ~ ' where ' ~ is_kept ~ ')'
    ).rows | map('first') | list %}
    {% do write_sql('delete from ' ~ relation ~ " where run_id in ('" ~ others | join("', '") ~ "')") if others %}
{% endmacro %}
