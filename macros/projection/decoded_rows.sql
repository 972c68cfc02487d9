{# The CTEs that run the decoders over one batch, ending in `decoded`: one row per thing that happened on chain,
   or per event that matched and did not decode (`problem`). `only` is a select of the ledgers to keep. #}

{% macro decoded_rows(only=none) -%}
    {%- set scopes = plan().judged.values() | list -%}
    {%- set event_scopes = scopes | selectattr('reads', 'equalto', 'events') | list -%}
    {%- set families = {
        'events': event_scopes | rejectattr('is_grouped') | list,
        'operations': event_scopes | selectattr('is_grouped') | list,
        'trades': judges('trades'),
        'calls': judges('calls'),
    } -%}
    {%- set present = families.items() | selectattr(1) | map('first') | list -%}

gate as (
    select
        owned.source as source,
        owned.contract_id as contract_id,
        owned.role as role,
        owned.tokens as tokens,
        scopes.reads as reads,
        scopes.is_grouped as is_grouped,
        scopes.needs_call as needs_call,
        scopes.projected_from_ledger as projected_from_ledger
    from {{ ref('source_contracts') }} as owned
    inner join {{ ref('source_scopes') }} as scopes on owned.source = scopes.source
    where scopes.is_judged
),
{% if judges('calls') or judges_with('needs_call') %}
calls as {{ form('read_once') }} (
    {{ lake('calls', only) }}
),
{% endif %}
{%- for family in present %}
{{ stellar_completeness['decoded_' ~ family](only) | trim }}
{% endfor %}
every_family as (
    {%- for family in present %}
    select source, ledger_sequence, tx_hash, op_index, event_index, item_index, contract_id, operation_source, row_kind, problem, field_values
    from rows_of_{{ family }}
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

decoded as (
    select
        {%- for column in ['source', 'ledger_sequence', 'tx_hash', 'op_index', 'event_index', 'item_index', 'contract_id',
            'operation_source', 'row_kind', 'problem', 'field_values'] %}
        every_family.{{ column }} as {{ column }},
        {%- endfor %}
        {%- if plan().targets | selectattr('uses_tx_index') | list %}
        transactions.tx_index as tx_index,
        -- As RPC gives it, counting transactions from 1, and operations and events from 0.
        concat(
            lpad(cast(every_family.ledger_sequence * 4294967296 + (transactions.tx_index + 1) * 4096 + every_family.op_index as text), 19, '0'),
            '-', lpad(cast(every_family.event_index as text), 10, '0')
        ) as event_id,
        {%- endif %}
        ledgers.closed_at as closed_at
    from every_family
    left join ({{ lake('ledgers', only) }}) as ledgers on every_family.ledger_sequence = ledgers.ledger_sequence
    {%- if plan().targets | selectattr('uses_tx_index') | list %}
    left join ({{ lake('tx_indexes', only) }}) as transactions
        on every_family.ledger_sequence = transactions.ledger_sequence and every_family.tx_hash = transactions.tx_hash
    {%- endif %}
)
{%- endmacro %}


{# The events of owned contracts, for the sources that are (or are not) decoded an operation at a time. #}
{% macro owned_events(is_grouped, only) -%}
    select
        gate.source as source,
        gate.role as role,
        gate.tokens as tokens,
        gate.needs_call as needs_call,
        events.ledger_sequence as ledger_sequence,
        events.tx_hash as tx_hash,
        events.op_index as op_index,
        events.event_index as event_index,
        events.contract_id as contract_id,
        {{ each_xdr_bytes('events.topics_xdr') }} as topics_xdr,
        {{ xdr_bytes('events.data_xdr') }} as data_xdr
    from ({{ lake('events', only) }}) as events
    inner join gate on events.contract_id = gate.contract_id
    where gate.reads = 'events' and {{ '' if is_grouped else 'not ' }}gate.is_grouped
        and events.ledger_sequence >= gate.projected_from_ledger
{%- endmacro %}


{% macro decoded_events(only) %}
{%- set wanted = plan().targets | selectattr('source', 'equalto', 'contract_events') | map(attribute='fields') | sum(start=[]) %}
single_events as (
    select
        owned.*,
        {%- if wanted %}
        -- contract_events can give each event in many forms, and makes only those that the layout reads.
        case when source = 'contract_events' then 'contract_events:{{ wanted | map(attribute='name') | unique | join(',') }}' else source end as decoder
        {%- else %}
        source as decoder
        {%- endif %}
    from ({{ owned_events(false, only) }}) as owned
),

rows_of_events as (
    select decoded_events.*, cast(null as text) as operation_source
    from ({{ udf_rows(
        'decode_events', 'single_events',
        keep=['source', 'ledger_sequence', 'tx_hash', 'op_index', 'event_index', 'contract_id'],
        arguments=['decoder', 'role', 'topics_xdr', 'data_xdr'],
    ) }}) as decoded_events
),
{% endmacro %}


{% macro decoded_operations(only) %}
-- Events that form a row together reach the decoder together, so that no batch boundary can split them.
event_groups as (
    select
        source, role, tokens, needs_call, ledger_sequence, tx_hash, op_index, contract_id,
        {{ form('ordered_array', 'cast(event_index as bigint)', 'event_index') }} as event_indexes,
        {{ form('ordered_array', form('joined_bytes', 'topics_xdr'), 'event_index') }} as grouped_topics_xdr,
        {{ form('ordered_array', 'data_xdr', 'event_index') }} as grouped_data_xdr
    from ({{ owned_events(true, only) }}) as owned
    group by source, role, tokens, needs_call, ledger_sequence, tx_hash, op_index, contract_id
),
{% if judges_with('needs_call') %}
changed_keys as (
    select ledger_sequence, tx_hash, op_index, contract_id, {{ form('ordered_array', 'key_xdr', 'key_xdr') }} as keys_xdr
    from ({{ lake('changed_keys', only) }}) as changed
    where contract_id is null or contract_id in (select gate.contract_id from gate where gate.needs_call)
    group by ledger_sequence, tx_hash, op_index, contract_id
),
{% endif %}
operations as (
    select
        {%- for column in ['source', 'role', 'tokens', 'ledger_sequence', 'tx_hash', 'op_index', 'contract_id', 'event_indexes',
            'grouped_topics_xdr', 'grouped_data_xdr'] %}
        event_groups.{{ column }} as {{ column }},
        {%- endfor %}
        {%- if judges_with('needs_call') %}
        coalesce(case when event_groups.needs_call then calls.body_xdr end, {{ form('no_bytes') }}) as call_xdr,
        coalesce(changed_keys.keys_xdr, {{ form('no_byte_arrays') }}) as changed_keys_xdr
    from event_groups
    left join calls
        on event_groups.ledger_sequence = calls.ledger_sequence and event_groups.tx_hash = calls.tx_hash
        and event_groups.op_index = calls.op_index
    left join changed_keys
        on event_groups.ledger_sequence = changed_keys.ledger_sequence and event_groups.tx_hash = changed_keys.tx_hash
        and event_groups.op_index = changed_keys.op_index
        and event_groups.contract_id = coalesce(changed_keys.contract_id, event_groups.contract_id)
        {%- else %}
        {{ form('no_bytes') }} as call_xdr,
        {{ form('no_byte_arrays') }} as changed_keys_xdr
    from event_groups
        {%- endif %}
),

rows_of_operations as (
    select decoded_operations.*, event_position as event_index, cast(null as text) as operation_source
    from ({{ udf_rows(
        'decode_operations', 'operations',
        keep=['source', 'ledger_sequence', 'tx_hash', 'op_index', 'contract_id'],
        arguments=['source', 'role', 'contract_id', 'tokens', 'event_indexes', 'grouped_topics_xdr', 'grouped_data_xdr', 'call_xdr', 'changed_keys_xdr'],
    ) }}) as decoded_operations
),
{% endmacro %}


{% macro decoded_trades(only) %}
trade_results as (
    select
        scopes.source as source,
        trades.ledger_sequence as ledger_sequence,
        trades.tx_hash as tx_hash,
        trades.op_index as op_index,
        trades.operation_source as operation_source,
        trades.problem as unreadable,
        coalesce(trades.result_xdr, {{ form('no_bytes') }}) as result_xdr
    from ({{ lake('trades', only) }}) as trades
    cross join {{ ref('source_scopes') }} as scopes
    where scopes.is_judged and scopes.reads = 'trades' and trades.ledger_sequence >= scopes.projected_from_ledger
    {{ in_full_batches('trades.ledger_sequence') }}
),

rows_of_trades as (
    select
        source, ledger_sequence, tx_hash, op_index, cast(null as bigint) as event_index, item_index,
        cast(null as text) as contract_id, operation_source, row_kind, coalesce(unreadable, problem) as problem, field_values
    from ({{ udf_rows(
        'decode_trades', 'trade_results',
        keep=['source', 'ledger_sequence', 'tx_hash', 'op_index', 'operation_source', 'unreadable'],
        arguments=['result_xdr'],
    ) }}) as decoded_trades
),
{% endmacro %}


{% macro decoded_calls(only) %}
-- A call to a source's contract can sit anywhere in an operation's authorisation trees.
candidate_calls as (
    select
        gate.source as source,
        gate.contract_id as contract_id,
        calls.ledger_sequence as ledger_sequence,
        calls.tx_hash as tx_hash,
        calls.op_index as op_index,
        calls.problem as unreadable,
        coalesce(calls.body_xdr, {{ form('no_bytes') }}) as body_xdr
    from calls
    cross join gate
    where gate.reads = 'calls' and calls.ledger_sequence >= gate.projected_from_ledger
),

rows_of_calls as (
    select
        source, ledger_sequence, tx_hash, op_index, cast(null as bigint) as event_index, item_index,
        contract_id, cast(null as text) as operation_source, row_kind, coalesce(unreadable, problem) as problem, field_values
    from ({{ udf_rows(
        'decode_calls', 'candidate_calls',
        keep=['source', 'ledger_sequence', 'tx_hash', 'op_index', 'contract_id', 'unreadable'],
        arguments=['source', 'contract_id', 'body_xdr'],
    ) }}) as decoded_calls
),
{% endmacro %}
