{# For each family of sources, the CTEs that end in `decoded_<family>`. #}

{% macro decoded_types() %}
    {{ return({
        'source': 'text', 'ledger_sequence': 'bigint', 'tx_index': 'bigint', 'tx_hash': 'text', 'op_index': 'bigint',
        'event_index': 'bigint', 'item_index': 'bigint', 'contract_id': 'text', 'row_kind': 'text', 'problem': 'text',
        'stage': 'bigint', 'given_source': 'text', 'event_type_number': 'bigint', 'has_succeeded': 'boolean', 'is_claimed': 'boolean',
    }) }}
{% endmacro %}

{% macro no_decoded_rows() %}
    {{ return(no_rows(dict(decoded_types(), field_values='Array(Nullable(String))' if target.type == 'clickhouse' else 'text[]'))) }}
{% endmacro %}

{# The first ten keep their names, unless they are given as SQL or as none. #}
{% macro decoded_columns(given) -%}
        {%- for name, type in decoded_types().items() %}
        {%- set value = given.get(name, name if loop.index <= 10 else {'is_claimed': 'false', 'has_succeeded': 'true'}.get(name)) %}
        {{ name if value == name else 'cast(' ~ (value or 'null') ~ ' as ' ~ type ~ ') as ' ~ name }}{{ ',' if not loop.last }}
        {%- endfor %}
{%- endmacro %}

{% macro decoded_events(family, staged) -%}
-- A transaction's own events, its fees, reach only the sources that ask for them.
single_events as (
    select
        owners.source as source,
        owners.decoder as decoder,
        case when events.origin = 'fee' then 'fee' else owners.role end as role,
        {%- for name in ['ledger_sequence', 'tx_index', 'tx_hash', 'is_successful', 'op_index', 'event_index', 'stage', 'contract_id', 'event_type', 'topics_xdr', 'data_xdr'] %}
        events.{{ name }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ staged.events }} as events
    {%- if family.has_open_source %}
    inner join (
        select * from owned
        union all
        select
            sources.*,
            emitters.contract_id as contract_id,
            sources.default_role as role,
            cast(null as text) as tokens
        from sources as sources
        cross join (select distinct coalesce(contract_id, '') as contract_id from {{ staged.events }}) as emitters
        where sources.takes_all_contracts
    ) as owners on coalesce(events.contract_id, '') = owners.contract_id
    {%- else %}
    inner join owned as owners on events.contract_id = owners.contract_id
    {%- endif %}
    where
        owners.family = 'events'
        and events.ledger_sequence between owners.first_ledger and owners.last_ledger
        and (events.origin <> 'fee' or owners.reads_fee_events)
        and not (
            owners.takes_contract_events_only
            and (events.event_type <> 1 or events.contract_id is null or {{ form('array_size', 'events.topics_xdr') }} = 0)
        )
),

decoded_events as (
    select
        {{- decoded_columns({'stage': 'stage', 'event_type_number': 'event_type', 'has_succeeded': 'is_successful'}) }},
        field_values
    from (
    {{ udf_rows('decode_events', 'single_events',
        ['source', 'ledger_sequence', 'tx_index', 'tx_hash', 'is_successful', 'op_index', 'event_index', 'stage', 'contract_id', 'event_type'],
        ['decoder', 'role', 'topics_xdr', 'data_xdr'], ['row_kind', 'item_index', 'problem', 'field_values']) }}
    ) as decoded
)
{%- endmacro %}

{% macro decoded_event_groups(family, staged) -%}
{%- set place = ['source', 'role', 'tokens', 'ledger_sequence', 'tx_index', 'tx_hash', 'op_index', 'contract_id'] -%}
-- Events that form a row together reach the decoder together.
event_groups as (
    select
        {%- for name in place %}
        {{ 'owned' if loop.index <= 3 else 'events' }}.{{ name }} as {{ name }},
        {%- endfor %}
        owned.reads_changed_keys as needs_call,
        {{ form('ordered_array', 'events.event_index', 'events.event_index') }} as event_indexes,
        {{ form('ordered_array', form('joined_bytes', 'events.topics_xdr'), 'events.event_index') }} as grouped_topics,
        {{ form('ordered_array', 'coalesce(events.data_xdr, ' ~ form('no_bytes') ~ ')', 'events.event_index') }} as grouped_data
    from {{ staged.events }} as events
    inner join owned on events.contract_id = owned.contract_id
    where
        owned.family = 'event_groups'
        and events.ledger_sequence between owned.first_ledger and owned.last_ledger
        and events.origin <> 'fee'
    group by 1, 2, 3, 4, 5, 6, 7, 8, 9
),

whole_groups as (
    select
        {%- for name in place + ['event_indexes', 'grouped_topics', 'grouped_data'] %}
        event_groups.{{ name }} as {{ name }},
        {%- endfor %}
        {%- if plan().reads_changed_keys %}
        coalesce(case when event_groups.needs_call then calls.body_xdr end, {{ form('no_bytes') }}) as call_xdr,
        coalesce(changed.keys_xdr, {{ form('no_byte_arrays') }}) as changed_keys_xdr
    from event_groups
    left join (select * from {{ staged.operations }} where body_xdr is not null) as calls
        on
            event_groups.ledger_sequence = calls.ledger_sequence
            and event_groups.tx_hash = calls.tx_hash
            and event_groups.op_index = calls.op_index
    left join (
        select ledger_sequence, tx_hash, op_index, contract_id, {{ form('ordered_array', 'key_xdr', 'key_xdr') }} as keys_xdr
        from {{ staged.changed_keys }}
        where contract_id is null or contract_id in (select owned.contract_id from owned where owned.reads_changed_keys)
        group by ledger_sequence, tx_hash, op_index, contract_id
    ) as changed
        on
            event_groups.ledger_sequence = changed.ledger_sequence
            and event_groups.tx_hash = changed.tx_hash
            and event_groups.op_index = changed.op_index
            and event_groups.contract_id = coalesce(changed.contract_id, event_groups.contract_id)
        {%- else %}
        {{ form('no_bytes') }} as call_xdr,
        {{ form('no_byte_arrays') }} as changed_keys_xdr
    from event_groups
        {%- endif %}
),

decoded_event_groups as (
    select
        {{- decoded_columns({'event_index': 'event_position'}) }},
        field_values
    from (
    {{ udf_rows('decode_event_groups', 'whole_groups', ['source', 'ledger_sequence', 'tx_index', 'tx_hash', 'op_index', 'contract_id'],
        ['source', 'role', 'contract_id', 'tokens', 'event_indexes', 'grouped_topics', 'grouped_data', 'call_xdr', 'changed_keys_xdr'],
        ['row_kind', 'event_position', 'item_index', 'problem', 'field_values']) }}
    ) as decoded
)
{%- endmacro %}

{% macro decoded_calls(family, staged) -%}
-- A call to a source's contract can sit anywhere in an operation's authorisation trees.
candidate_calls as (
    select
        owned.source as source,
        owned.contract_id as contract_id,
        {%- for name in ['ledger_sequence', 'tx_index', 'tx_hash', 'op_index'] %}
        calls.{{ name }} as {{ name }},
        {%- endfor %}
        calls.problem as unreadable,
        calls.body_xdr as body_xdr
    from {{ staged.operations }} as calls
    cross join owned
    where
        owned.family = 'calls'
        and calls.ledger_sequence between owned.first_ledger and owned.last_ledger
        and calls.body_xdr is not null
),

-- Anyone can put anything in such a tree. So a nested call that does not decode is passed over, and one whose
-- contract emitted no event is only claimed: an indexer may store it or not.
decoded_calls as (
    select
        {{- decoded_columns({
            'event_index': none, 'problem': 'coalesce(unreadable, problem)',
            'is_claimed': 'is_nested and (ledger_sequence, tx_hash, contract_id) not in (
            select events.ledger_sequence, events.tx_hash, events.contract_id from ' ~ staged.events ~ " as events
            where events.tx_hash is not null and events.contract_id in (select owned.contract_id from owned where owned.family = 'calls')
        )",
        }) }},
        field_values
    from (
    {{ udf_rows('decode_calls', 'candidate_calls', ['source', 'ledger_sequence', 'tx_index', 'tx_hash', 'op_index', 'contract_id', 'unreadable'],
        ['source', 'contract_id', 'body_xdr'], ['row_kind', 'item_index', 'problem', 'field_values', 'is_nested']) }}
    ) as decoded
    where problem is null or not is_nested
)
{%- endmacro %}

