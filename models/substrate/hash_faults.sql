-- The hash proof: one row per place where the lake's columns are not what the chain's own hashes commit to. A
-- header covers its ledger's results; a result covers its transaction and, for a Soroban call, its events.
--
--   ledger           a header, the result set or a transaction fails, so no source can rely on the ledger
--   events           a call's events fail, or events belong to no successful transaction
--   unproved_call    a call fails, but holds an event that an honest backfill may have rewritten
--   unproved_events  a contract has events of classic operations in this range, which no hash covers
--
-- The UDFs only hash and read bytes. Every comparison is here, written so that a null fails it.

-- depends_on: {{ ref('copied_ledgers') }}
{{ config(materialized='ranged') }}
{%- set has_proof = execute and plan().has_hash_proof %}
{%- set ranges = ranges_between('first_chain_ledger', 'last_chain_ledger') %}
{{- for_ranges(ranges ~ ('' if has_proof else ' and false'), reuse=true) }}

{% if has_proof -%}
{%- set passphrase = text_literal(plan().network.passphrase) -%}
-- Absent and conflicting ledgers have findings of their own.
with stored_ledgers as (
    select * from ({{ lake_rows('ledgers') }}) as lake_ledgers
    where
        ledger_sequence not in (
            select copied.ledger_sequence from {{ ref('copied_ledgers') }} as copied
            where copied.lake_table = 'ledgers' and copied.is_conflicting
        )
),

ledgers as {{ form('read_once') }} (
    {{ udf_rows('hash_header', 'stored_ledgers', [
        'ledger_sequence', 'ledger_hash', 'previous_hash', 'close_time', 'protocol_version', 'is_soroban_only',
    ], ['header_xdr']) }}
),

stored_transactions as (
    select
        lake_transactions.*,
        {{ passphrase }} as passphrase,
        lake_transactions.envelope_xdr is not null as has_envelope
    from ({{ lake_rows('transactions') }}) as lake_transactions
),

transactions as {{ form('read_once') }} (
    {{ udf_rows('hash_transaction', 'stored_transactions', [
        'ledger_sequence', 'tx_index', 'tx_hash', 'is_successful', 'has_envelope', 'result_xdr', 'return_value_xdr',
    ], ['passphrase', 'envelope_xdr', 'result_xdr']) }}
),

-- Some engines leave nulls out of an array, which would put the two arrays out of step.
result_lists as (
    select
        ledger_sequence,
        array_agg(coalesce(tx_index, -1)) as tx_indexes,
        array_agg(coalesce(tx_hash || result_xdr, {{ form('no_bytes') }})) as pairs_xdr
    from transactions
    group by ledger_sequence
),

result_sets as (
    {{ udf_rows('hash_result_set', 'result_lists', ['ledger_sequence'], ['tx_indexes', 'pairs_xdr']) }}
),

checked_ledgers as (
    select
        ledgers.ledger_sequence as ledger_sequence,
        case
            when ledgers.problem is not null then concat('The header cannot be read. ', ledgers.problem)
            when not coalesce(ledgers.ledger_hash = ledgers.header_hash, false)
                then 'The header does not hash to ledger_hash.'
            when ledgers.ledger_sequence <> ledgers.header_sequence then 'The header is that of another ledger.'
            when not coalesce(ledgers.previous_hash = ledgers.header_previous_hash, false)
                then 'previous_hash is not the one in the header.'
            when not coalesce(ledgers.close_time = ledgers.header_close_time, false)
                then 'close_time is not the one in the header.'
            when not coalesce(ledgers.protocol_version = ledgers.header_protocol_version, false)
                then 'protocol_version is not the one in the header.'
            when ledgers.is_soroban_only is null then 'is_soroban_only is null.'
            -- Ledger 1 was never applied, so it has no result set. Any other empty ledger hashes a count of 0.
            when result_sets.ledger_sequence is null and ledgers.ledger_sequence = 1 then null
            when
                not coalesce(ledgers.result_set_hash = case
                    when result_sets.ledger_sequence is not null then result_sets.digest
                    else {{ form('from_base64', "'3z9hmASpL9tAVxktxD3XSOp3itxSvEmM6AUkwBS4ERk='") }}
                end, false)
                then 'The results, in tx_index order, do not give the hash in the header.'
        end as detail
    from ledgers
    left join result_sets on ledgers.ledger_sequence = result_sets.ledger_sequence
),

