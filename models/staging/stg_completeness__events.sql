-- One row per event in the batch. `origin` is `call` if a call's hash covers the event, `classic` if it is of
-- another operation, and `fee` if it is a transaction's own.

{% set events = staged(source('lake', 'contract_events'), 'events') -%}
{% if plan().lake.is_staged_in_sql or not execute -%}
select
    events.ledger_sequence as ledger_sequence,
    {{ 'transactions.tx_index' if plan().reads_transaction_order else 'cast(null as bigint)' }} as tx_index,
    events.tx_hash as tx_hash,
    true as is_successful,
    events.op_index as op_index,
    events.event_index as event_index,
    {%- if plan().lake.format == 'stellarindex' and plan().reads_classic_events or not execute %}
    case
        when (events.ledger_sequence, {{ form('quick_hash', 'events.tx_hash') }}) in (
            select calls.ledger_sequence, calls.tx_key from {{ staged(source('lake', 'operations')) }} as calls
            where calls.operation_type = 'OperationTypeInvokeHostFunction'
        ) then 'call'
        else 'classic'
    end as origin,
    {%- else %}
    'call' as origin,
    {%- endif %}
    cast(null as bigint) as stage,
    events.contract_id as contract_id,
    cast(1 as bigint) as event_type,
    events.topics_xdr as topics_xdr,
    events.data_xdr as data_xdr
from {{ events }} as events
{%- if plan().reads_transaction_order or not execute %}
left join {{ staged(source('lake', 'transactions')) }} as transactions
    on events.ledger_sequence = transactions.ledger_sequence and events.tx_hash = transactions.tx_hash
{%- endif %}
{%- else -%}
select * from {{ events }}
{%- endif %}
