{# The CTE `sources`. #}
{% macro sources_to_decode() -%}
-- The sources of which some span of the batch lacks a part.
sources as materialized (
    select
        scopes.source as source,
        scopes.family as family,
        scopes.decoder as decoder,
        scopes.default_role as default_role,
        scopes.reads_changed_keys as reads_changed_keys,
        scopes.reads_fee_events as reads_fee_events,
        scopes.takes_all_contracts as takes_all_contracts,
        scopes.takes_contract_events_only as takes_contract_events_only,
        run.passphrase as passphrase,
        greatest(min(spans.span_first), scopes.projected_from_ledger) as first_ledger,
        least(max(spans.span_last), scopes.tip_ledger) as last_ledger
    from {{ ref('int_completeness__scopes') }} as scopes
    cross join {{ ref('int_completeness__run') }} as run
    cross join {{ ref('int_completeness__batch') }} as spans
    where
        scopes.is_judged
        and coalesce({{ form('position', 'spans.parts', "concat(',', scopes.source, '/')") }}, 1) > 0
    group by 1, 2, 3, 4, 5, 6, 7, 8, 9, scopes.projected_from_ledger, scopes.tip_ledger
)
{%- endmacro %}

{% macro staged_relations() %}
    {% set relations = {} %}
    {% for name in varargs %}{% do relations.update({name: ref('stg_completeness__' ~ name)}) %}{% endfor %}
    {{ return(relations) }}
{% endmacro %}
