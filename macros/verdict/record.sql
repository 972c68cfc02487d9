{# The facts of a run's record that no table holds: its settings, its versions, and what it reused. #}
{% macro declared_facts() %}
    {% set facts = plan().record + [
        {'subject': 'version', 'name': 'dbt-core', 'fact': dbt_version},
        {'subject': 'version', 'name': 'engine', 'fact': target.type},
    ] if execute else [] %}
    {% for name, counts in run_state().get('range_counts', {}).items() if counts.built or counts.reused %}
        {% do facts.append({
            'subject': 'reuse', 'name': name, 'fact': tojson({'reused': counts.reused | int, 'built': counts.built | int}),
        }) %}
    {% endfor %}
    {{ return(facts) }}
{% endmacro %}


{# Values joined into one text to fingerprint, in the same way on every engine. #}
{% macro reading(values) -%}
    concat({% for value in values %}coalesce(cast({{ value }} as text), ''){{ ", ' ', " if not loop.last }}{% endfor %})
{%- endmacro %}
