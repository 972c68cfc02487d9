{# A check over one staged batch, whose few rows are kept between runs. This only makes its table. The model
   `staging` runs its SQL, once per batch. #}
{% materialization kept, default %}
    {% do start_model() %}
    {% if run_state().starts_afresh or load_cached_relation(this) is none %}
        {% set notes = earlier('int_completeness__kept_parts') %}
        {% do delete_rows(notes, 'true') if notes %}
        {% do create_lasting_table(this, no_rows(config.meta_get('columns')) if config.meta_get('columns') else none_of(sql)) %}
    {% endif %}
    {% do run_state().setdefault('kept', {}).update({model.name.partition('__')[2]: {'relation': this, 'sql': sql}}) %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{# The secret of the row hashes lasts as long as the kept facts do: until the code changes, or --full-refresh.
   One under which nothing is kept yet may be from a run that failed before it had replaced the tables of facts. #}
{% materialization secret, default %}
    {% do start_model() %}
    {% set parts = earlier('int_completeness__kept_parts') %}
    {% set is_current = parts and load_cached_relation(this) is not none and run_query(
        'select count(*) from ' ~ this ~ ' where code_key = ' ~ text_literal(plan().code_key)
        ~ ' and secret_name in (select ' ~ form('split_part', 'data_key', "' '", 1) ~ ' from ' ~ parts ~ ')'
    )[0][0] %}
    {% if flags.FULL_REFRESH or not is_current %}
        {% do run_state().update({'starts_afresh': true}) %}
        {% do write_sql(form('create_table', this, sql)) %}
    {% endif %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}
