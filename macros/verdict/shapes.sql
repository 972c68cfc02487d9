{# A select of the shapes in the ledgers that this run has read whole. #}
{% macro current_shapes() -%}
    select * from {{ after_staging('shapes') }} as shapes
        where shapes.span_first between (select bounds.first_whole_ledger from {{ ref('int_completeness__run') }} as bounds)
            and (select bounds.tip_ledger from {{ ref('int_completeness__run') }} as bounds)
{%- endmacro %}

{% macro same_shape(left, right) -%}
    {%- for column in ['topic_types', 'topic_0', 'topic_1', 'body_type'] -%}
        {{ left }}.{{ column }} = {{ right }}.{{ column }}{{ '\n        and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{# A select of the sources whose rows may come from events of classic operations. #}
{% macro sources_of_assets(gate) -%}
    -- Only a Stellar Asset Contract has events of classic operations, and each of its events ends in a String topic.
    -- So a contract whose calls have been seen to emit anything else cannot have any.
    select scopes.source as source
    from {{ ref('int_completeness__scopes') }} as scopes
    where
        scopes.reads_classic_events
        and (scopes.takes_all_contracts or scopes.source in (
            select owned.source from {{ gate }} as owned
            where owned.contract_id not in (
                select seen.contract_id from ({{ current_shapes() }}) as seen
                where seen.origin = 'call' and seen.topic_types not like '%,14'
            )
        ))
{%- endmacro %}
