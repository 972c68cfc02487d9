{% macro same_shape(left, right) -%}
    {%- for column in ['topic_types', 'topic_0', 'topic_1', 'body_type'] -%}
        {{ left }}.{{ column }} = {{ right }}.{{ column }}{{ '\n        and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# A select of the (source, role) pairs whose contracts announce children. #}
{% macro factory_roles() -%}
    {%- set rows = [] -%}
    {%- for scope in plan().sources -%}
        {%- for role in scope.factory_roles %}{% do rows.append({'source': scope.source, 'role': role}) %}{% endfor -%}
    {%- endfor -%}
    {{ literal_rows({'source': 'text', 'role': 'text'}, rows) }}
{%- endmacro %}


{# A select of the sources whose rows may come from events of classic operations. #}
{% macro sources_of_assets() -%}
    -- Only a Stellar Asset Contract has events of classic operations, and each of its events ends in a String topic.
    -- So a contract that has been seen to emit anything else cannot have any.
    select distinct gate.source as source
    from {{ ref('source_contracts') }} as gate
    inner join {{ ref('source_scopes') }} as scopes on gate.source = scopes.source
    where
        scopes.needs_classic_events
        and gate.contract_id not in (
            select shapes.contract_id from {{ ref('event_shapes') }} as shapes where shapes.topic_types not like '%,14'
        )
{%- endmacro %}
