-- One row per span, contract and shape of event that decodes as that of a source's pool. Only a run that has not seen
-- the factories' whole history looks for them. `factory_id` is set where the contract's address follows from that
-- factory and two tokens that moved in the same operation, which proves that it is one of the pools.

with events as (
    select * from {{ ref('stg_completeness__events') }}
    where
        origin = 'call'
        and ledger_sequence >= (
            select max(run.first_whole_ledger) from {{ ref('int_completeness__run') }} as run where run.seeks_pools
        )
),

-- No pool is told by a `transfer`, and most events are one.
candidates as (
    select * from events
    where topics_xdr[1] <> {{ form('literal_bytes', '0000000f000000087472616e73666572') }}
    {{ in_full_batches('ledger_sequence') }}
),

sighted as materialized (
    {{ udf_rows(
        'recognize_pools', 'candidates', ['ledger_sequence', 'tx_hash', 'contract_id'], ['topics_xdr', 'data_xdr'], ['source', 'shape'],
    ) }}
),

emitters as (
    select
        tx_hash as emitting_tx_hash,
        {{ form('ordered_text', 'contract_id', ',', 'contract_id') }} as emitters
    from (
        select distinct tx_hash, contract_id from events
        where tx_hash in (select sighted.tx_hash from sighted)
    ) as emitting
    group by tx_hash
),

sightings as (
    select
        spans.span_first as span_first,
        run.passphrase as passphrase,
        sighted.source as source,
        sighted.contract_id as contract_id,
        sighted.shape as shape,
        coalesce(emitters.emitters, '') as emitters,
        min(sighted.ledger_sequence) as first_ledger,
        max(sighted.ledger_sequence) as last_ledger
    from sighted
    inner join (
        select distinct span_first, ledger_sequence as staged_ledger from {{ ref('stg_completeness__ledgers') }}
    ) as spans on sighted.ledger_sequence = spans.staged_ledger
    left join emitters on sighted.tx_hash = emitters.emitting_tx_hash
    cross join {{ ref('int_completeness__run') }} as run
    group by 1, 2, 3, 4, 5, 6
)

select
    span_first,
    source,
    contract_id,
    shape,
    min(first_ledger) as first_ledger,
    max(last_ledger) as last_ledger,
    max(factory_id) as factory_id,
    max(tokens) as tokens
from (
    {{ udf_rows(
        'derive_pool', 'sightings', ['span_first', 'source', 'contract_id', 'shape', 'first_ledger', 'last_ledger'],
        ['passphrase', 'source', 'contract_id', 'emitters'], ['factory_id', 'tokens'],
    ) }}
) as derived
group by span_first, source, contract_id, shape
