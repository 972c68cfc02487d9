-- One row per range, contract and shape of event. A shape is the ScVal types of the topics and of the body, the
-- text of topic 0, and the text of topic 1 if it is a Symbol or if both are Strings. No decoder takes part.

{{ config(materialized='ranged', post_hook="{{ stellar_completeness.require_declared_network() }}") }}
{{- for_ranges(ranges_between('first_event_ledger', 'tip_ledger'), reuse=true) }}
-- depends_on: {{ ref('copied_ledgers') }}

{% if judges('events') -%}
{%- set stored = stored() -%}
{%- set tag_0, tag_1 = stored.tag.format('topics_xdr[1]'), stored.tag.format('topics_xdr[2]') -%}
with events as (
    {{ lake('events') }}
),

-- Events are first grouped by the start of each value as it is stored, so that few need to be looked into.
outlines as (
    select
        {{ range_start('ledger_sequence') }} as range_start,
        contract_id,
        {{ form('each_item', 'topics_xdr', stored.head.format('item')) }} as topic_heads,
        case when {{ tag_0 }} in ({{ stored.symbol }}, {{ stored.string }}) then topics_xdr[1] end as topic_0,
        case
            when {{ tag_1 }} = {{ stored.symbol }} or ({{ tag_0 }} = {{ stored.string }} and {{ tag_1 }} = {{ stored.string }})
                then topics_xdr[2]
        end as topic_1,
        {{ stored.head.format('data_xdr') }} as body_head,
        min(ledger_sequence) as first_ledger,
        max(ledger_sequence) as last_ledger,
        count(*) as event_count
    from events
    group by 1, 2, 3, 4, 5, 6
)

select
    range_start,
    coalesce(contract_id, '') as contract_id,
    coalesce({{ form('joined_by_commas', form('each_item', 'topic_heads', form('xdr_type', xdr_bytes('item')))) }}, '')
        as topic_types,
    coalesce({{ xdr_bytes('topic_0') }}, {{ form('no_bytes') }}) as topic_0,
    coalesce({{ xdr_bytes('topic_1') }}, {{ form('no_bytes') }}) as topic_1,
    {{ form('xdr_type', xdr_bytes('body_head')) }} as body_type,
    min(first_ledger) as first_ledger,
    max(last_ledger) as last_ledger,
    cast(sum(event_count) as bigint) as event_count
from outlines
group by 1, 2, 3, 4, 5, 6
{%- else -%}
-- No source in this run reads events.
select
    none_at_all.*,
    {{ form('no_bytes') }} as topic_0,
    {{ form('no_bytes') }} as topic_1
from ({{ literal_rows({
    'range_start': 'bigint', 'contract_id': 'text', 'topic_types': 'text', 'body_type': 'bigint',
    'first_ledger': 'bigint', 'last_ledger': 'bigint', 'event_count': 'bigint',
}, []) }}) as none_at_all
{%- endif %}
