-- The served rows of the ledgers that are detailed.
-- noqa: disable=LT02

{{ config(materialized='served_scan', meta={
    'requests': 'int_completeness__differing_ledgers',
    'columns': {
        'part': 'text', 'ledger_sequence': 'bigint', 'tx_hash': 'text', 'op_index': 'text', 'event_index': 'text',
        'contract_id': 'text', 'row_text': 'text',
    },
}) }}

with gates as (
    select
        part as gated_part,
        max(gate) as gate,
        max(case when is_placed_by_time then 1 else 0 end) as is_timed
    from {{ ref('int_completeness__served_requests') }}
    group by gated_part
),

places as materialized (
    select distinct
        part,
        gate,
        ledger_sequence,
        cast(place_text as bigint) as place
    from (
        select
            part,
            gate,
            ledger_sequence,
            {{ form('each_listed', 'case when is_timed = 1 then seconds else cast(ledger_sequence as text) end') }} as place_text
        from {{ batch_requests(ref('int_completeness__differing_ledgers')) }} as detailed
        inner join gates on detailed.part = gates.gated_part
    ) as listed
    where place_text <> ''
),

requests as (
    select
        {{ request(
            'part', first_place='min(place)', last_place='max(place)', places=form('joined_text', 'cast(place as text)', ','), gate='max(gate)',
        ) }}
    from places
    group by part
),

fetched as (
    {% call(target) ask_served(served_readings(source('served', 'tables')), {
        'place': 'bigint', 'row_tx_hash': 'text', 'row_op_index': 'text', 'row_event_index': 'text', 'row_contract_id': 'text',
        'row_text': 'text',
    }) %}
{{ served_texts(target) }}
    and {{ served_form('among_numbers', served_place(target), asked(target, 'places')) }}
    {% endcall %}
)

select
    fetched.part as part,
    places.ledger_sequence as ledger_sequence,
    row_tx_hash,
    row_op_index,
    row_event_index,
    row_contract_id,
    row_text
from fetched
inner join places on fetched.part = places.part and fetched.place = places.place
