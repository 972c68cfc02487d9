-- One row per operation of a successful transaction that may have traded, with its result, or that is a call, with
-- its body. A transaction that cannot be read has one row, with a `problem`.

{% set operations = staged(source('lake', 'operations'), 'operations') -%}
{% if plan().lake.is_staged_in_sql or not execute -%}
with successful as (
    select
        operations.*,
        transactions.tx_hash as tx_hash
    from {{ operations }} as operations
    inner join {{ staged(source('lake', 'transactions')) }} as transactions
        on operations.ledger_sequence = transactions.ledger_sequence and operations.tx_key = transactions.tx_key
    where transactions.is_successful
)

select
    successful.ledger_sequence as ledger_sequence,
    successful.tx_index as tx_index,
    successful.tx_hash as tx_hash,
    successful.op_index as op_index,
    successful.operation_source as operation_source,
    {{ form('null_bytes') }} as body_xdr,
    coalesce({{ form('from_base64', 'results.result_xdr') }}, {{ form('no_bytes') }}) as result_xdr,
    cast(null as text) as problem
from successful
inner join {{ staged(source('lake', 'operation_results')) }} as results
    on
        successful.ledger_sequence = results.ledger_sequence
        and successful.tx_key = results.tx_key
        and successful.op_index = results.op_index
where
    successful.operation_type in (
        'OperationTypeManageSellOffer', 'OperationTypeManageBuyOffer', 'OperationTypeCreatePassiveSellOffer',
        'OperationTypePathPaymentStrictReceive', 'OperationTypePathPaymentStrictSend'
    )
union all
select
    ledger_sequence,
    tx_index,
    tx_hash,
    op_index,
    operation_source,
    coalesce({{ form('from_base64', 'body_xdr') }}, {{ form('no_bytes') }}) as body_xdr,
    {{ form('null_bytes') }} as result_xdr,
    cast(null as text) as problem
from successful
where operation_type = 'OperationTypeInvokeHostFunction'
{%- else -%}
select * from {{ operations }}
{%- endif %}
