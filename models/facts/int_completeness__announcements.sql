-- One row per contract that a source's factory announced, or per announcement that has a `problem` and so lost one.

with factory_events as (
    select
        factories.source as source,
        concat(factories.source, ':ANNOUNCEMENT') as decoder,
        factories.role as factory_role,
        events.contract_id as factory_id,
        events.ledger_sequence as ledger_sequence,
        events.tx_hash as tx_hash,
        events.op_index as op_index,
        events.event_index as event_index,
        events.topics_xdr as topics_xdr,
        events.data_xdr as data_xdr
    from {{ ref('stg_completeness__events') }} as events
    inner join ({{ factories() }}) as factories on events.contract_id = factories.contract_id
    {{ in_full_batches('events.ledger_sequence') }}
),

decoded as (
    {{ udf_rows(
        'decode_events', 'factory_events', ['source', 'factory_id', 'ledger_sequence', 'tx_hash', 'op_index', 'event_index'],
        ['decoder', 'factory_role', 'topics_xdr', 'data_xdr'], ['row_kind', 'problem', 'field_values'],
    ) }}
)

select
    spans.span_first as span_first,
    source,
    case when problem is null then field_values[1] end as contract_id,
    case when problem is null then field_values[2] end as role,
    case when problem is null then field_values[3] end as tokens,
    factory_id,
    ledger_sequence,
    tx_hash,
    op_index,
    event_index,
    problem
from decoded
inner join (
    select distinct span_first, ledger_sequence as staged_ledger from {{ ref('stg_completeness__ledgers') }}
) as spans on decoded.ledger_sequence = spans.staged_ledger
where row_kind = 'announcement' or problem is not null
