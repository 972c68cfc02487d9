{# What each family's decoder is given, as selects over the CTEs of the model `expected_rows`. #}

{% macro trade_results(family, staged) -%}
    select
        {{ decoder_input(family, op_index='op_index', operation_source='operation_source', unreadable='problem') }},
        coalesce(result_xdr, {{ form('no_bytes') }}) as result_xdr
    from {{ staged.operations }} as operations
    {{ to_decode(family) }} and (result_xdr is not null or problem is not null)
    {{ in_full_batches('ledger_sequence') }}
{%- endmacro %}

{% macro whole_transactions(family, staged) -%}
    select
        {{ decoder_input(family) }},
        envelope_xdr,
        result_xdr,
        events_xdr
    from {{ staged.transactions }} as transactions
    {{ to_decode(family) }}
        and {{ is_held_whole('ledger_sequence', staged) }}
{%- endmacro %}

{% macro whole_ledgers(family, staged) -%}
    select
        {{ decoder_input(family, tx_index='cast(null as bigint)', tx_hash='cast(null as text)') }},
        header_xdr,
        envelopes_xdr,
        results_xdr
    from {{ staged.ledgers }} as headers
    left join (
        select
            ledger_sequence as listed_ledger,
            {{ form('ordered_array', 'coalesce(envelope_xdr, ' ~ form('no_bytes') ~ ')', 'tx_index') }} as envelopes_xdr,
            {{ form('ordered_array', 'coalesce(result_xdr, ' ~ form('no_bytes') ~ ')', 'tx_index') }} as results_xdr
        from {{ staged.transactions }}
        group by ledger_sequence
    ) as listed on headers.ledger_sequence = listed.listed_ledger
    {{ to_decode(family) }}
        and {{ is_held_whole('ledger_sequence', staged) }}
{%- endmacro %}

{% macro decoder_input(family, tx_index='tx_index', tx_hash='tx_hash', op_index='cast(null as bigint)',
    operation_source='cast(null as text)', unreadable='cast(null as text)') -%}
        sources.source as source,
        sources.passphrase as passphrase,
        {{ family.wanted_columns }} as wanted_columns,
        ledger_sequence,
        {{ tx_index }} as tx_index,
        {{ tx_hash }} as tx_hash,
        {{ op_index }} as given_op_index,
        {{ operation_source }} as given_source,
        {{ unreadable }} as unreadable
{%- endmacro %}

{% macro to_decode(family) -%}
    cross join sources
    where
        sources.family = '{{ family.name }}' and ledger_sequence between sources.first_ledger and sources.last_ledger
{%- endmacro %}

{# Where the lake was loaded without classic transactions, the model `limits` leaves the source unverified. #}
{% macro is_held_whole(ledger, staged) -%}
    {{ ledger }} not in (
            select census.ledger_sequence from {{ staged.census }} as census where census.lake_table = 'classic_transactions'
        )
{%- endmacro %}
