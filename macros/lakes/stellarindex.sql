{# StellarIndex's lake, as it stands: hex hashes, base64 XDR, and rows that may be there in several versions. #}

{% macro stellarindex_tables() %}
    {% set reads_operations = judges('trades') or judges('calls') or judges_with('needs_call')
        or judges_with('needs_classic_events') or plan().targets | selectattr('uses_tx_index') | list | length > 0 %}
    {% set shared = {'ledger': 'ledger_seq', 'version': 'ingested_at'} %}
    {% set operations = dict(shared, is_read=reads_operations, is_counted=true, affects='operations') %}
    {{ return({
        'ledgers': dict(shared, is_read=true, key=[], weight='op_count + soroban_event_count', comparable_event_count='soroban_event_count', columns=[
            'ledger_hash', 'prev_hash', 'close_time', 'tx_count', 'op_count', 'soroban_event_count', 'classic_trade_effect_count',
        ]),
        'transactions': dict(operations, key=['tx_index'], columns=['tx_hash', 'successful']),
        'operations': dict(operations, key=['tx_index', 'op_index'], columns=['tx_hash', 'op_type', 'source_account', 'body_xdr']),
        'operation_results': dict(operations, key=['tx_hash', 'op_index'], columns=['result_xdr']),
        'contract_events': dict(shared, is_read=judges('events'), is_counted=true, affects='events',
            key=['tx_hash', 'op_index', 'event_index'], columns=['contract_id', 'topics_xdr', 'data_xdr']),
        'ledger_entry_changes': dict(shared, is_read=judges_with('needs_call') and plan().targets | length > 0, affects='calls',
            key=['tx_hash', 'op_index', 'change_index'], columns=['change_type', 'entry_type', 'key_xdr', 'entry_xdr']),
    }) }}
{% endmacro %}


{% macro stellarindex_encoding() %}
    {{ return({
        'as_hex': '{0}',
        'as_bytes': form('from_base64', '{0}'),
        'head': 'left({0}, 8)',
        'tag': 'left({0}, 6)',
        'symbol': "'AAAADw'",
        'string': "'AAAADg'",
    }) }}
{% endmacro %}


{% macro stellarindex_ledgers(only) %}
    select
        cast(ledger_seq as bigint) as ledger_sequence,
        nullif(ledger_hash, '') as ledger_hash,
        nullif(prev_hash, '') as previous_hash,
        {{ form('epoch_seconds', 'close_time') }} * 1000 as closed_at
    from ({{ lake_rows('ledgers', only) }}) as ledgers
{% endmacro %}


{% macro stellarindex_events(only) %}
    select
        cast(ledger_seq as bigint) as ledger_sequence,
        tx_hash,
        cast(op_index as bigint) as op_index,
        cast(event_index as bigint) as event_index,
        contract_id,
        topics_xdr,
        data_xdr
    from ({{ lake_rows('contract_events', only) }}) as events
{% endmacro %}


{# The from clause of the operations of successful transactions. #}
{% macro stellarindex_successful(only) -%}
    ({{ lake_rows('operations', only) }}) as operations
    inner join ({{ lake_rows('transactions', only) }}) as transactions
        on operations.ledger_seq = transactions.ledger_seq and operations.tx_hash = transactions.tx_hash
        and transactions.successful = 1
{%- endmacro %}


{% macro stellarindex_trades(only) %}
    select
        cast(operations.ledger_seq as bigint) as ledger_sequence,
        operations.tx_hash as tx_hash,
        cast(operations.op_index as bigint) as op_index,
        operations.source_account as operation_source,
        {{ form('from_base64', 'results.result_xdr') }} as result_xdr,
        cast(null as text) as problem
    from {{ stellarindex_successful(only) }}
    inner join ({{ lake_rows('operation_results', only) }}) as results
        on operations.ledger_seq = results.ledger_seq and operations.tx_hash = results.tx_hash
        and operations.op_index = results.op_index
    where operations.op_type in (
        'OperationTypeManageSellOffer', 'OperationTypeManageBuyOffer', 'OperationTypeCreatePassiveSellOffer',
        'OperationTypePathPaymentStrictReceive', 'OperationTypePathPaymentStrictSend'
    )
{% endmacro %}


{% macro stellarindex_calls(only) %}
    select
        cast(operations.ledger_seq as bigint) as ledger_sequence,
        operations.tx_hash as tx_hash,
        cast(operations.op_index as bigint) as op_index,
        {{ form('from_base64', 'operations.body_xdr') }} as body_xdr,
        cast(null as text) as problem
    from {{ stellarindex_successful(only) }}
    where operations.op_type = 'OperationTypeInvokeHostFunction'
{% endmacro %}


{% macro stellarindex_tx_indexes(only) %}
    select cast(ledger_seq as bigint) as ledger_sequence, tx_hash, cast(tx_index as bigint) as tx_index
    from ({{ lake_rows('transactions', only) }}) as transactions
{% endmacro %}


{% macro stellarindex_changed_keys(only) %}
    -- A contract-data LedgerKey is 40 bytes, the key's ScVal, and 4 more. An entry starts with 4 bytes that
    -- say when it was last written, which change even if its value does not.
    with changes as (
        select
            ledger_seq, tx_hash, op_index, change_type,
            {{ form('from_base64', 'key_xdr') }} as ledger_key,
            {{ form('inner_bytes', form('from_base64', 'entry_xdr'), 4, 0) }} as entry_value
        from ({{ lake_rows('ledger_entry_changes', only) }}) as entry_changes
        where entry_type = 'contract_data' and change_type <> 'removed' and op_index >= 0
    )

    select
        cast(ledger_seq as bigint) as ledger_sequence,
        tx_hash,
        cast(op_index as bigint) as op_index,
        cast(null as text) as contract_id,
        {{ form('inner_bytes', 'ledger_key', 40, 4) }} as key_xdr
    from changes
    where {{ form('xdr_type', form('inner_bytes', 'ledger_key', 40, 4)) }} = 14 -- a String
    group by ledger_seq, tx_hash, op_index, ledger_key
    having count(distinct entry_value) > 1 or count(*) filter (where change_type = 'created') > 0
{% endmacro %}


{% macro stellarindex_census(only) %}
    {%- set tables = plan().lake.tables %}
    with ledgers as (
        {{ lake_rows('ledgers') }}
    )
    {%- if 'contract_events' in tables %},

    event_counts as (
        select ledger_seq, count(*) as held
        from ({{ lake_rows('contract_events') }}) as events
        group by ledger_seq
    )
    {%- endif %}
    {%- if 'operations' in tables %},

    transaction_counts as (
        select ledger_seq, count(distinct tx_hash) as held
        from ({{ lake_rows('transactions') }}) as transactions
        group by ledger_seq
    ),

    -- An operation counts only beside its transaction, and a result only beside its operation.
    operation_counts as (
        select
            operations.ledger_seq as ledger_seq,
            count(*) as held,
            count(*) filter (where transactions.successful = 1) as successful_count,
            count(results.tx_hash) filter (where transactions.successful = 1) as result_count,
            count(*) filter (where transactions.successful = 1 and operations.op_type in (
                'OperationTypePayment', 'OperationTypeCreateAccount', 'OperationTypeAccountMerge', 'OperationTypeClawback',
                'OperationTypePathPaymentStrictReceive', 'OperationTypePathPaymentStrictSend',
                'OperationTypeCreateClaimableBalance', 'OperationTypeClaimClaimableBalance',
                'OperationTypeClawbackClaimableBalance', 'OperationTypeLiquidityPoolDeposit', 'OperationTypeLiquidityPoolWithdraw'
            )) as payment_count
        from ({{ lake_rows('operations') }}) as operations
        inner join ({{ lake_rows('transactions') }}) as transactions
            on operations.ledger_seq = transactions.ledger_seq and operations.tx_hash = transactions.tx_hash
        left join ({{ lake_rows('operation_results') }}) as results
            on operations.ledger_seq = results.ledger_seq and operations.tx_hash = results.tx_hash
            and operations.op_index = results.op_index
        group by operations.ledger_seq
    )
    {%- endif %}
    {%- if judges_with('needs_classic_events') %},

    classic_event_ledgers as (
        select distinct ledger_seq
        from ({{ lake_rows('contract_events') }}) as events
        where (ledger_seq, tx_hash) not in (
            select ledger_seq, tx_hash from {{ stored_rows('operations') }}
                and op_type = 'OperationTypeInvokeHostFunction'
        )
    )
    {%- endif %}

    select
        cast(ledgers.ledger_seq as bigint) as ledger_sequence,
        {%- if 'contract_events' in tables %}
        ledgers.soroban_event_count as counted_contract_events,
        coalesce(event_counts.held, 0) as held_contract_events,
        {%- endif %}
        {%- if 'operations' in tables %}
        ledgers.tx_count as counted_transactions,
        coalesce(transaction_counts.held, 0) as held_transactions,
        ledgers.op_count as counted_operations,
        coalesce(operation_counts.held, 0) as held_operations,
        coalesce(operation_counts.successful_count, 0) as counted_operation_results,
        coalesce(operation_counts.result_count, 0) as held_operation_results,
        {%- endif %}
        {%- if judges_with('needs_classic_events') %}
        -- This lake does not say how its meta was made. Funds that moved with no classic event give it away.
        classic_event_ledgers.ledger_seq is not null
        or coalesce(operation_counts.payment_count, 0) + ledgers.classic_trade_effect_count = 0 as has_classic_events,
        {%- else %}
        true as has_classic_events,
        {%- endif %}
        false as is_soroban_only
    from ledgers
    {%- if 'contract_events' in tables %}
    left join event_counts on ledgers.ledger_seq = event_counts.ledger_seq
    {%- endif %}
    {%- if 'operations' in tables %}
    left join transaction_counts on ledgers.ledger_seq = transaction_counts.ledger_seq
    left join operation_counts on ledgers.ledger_seq = operation_counts.ledger_seq
    {%- endif %}
    {%- if judges_with('needs_classic_events') %}
    left join classic_event_ledgers on ledgers.ledger_seq = classic_event_ledgers.ledger_seq
    {%- endif %}
{% endmacro %}
