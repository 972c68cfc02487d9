{# The vars of a run. Each may be given alone, or inside the one var `completeness`, where dbt does not read
   text as Jinja and a mistyped name is reported. #}

{% macro settings() %}
    {% set given = {} %}
    {% for name in [
        'lake', 'lake_format', 'served', 'layout', 'sources', 'from_ledger', 'to_ledger', 'network', 'registry',
        'trusted_hashes', 'archive', 'require_evidence', 'hash_proof', 'settle_ledgers', 'genesis', 'projected_from',
        'range_size', 'batch_rows', 'detail_ledgers', 'accepted_findings', 'fail_on', 'feeds', 'hubble',
        'max_verdict_age_minutes', 'max_cursor_silence_minutes', 'max_cursor_distance_ledgers',
    ] if var(name, none) is not none %}
        {% do given.update({name: var(name)}) %}
    {% endfor %}
    {% do given.update(var('completeness', {})) %}
    {# YAML reads an expiry as a date, which JSON cannot carry. #}
    {% for entry in (given.accepted_findings if given.accepted_findings is iterable else []) if entry is mapping and entry.expires %}
        {% do entry.update({'expires': entry.expires | string}) %}
    {% endfor %}

    {% if 'lake' not in given %}
        {% if target.name == 'demo' and target.type == 'duckdb' and project_name == 'stellar_completeness' %}
            {% set given = dict(demo_settings(), **given) %}
        {% elif execute and 'beside_verdict' not in model.tags %}
            {% do stop("Name the lake: --vars '{lake: DIR}', or on a server the schema that holds its tables.") %}
        {% endif %}
    {% endif %}
    {{ return(given) }}
{% endmacro %}


{# The dbt models that a layout given as vars names as served tables, with `model:` in place of `table:`. #}
{% macro served_models() %}
    {% set layout = var('completeness', {}).get('layout', var('layout', none)) %}
    {% set tables = layout.tables if layout is mapping and layout.tables is mapping else {} %}
    {{ return(tables.values() | select('mapping') | map(attribute='model') | select | list) }}
{% endmacro %}


{% macro demo_settings() %}
    {% set fixtures = invocation_args_dict.get('project_dir', '.') ~ '/seeds/fixtures' %}
    {{ return({
        'lake': fixtures ~ '/lake',
        'served': fixtures ~ ('/damaged' if var('damaged', false) else '/served'),
        'from_ledger': 64000000,
        'sources': ['sdex', 'soroswap'] if var('damaged', false) else [],
    }) }}
{% endmacro %}