{% macro decoded_by_own_udf(family, staged) -%}
{{ family.name }}_inputs as (
    {{ stellar_completeness[family.inputs](family, staged) }}
),

decoded_{{ family.name }} as materialized (
    select
        {{- decoded_columns({
            'op_index': 'coalesce(given_op_index, op_index)', 'contract_id': none, 'row_kind': "'" ~ family.row_kind ~ "'",
            'problem': 'coalesce(unreadable, problem)', 'given_source': 'given_source',
        }) }}
        {%- for name in family.columns %},
        {{ name }}
        {%- endfor %}
    from (
    {{ udf_rows(family.udf, family.name ~ '_inputs',
        ['source', 'ledger_sequence', 'tx_index', 'tx_hash', 'given_op_index', 'given_source', 'unreadable'],
        family.arguments, ['op_index', 'event_index', 'item_index', 'problem'] + family.columns) }}
    ) as decoded
)
{%- endmacro %}

{# Where on chain a decoded row is from, in the other forms that a layout can ask for. Ids count transactions from 1.
   SEP-35 counts operations from 1 too, and RPC from 0. RPC gives fee events the places before and after all others. #}
{% macro position_column(name) -%}
    {{ {
        'is_successful': 'has_succeeded',
        'operation_source': 'given_source',
        'event_type': "case event_type_number when 0 then 'system' when 1 then 'contract' else 'diagnostic' end",
        'ledger_id': 'ledger_sequence * 4294967296',
        'transaction_id': 'ledger_sequence * 4294967296 + (tx_index + 1) * 4096',
        'operation_id': 'ledger_sequence * 4294967296 + (tx_index + 1) * 4096 + op_index + 1',
        'event_id': "concat(
            lpad(cast(ledger_sequence * 4294967296 + case stage
                when 0 then 0
                when 2 then cast(1048575 as bigint) * 4096
                else (tx_index + 1) * 4096 + coalesce(op_index, 4095)
            end as text), 19, '0'),
            '-', lpad(cast(event_index as text), 10, '0')
        )",
    }.get(name, name) }} as {{ name }}
{%- endmacro %}
