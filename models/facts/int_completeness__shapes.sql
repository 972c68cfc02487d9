-- One row per span, contract, origin and shape of event. A shape is the ScVal types of the topics and of the body, the
-- text of topic 0, and the text of topic 1 if it is a Symbol or if both are Strings. No decoder takes part.

{% set symbol, string = form('literal_bytes', '0000000f'), form('literal_bytes', '0000000e') -%}
{% set type_0, type_1 = form('first_bytes', 'topics_xdr[1]', 4), form('first_bytes', 'topics_xdr[2]', 4) -%}
with spans as (
    select distinct span_first, ledger_sequence as staged_ledger from {{ ref('stg_completeness__ledgers') }}
),

-- Events are first grouped by the bytes that hold each type, so that few need to be looked into.
outlines as (
    select
        spans.span_first as span_first,
        contract_id,
        origin,
        {{ form('each_item', 'topics_xdr', form('first_bytes', 'item', 4)) }} as topic_heads,
        case
            when {{ type_0 }} in ({{ symbol }}, {{ string }}) then topics_xdr[1]
        end as topic_0,
        case
            when {{ type_1 }} = {{ symbol }} then topics_xdr[2]
            when {{ type_1 }} = {{ string }} and {{ type_0 }} = {{ string }}
                then topics_xdr[2]
        end as topic_1,
        {{ form('first_bytes', 'data_xdr', 4) }} as body_head,
        min(ledger_sequence) as first_ledger,
        max(ledger_sequence) as last_ledger,
        count(*) as event_count
    from {{ ref('stg_completeness__events') }} as events
    inner join spans on events.ledger_sequence = spans.staged_ledger
    group by 1, 2, 3, 4, 5, 6, 7
)

select
    span_first,
    coalesce(contract_id, '') as contract_id,
    origin,
    coalesce({{ form('joined_by_commas', form('each_item', 'topic_heads', form('xdr_type', 'item'))) }}, '')
        as topic_types,
    coalesce(topic_0, {{ form('no_bytes') }}) as topic_0,
    coalesce(topic_1, {{ form('no_bytes') }}) as topic_1,
    {{ form('xdr_type', 'body_head') }} as body_type,
    min(first_ledger) as first_ledger,
    max(last_ledger) as last_ledger,
    cast(sum(event_count) as bigint) as event_count
from outlines
group by 1, 2, 3, 4, 5, 6, 7