checked_transactions as (
    select
        transactions.ledger_sequence as ledger_sequence,
        transactions.tx_hash as tx_hash,
        case
            when transactions.problem is not null then concat('A transaction cannot be read. ', transactions.problem)
            when not coalesce(octet_length(transactions.tx_hash) = 32, false)
                then 'A tx_hash is not 32 bytes long.'
            when transactions.has_envelope and transactions.tx_hash <> transactions.envelope_hash
                then 'An envelope does not hash to its tx_hash on this network.'
            -- `load --only soroban` keeps the envelopes of successful calls, and of nothing else.
            when transactions.has_envelope <> (transactions.call_hash is not null or not ledgers.is_soroban_only)
                then 'An envelope is absent, or is_soroban_only is wrong.'
            when not coalesce(transactions.is_successful = transactions.has_succeeded, false)
                then 'is_successful is not what the result says.'
            when (transactions.return_value_xdr is null) <> (transactions.call_hash is null)
                then 'A successful call has no return value, or another transaction has one.'
        end as detail
    from transactions
    inner join ledgers on transactions.ledger_sequence = ledgers.ledger_sequence
),

{% if judges('events') -%}
event_origins as (
    select
        events.ledger_sequence as ledger_sequence,
        events.contract_id as contract_id,
        case when transactions.tx_index is null then events.tx_hash end as stray_tx_hash,
        transactions.tx_index is null as is_stray
    from ({{ lake_rows('contract_events') }}) as events
    left join (select * from transactions where has_succeeded) as transactions
        on
            events.ledger_sequence = transactions.ledger_sequence
            and events.tx_index = transactions.tx_index
            and events.tx_hash = transactions.tx_hash
    where transactions.call_hash is null
),

unhashed_events as (
    select
        is_stray,
        min(ledger_sequence) as first_ledger,
        min({{ form('hex', 'stray_tx_hash') }}) as tx_hash,
        contract_id
    from event_origins
    where ledger_sequence in (select ledgers.ledger_sequence from ledgers)
    group by
        is_stray, contract_id, case when is_stray then ledger_sequence else {{ range_start('ledger_sequence') }} end
),

calls as (
    select
        transactions.ledger_sequence as ledger_sequence,
        transactions.tx_index as tx_index,
        transactions.tx_hash as tx_hash,
        transactions.call_hash as call_hash,
        transactions.return_value_xdr as return_value_xdr,
        ledgers.header_protocol_version as protocol_version
    from transactions
    inner join ledgers on transactions.ledger_sequence = ledgers.ledger_sequence
    where transactions.call_hash is not null
),

call_events as (
    select events.*
    from ({{ lake_rows('contract_events') }}) as events
    where
        (events.ledger_sequence, events.tx_index) in (select calls.ledger_sequence, calls.tx_index from calls)
    {{ in_full_batches('events.ledger_sequence') }}
),

encoded_events as (
    {{ udf_rows('encode_event', 'call_events', ['ledger_sequence', 'tx_index', 'op_index', 'event_index'], [
        'contract_id', 'event_type', 'topics_xdr', 'data_xdr',
    ]) }}
),

-- A call is its transaction's only operation. An index of -1 spoils the hash.
event_lists as (
    select
        ledger_sequence,
        tx_index,
        array_agg(coalesce(case when op_index = 0 and problem is null then event_index end, -1)) as event_indexes,
        array_agg(coalesce(event_xdr, {{ form('no_bytes') }})) as events_xdr,
        min(problem) as event_problem
    from encoded_events
    group by ledger_sequence, tx_index
),

-- A left join, since a call whose events are all gone must be hashed too.
whole_calls as (
    select
        calls.ledger_sequence as ledger_sequence,
        calls.tx_index as tx_index,
        calls.tx_hash as tx_hash,
        calls.call_hash as call_hash,
        calls.return_value_xdr as return_value_xdr,
        calls.protocol_version as protocol_version,
        event_lists.event_indexes as event_indexes,
        event_lists.events_xdr as events_xdr,
        event_lists.event_problem as event_problem
    from calls
    left join event_lists
        on calls.ledger_sequence = event_lists.ledger_sequence and calls.tx_index = event_lists.tx_index
),

