{# The CTE `wanted_parts`: each part that this run wants of the spans in a CTE `spans`, with the key of all that its
   facts depend on. `data_key` is that of the span's stored data, and of the secret that its digests are under. #}
{% macro wanted_parts() -%}
data_keys as (
    select
        spans.span_first as span_first,
        spans.span_last as span_last,
        concat(
            max(run.secret_name), ' ', max(run.passphrase), ' ', max(case when run.has_hash_proof then 1 else 0 end), ' ',
            max(run.range_size), ' ', {{ form('digest', form('row_hash', 'pieces.change_key')) }}
        ) as data_key
    from spans
    inner join {{ ref('int_completeness__lake_pieces') }} as pieces on spans.range_start = pieces.range_start
    cross join {{ ref('int_completeness__run') }} as run
    where pieces.first_ledger <= spans.span_last and pieces.last_ledger >= spans.span_first
    group by spans.span_first, spans.span_last
),

scopes as (
    select * from {{ ref('int_completeness__scopes') }}
    where is_judged
),

-- A new pool changes the key only of the spans in which it has an event.
gate_keys as (
    select
        spans.span_first as span_first,
        gate.source as source,
        {{ form('digest', form('row_hash', "concat(gate.contract_id, gate.role, coalesce(gate.tokens, ''))")) }} as gate_key
    from spans
    inner join (
        select distinct span_first, contract_id from {{ ref('int_completeness__shapes') }}
    ) as seen on spans.span_first = seen.span_first
    inner join {{ ref('int_completeness__owned_contracts') }} as gate on seen.contract_id = gate.contract_id
    group by spans.span_first, gate.source
),

-- A call leaves no shape, so all of its source's contracts count.
called_keys as (
    select
        source,
        {{ form('digest', form('row_hash', 'contract_id')) }} as called_key
    from {{ ref('int_completeness__owned_contracts') }}
    where source in (select scopes.source from scopes where scopes.family = 'calls')
    group by source
),

decoded_parts as (
    select source, part, part_key, first_ledger, last_ledger from {{ ref('int_completeness__targets') }}
    union all
    select source, concat(source, '/'), {{ form('ordered_text', 'part_key', ' ', 'part') }}, first_ledger, last_ledger
    from {{ ref('int_completeness__targets') }}
    group by source, first_ledger, last_ledger
),

possible_parts as (
    select
        spans.span_first as span_first,
        decoded_parts.source as source,
        decoded_parts.part as part,
        decoded_parts.part_key as part_key
    from spans
    cross join decoded_parts
    where spans.span_first between decoded_parts.first_ledger and decoded_parts.last_ledger
),

wanted_parts as (
    select
        spans.span_first as span_first,
        'lake' as part,
        concat(run.staging_key, ' ', coalesce(factory_key, 0)) as part_key
    from spans
    cross join {{ ref('int_completeness__run') }} as run
    cross join (
        select {{ form('digest', form('row_hash', 'concat(source, role, contract_id)')) }} as factory_key
        from ({{ factories() }}) as factories
    ) as listed
    union all
    select
        possible_parts.span_first as span_first,
        possible_parts.part as part,
        concat(
            possible_parts.part_key, ' ', coalesce(called_keys.called_key, gate_keys.gate_key, 0),
            case when scopes.takes_all_contracts then ' all' else '' end,
            case when scopes.takes_contract_events_only then ' contract' else '' end
        ) as part_key
    from possible_parts
    inner join scopes on possible_parts.source = scopes.source
    left join gate_keys on possible_parts.span_first = gate_keys.span_first and scopes.source = gate_keys.source
    left join called_keys on scopes.source = called_keys.source
    where gate_keys.gate_key is not null or not scopes.has_gate
)
{%- endmacro %}

{# A select of the listed contracts that can announce others. #}
{% macro factories() -%}
select distinct listed.source as source, listed.role as role, listed.contract_id as contract_id
        from {{ ref('int_completeness__listed_contracts') }} as listed
        where listed.is_factory
{%- endmacro %}

{# A table of kept facts, as the model `staging` leaves it. #}
{% macro after_staging(facts) %}
    {% do ref('int_completeness__staging') %}
    {{ return(ref('int_completeness__' ~ facts)) }}
{% endmacro %}

{% macro keyed_hash(text) -%}
    {{ form('row_hash', 'concat(\n            (select keys.secret from ' ~ ref('int_completeness__secret') ~ ' as keys), ' ~ text ~ '\n        )') }}
{%- endmacro %}

{# A condition on a kept fact: that it is of a span which this run has staged or found unchanged. #}
{% macro in_run(facts, last='tip_ledger') -%}
    {{ facts }}.span_first between (select bounds.first_ledger from {{ ref('int_completeness__run') }} as bounds)
        and (select bounds.{{ last }} from {{ ref('int_completeness__run') }} as bounds)
{%- endmacro %}

{# A select of the digests that this run's parts have kept. Other parts' may be of an older layout or gate. #}
{% macro current_digests() -%}
    select digests.*
    from {{ after_staging('expected_digests') }} as digests
    inner join {{ ref('int_completeness__scopes') }} as scopes on digests.source = scopes.source
    where
        scopes.is_judged and digests.span_first between scopes.projected_from_ledger and scopes.tip_ledger
        and digests.part in (
            select part from {{ ref('int_completeness__targets') }}
            union all
            select concat(source, '/') from {{ ref('int_completeness__targets') }}
        )
{%- endmacro %}
