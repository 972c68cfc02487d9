-- One row per ledger and lake table that was read: the rows that the ledger's census `counted`, and those `held`.
-- `is_conflicting`: some row has two versions, and neither is the latest. `is_absent` marks what the lake was made
-- without, such as `classic_events`.

{% set ledgers = staged(source('lake', 'ledgers'), 'census') -%}
{% if plan().lake.is_staged_in_sql or not execute -%}
{%- set events, transactions = staged(source('lake', 'contract_events')), staged(source('lake', 'transactions')) -%}
{%- set copies = lake_copies() if execute else {} -%}
with event_counts as (
    select
        ledger_sequence,
        count(*) as held_events,
        count(*) filter (where origin = 'classic') as classic_count
    from {{ ref('stg_completeness__events') if plan().reads_classic_events or not execute else "(select ledger_sequence, 'call' as origin from " ~ events ~ ') as events' }}
    group by ledger_sequence
),

transaction_counts as (
    select
        ledger_sequence,
        count(distinct tx_hash) as held_transactions
    from {{ transactions }}
    group by ledger_sequence
),

-- An operation counts only beside its transaction, and a result only beside its operation.
operation_counts as (
    select
        operations.ledger_sequence as ledger_sequence,
        count(*) as held_operations,
        count(*) filter (where transactions.is_successful) as successful_count,
        count(results.tx_key) filter (where transactions.is_successful) as held_results,
        count(*) filter (where transactions.is_successful and operations.operation_type in (
            'OperationTypePayment', 'OperationTypeCreateAccount', 'OperationTypeAccountMerge', 'OperationTypeClawback',
            'OperationTypePathPaymentStrictReceive', 'OperationTypePathPaymentStrictSend',
            'OperationTypeCreateClaimableBalance', 'OperationTypeClaimClaimableBalance',
            'OperationTypeClawbackClaimableBalance', 'OperationTypeLiquidityPoolDeposit',
            'OperationTypeLiquidityPoolWithdraw'
        )) as payment_count
    from {{ staged(source('lake', 'operations')) }} as operations
    inner join {{ transactions }} as transactions
        on operations.ledger_sequence = transactions.ledger_sequence and operations.tx_key = transactions.tx_key
    left join {{ staged(source('lake', 'operation_results')) }} as results
        on
            operations.ledger_sequence = results.ledger_sequence
            and operations.tx_key = results.tx_key
            and operations.op_index = results.op_index
    group by operations.ledger_sequence
),

-- Below the run's first whole ledger, only those with a factory's event were copied.
counts as materialized (
    select
        ledgers.ledger_sequence as ledger_sequence,
        ledgers.event_count as counted_events,
        coalesce(event_counts.held_events, 0) as held_events,
        ledgers.transaction_count as counted_transactions,
        coalesce(transaction_counts.held_transactions, 0) as held_transactions,
        ledgers.operation_count as counted_operations,
        coalesce(operation_counts.held_operations, 0) as held_operations,
        coalesce(operation_counts.successful_count, 0) as counted_results,
        coalesce(operation_counts.held_results, 0) as held_results,
        -- This lake does not say how its meta was made. Funds that moved with no classic event give it away.
        coalesce(event_counts.classic_count, 0) = 0
        and coalesce(coalesce(operation_counts.payment_count, 0) + ledgers.trade_count, 1) > 0 as lacks_classic_events
    from {{ ledgers }} as ledgers
    left join event_counts on ledgers.ledger_sequence = event_counts.ledger_sequence
    left join transaction_counts on ledgers.ledger_sequence = transaction_counts.ledger_sequence
    left join operation_counts on ledgers.ledger_sequence = operation_counts.ledger_sequence
    where
        event_counts.held_events is not null
        or ledgers.ledger_sequence >= (select run.first_whole_ledger from {{ ref('int_completeness__run') }} as run)
)

{% for name, copy in copies.items() if copy.is_read -%}
select distinct
    ledger_sequence,
    '{{ copy.table }}' as lake_table,
    cast(null as bigint) as counted,
    cast(null as bigint) as held,
    true as is_conflicting,
    false as is_absent
from {{ staged(source('lake', name.removeprefix('stellar_lake_'))) }}
where is_conflicting
union all
{% if copy.counted -%}
select
    ledger_sequence,
    '{{ copy.table }}' as lake_table,
    cast(counted_{{ copy.counted }} as bigint) as counted,
    cast(held_{{ copy.counted }} as bigint) as held,
    false as is_conflicting,
    false as is_absent
from counts
union all
{% endif -%}
{% endfor -%}
select
    ledger_sequence,
    'classic_events' as lake_table,
    cast(null as bigint) as counted,
    cast(null as bigint) as held,
    false as is_conflicting,
    true as is_absent
from counts
where lacks_classic_events and {{ 'true' if plan().reads_classic_events else 'false' }}
{%- do staged(source('lake', 'ledger_entry_changes')) %}
{%- else -%}
select * from {{ ledgers }}
{%- endif %}
