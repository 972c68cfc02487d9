{# StellarIndex's Postgres alone: its census as the chain, and its raw table of events. There are no operations. #}

{% macro ingest_log_tables() %}
    {{ return({
        'ledgers': {'table': 'ledger_ingest_log', 'ledger': 'ledger_seq', 'is_read': true, 'key': [], 'weight': 'soroban_event_count',
            'columns': ['ledger_hash', 'prev_ledger_hash', 'ledger_close_time', 'soroban_event_count']},
        'soroban_events': {'ledger': 'ledger', 'is_read': judges('events'), 'is_counted': true, 'affects': 'events',
            'key': ['tx_hash', 'op_index', 'event_index'], 'columns': [
                'contract_id', 'topic_count', 'topics_xdr', 'topic_0_xdr', 'topic_1_xdr', 'topic_2_xdr', 'topic_3_xdr', 'body_xdr',
            ]},
    }) }}
{% endmacro %}


{% macro ingest_log_encoding() %}{{ return(binary_encoding()) }}{% endmacro %}


{% macro ingest_log_ledgers(only) %}
    select
        cast(ledger_seq as bigint) as ledger_sequence,
        nullif(ledger_hash, {{ form('no_bytes') }}) as ledger_hash,
        nullif(prev_ledger_hash, {{ form('no_bytes') }}) as previous_hash,
        {{ form('epoch_seconds', 'ledger_close_time') }} * 1000 as closed_at
    from ({{ lake_rows('ledgers', only) }}) as ledgers
{% endmacro %}


{% macro ingest_log_events(only) %}
    select ledger_sequence, tx_hash, op_index, event_index, contract_id, topics_xdr, data_xdr
    from (
        select
            cast(ledger as bigint) as ledger_sequence,
            {{ form('hex', 'tx_hash') }} as tx_hash,
            cast(op_index as bigint) as op_index,
            cast(event_index as bigint) as event_index,
            contract_id,
            topic_count,
            -- Older rows have only their first four topics, a column each.
            case
                when {{ form('array_size', 'topics_xdr') }} > 0 then topics_xdr
                else (array[topic_0_xdr, topic_1_xdr, topic_2_xdr, topic_3_xdr])[1:topic_count]
            end as topics_xdr,
            body_xdr as data_xdr
        from ({{ lake_rows('soroban_events', only) }}) as stored_events
    ) as events
    -- An event that has lost a topic is not held, which the census then shows.
    where {{ form('array_size', 'topics_xdr') }} = topic_count
{% endmacro %}


{% macro ingest_log_tx_indexes(only) %}
    {% do stop('The layout needs the order of transactions, which soroban_events lacks. Use a full lake.') %}
{% endmacro %}


{% macro ingest_log_census(only) %}
    select
        cast(ledgers.ledger_seq as bigint) as ledger_sequence,
        {%- if judges('events') %}
        ledgers.soroban_event_count as counted_soroban_events,
        coalesce(event_counts.held, 0) as held_soroban_events,
        {%- endif %}
        -- Without operations, nothing shows whether the meta had events for classic ones.
        false as has_classic_events,
        false as is_soroban_only
    from ({{ lake_rows('ledgers') }}) as ledgers
    {%- if judges('events') %}
    left join (
        select ledger_sequence, count(*) as held from ({{ ingest_log_events(none) }}) as events group by ledger_sequence
    ) as event_counts on ledgers.ledger_seq = event_counts.ledger_sequence
    {%- endif %}
{% endmacro %}