hashed_calls as (
    {{ udf_rows('hash_call', 'whole_calls', [
        'ledger_sequence', 'tx_index', 'tx_hash', 'call_hash', 'return_value_xdr', 'protocol_version',
        'event_indexes', 'events_xdr', 'event_problem',
    ], ['return_value_xdr', 'event_indexes', 'events_xdr']) }}
),

failed_calls as {{ form('read_once') }} (
    select * from hashed_calls
    where not coalesce(digest = call_hash, false)
),

-- stellar-core's backfill changes asset contracts' events after they are hashed, up to protocol 23.
old_failed_calls as (
    select
        failed_calls.ledger_sequence as ledger_sequence,
        failed_calls.tx_index as tx_index,
        {{ passphrase }} as passphrase,
        envelopes.envelope_xdr as envelope_xdr,
        failed_calls.call_hash as call_hash,
        failed_calls.return_value_xdr as return_value_xdr,
        failed_calls.event_indexes as event_indexes,
        failed_calls.events_xdr as events_xdr
    from ({{ lake_rows('transactions', only='select ledger_sequence from failed_calls') }}) as envelopes
    inner join failed_calls
        on envelopes.ledger_sequence = failed_calls.ledger_sequence and envelopes.tx_index = failed_calls.tx_index
    where failed_calls.protocol_version <= 23
),

backfills as (
    {{ udf_rows('undo_backfill', 'old_failed_calls', ['ledger_sequence', 'tx_index'], [
        'passphrase', 'envelope_xdr', 'call_hash', 'return_value_xdr', 'event_indexes', 'events_xdr',
    ]) }}
),

{% endif -%}
faults as (
    select
        ledger_sequence,
        'ledger' as fault,
        cast(null as text) as tx_hash,
        cast(null as text) as contract_id,
        detail
    from checked_ledgers
    where detail is not null
    union all
    select
        ledger_sequence,
        'ledger' as fault,
        min({{ form('hex', 'tx_hash') }}) as tx_hash,
        cast(null as text) as contract_id,
        detail
    from checked_transactions
    where detail is not null
    group by ledger_sequence, detail
    {%- if judges('events') %}
    union all
    select
        first_ledger as ledger_sequence,
        case when is_stray then 'events' else 'unproved_events' end as fault,
        tx_hash,
        contract_id,
        case
            when is_stray then 'An event belongs to no successful transaction of its ledger.'
            else 'No hash covers the events of classic operations.'
        end as detail
    from unhashed_events
    union all
    select
        failed_calls.ledger_sequence as ledger_sequence,
        case when backfills.is_rewritable then 'unproved_call' else 'events' end as fault,
        {{ form('hex', 'failed_calls.tx_hash') }} as tx_hash,
        cast(null as text) as contract_id,
        case
            when backfills.is_rewritable
                then 'Backfill may have rewritten this call''s events, and that was not undone.'
            when failed_calls.event_problem is not null
                then concat('An event of this call cannot be read. ', failed_calls.event_problem)
            else 'The call''s return value and events do not give the hash in its result.'
        end as detail
    from failed_calls
    left join backfills
        on failed_calls.ledger_sequence = backfills.ledger_sequence and failed_calls.tx_index = backfills.tx_index
    where not coalesce(backfills.is_undone, false)
    {%- endif %}
)

select
    cast({{ range_start('ledger_sequence') }} as bigint) as range_start,
    cast(ledger_sequence as bigint) as ledger_sequence,
    fault,
    tx_hash,
    contract_id,
    detail
from faults
{%- else -%}
-- The proof is off, or this lake does not hold the hashed bytes.
{{ literal_rows({
    'range_start': 'bigint', 'ledger_sequence': 'bigint', 'fault': 'text', 'tx_hash': 'text', 'contract_id': 'text',
    'detail': 'text',
}, []) }}
{%- endif %}
