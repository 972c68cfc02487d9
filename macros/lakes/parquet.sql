{# Our own lake, as `load` writes it. Operations are read out of their transactions' bytes. #}

{% macro parquet_tables() %}
    {% set shared = {'ledger': 'ledger_sequence', 'partition': 'ledger_range', 'is_read': true} %}
    {{ return({
        'ledgers': dict(shared, key=[], weight='transaction_count + event_count',
            comparable_event_count='case when has_classic_events and not is_soroban_only then event_count end', columns=[
            'ledger_hash', 'previous_hash', 'close_time', 'protocol_version', 'header_xdr',
            'transaction_count', 'event_count', 'has_classic_events', 'is_soroban_only',
        ]),
        'transactions': dict(shared, key=['tx_index'], is_counted=true, affects='operations', columns=[
            'tx_hash', 'is_successful', 'envelope_xdr', 'result_xdr', 'return_value_xdr',
        ]),
        'contract_events': dict(shared, key=['tx_index', 'op_index', 'event_index'], is_counted=true, affects='events', columns=[
            'tx_hash', 'contract_id', 'event_type', 'topics_xdr', 'data_xdr',
        ]),
        'contract_data_keys': dict(shared, key=['tx_hash', 'op_index', 'contract_id', 'key_xdr'], affects='calls', columns=[]),
    }) }}
{% endmacro %}


{% macro parquet_encoding() %}{{ return(binary_encoding()) }}{% endmacro %}


{% macro parquet_ledgers(only) %}
    select ledger_sequence, ledger_hash, previous_hash, close_time * 1000 as closed_at
    from ({{ lake_rows('ledgers', only) }}) as ledgers
{% endmacro %}


{% macro parquet_events(only) %}
    select ledger_sequence, {{ form('hex', 'tx_hash') }} as tx_hash, op_index, event_index, contract_id, topics_xdr, data_xdr
    from ({{ lake_rows('contract_events', only) }}) as events
    -- Contract events with an emitter and a topic. The rest are kept only because the chain hashes them.
    where event_type = 1 and contract_id is not null and {{ form('array_size', 'topics_xdr') }} > 0
{% endmacro %}


{% macro parquet_operations(family, columns, only) %}
    with successful as (
        select ledger_sequence, tx_hash, '{{ family }}' as family, envelope_xdr, result_xdr as transaction_result_xdr
        from ({{ lake_rows('transactions', only) }}) as transactions
        -- `load --only soroban` keeps no envelope for classic transactions.
        where is_successful and envelope_xdr is not null
        {%- if family == 'calls' %} and return_value_xdr is not null {{ in_full_batches('ledger_sequence') }}{% endif %}
    ),

    operations as (
        {{ udf_rows('split_operations', 'successful', ['ledger_sequence', 'tx_hash'], ['family', 'envelope_xdr', 'transaction_result_xdr']) }}
    )

    select ledger_sequence, {{ form('hex', 'tx_hash') }} as tx_hash, op_index, {{ columns }}, problem
    from operations
{% endmacro %}

{% macro parquet_trades(only) %}{{ parquet_operations('trades', 'operation_source, result_xdr', only) }}{% endmacro %}
{% macro parquet_calls(only) %}{{ parquet_operations('calls', 'body_xdr', only) }}{% endmacro %}


{% macro parquet_tx_indexes(only) %}
    select ledger_sequence, {{ form('hex', 'tx_hash') }} as tx_hash, tx_index
    from ({{ lake_rows('transactions', only) }}) as transactions
{% endmacro %}


{% macro parquet_changed_keys(only) %}
    select ledger_sequence, {{ form('hex', 'tx_hash') }} as tx_hash, op_index, contract_id, key_xdr
    from ({{ lake_rows('contract_data_keys', only) }}) as changed
{% endmacro %}


{% macro parquet_census(only) %}
    with transaction_counts as (
        select ledger_sequence, count(*) as held
        from ({{ lake_rows('transactions') }}) as transactions
        -- A successful transaction without its envelope or its result has lost its operations.
        where not is_successful or result_xdr is not null and (envelope_xdr is not null or ledger_sequence in (
            select ledger_sequence from {{ stored_rows('ledgers') }} and is_soroban_only
        ))
        group by ledger_sequence
    ),

    event_counts as (
        select ledger_sequence, count(*) as held
        from ({{ parquet_events(none) }}) as events
        group by ledger_sequence
    )

    select
        ledgers.ledger_sequence as ledger_sequence,
        ledgers.has_classic_events as has_classic_events,
        ledgers.is_soroban_only as is_soroban_only,
        ledgers.transaction_count as counted_transactions,
        coalesce(transaction_counts.held, 0) as held_transactions,
        ledgers.event_count as counted_contract_events,
        coalesce(event_counts.held, 0) as held_contract_events
    from ({{ lake_rows('ledgers') }}) as ledgers
    left join transaction_counts on ledgers.ledger_sequence = transaction_counts.ledger_sequence
    left join event_counts on ledgers.ledger_sequence = event_counts.ledger_sequence
{% endmacro %}
