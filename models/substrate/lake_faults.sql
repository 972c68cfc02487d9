-- One row per run of ledgers in which the lake cannot be relied on. `affects` says for whom: every source, or
-- those that read operations, events or a call's changed keys.

with run as (
    select * from {{ ref('completeness_run') }}
),

conflicts as (
    select * from {{ ref('copied_ledgers') }}
    where is_conflicting
),

-- The bounds of the scan stand in as edges, so that an empty, head-cut or tail-cut lake shows as a gap.
bounds as (
    select first_chain_ledger - 1 as bound from run
    union all
    select last_chain_ledger + 1 as bound from run
),

edges as (
    select
        ledger_sequence,
        ledger_hash,
        previous_hash,
        is_linked_below,
        false as is_bound
    from {{ ref('chain_edges') }}
    union all
    select
        bound as ledger_sequence,
        cast(null as text) as ledger_hash,
        cast(null as text) as previous_hash,
        false as is_linked_below,
        true as is_bound
    from bounds
),

junctions as (
    select
        edges.*,
        lag(ledger_sequence, 1, null) over chain_order as ledger_below,
        lag(ledger_hash, 1, null) over chain_order as hash_below,
        lag(is_bound, 1, null) over chain_order as is_first
    from edges
    window chain_order as (order by ledger_sequence asc, is_linked_below desc)
),

ledger_faults as (
    select
        'conflicting_ledger' as kind,
        ledger_sequence,
        affects,
        lake_table as target,
        cast(null as bigint) as counted,
        cast(null as bigint) as held,
        concat('The lake holds differing versions in ', lake_table, ', and none is the latest.') as detail
    from conflicts
    union all
    select
        'census_mismatch' as kind,
        first_ledger as ledger_sequence,
        affects,
        lake_table as target,
        counted,
        held,
        concat('The lake''s rows in ', lake_table, ' do not add up to the census.') as detail
    from {{ ref('census_faults') }}
    where fault = 'mismatch' and first_ledger not in (select conflicts.ledger_sequence from conflicts)
    union all
    select
        case when fault = 'hash' then 'conflicting_ledger' else 'census_mismatch' end as kind,
        ledger_sequence,
        case when fault = 'events' then 'events' else 'all' end as affects,
        {{ typed_literal(plan().layout.ingest_log if execute else none, 'text') }} as target,
        case when fault = 'events' then counted end as counted,
        case when fault = 'events' then held end as held,
        case fault
            when 'hash' then 'The ingest log and the lake give different ledger hashes.'
            when 'events' then 'The ingest log and the lake count different numbers of events.'
            else 'The ingest log has no row, so the indexer may have skipped a transaction it could not read.'
        end as detail
    from {{ ref('ingest_log_faults') }}
),

numbered_faults as (
    select
        ledger_faults.*,
        ledger_sequence - dense_rank() over (partition by detail order by ledger_sequence) as stretch
    from ledger_faults
),

-- The null row keeps a wrong anchor in the join when no anchor is right.
right_anchors as (
    select first_ledger, last_ledger from {{ ref('anchors') }} where is_match
    union all
    select cast(null as bigint) as first_ledger, cast(null as bigint) as last_ledger
),

-- A wrong hash discredits the whole stretch of chain around it, as far as the nearest hashes that are right.
wrong_anchors as (
    select
        coalesce(max(good.last_ledger) filter (where good.last_ledger < wrong.first_ledger) + 1, 0) as first_ledger,
        coalesce(
            min(good.first_ledger) filter (where good.first_ledger > wrong.last_ledger) - 1,
            {{ last_possible_ledger() }}
        ) as last_ledger,
        wrong.first_ledger as anchor_ledger,
        wrong.origin as origin,
        wrong.trusted_hash as trusted_hash,
        wrong.lake_hash as lake_hash
    from {{ ref('anchors') }} as wrong
    cross join right_anchors as good
    where not wrong.is_match
    group by wrong.first_ledger, wrong.origin, wrong.trusted_hash, wrong.lake_hash
)

select
    {{ lake_fault(
        kind="'missing_ledger'",
        first_ledger='ledger_below + 1',
        last_ledger='ledger_sequence - 1',
        detail="'These ledgers are absent from the lake.'",
    ) }}
from junctions
where not is_linked_below and ledger_sequence > ledger_below + 1
union all
select
    {{ lake_fault(
        kind="'broken_link'",
        first_ledger='ledger_sequence',
        last_ledger='ledger_sequence',
        expected='hash_below',
        served='previous_hash',
        detail="'This ledger does not carry the hash of the one before it.'",
    ) }}
from junctions
where
    not (is_linked_below or is_bound or is_first)
    and ledger_sequence = ledger_below + 1
    and not coalesce(previous_hash = hash_below, false)
    and ledger_sequence not in (select conflicts.ledger_sequence from conflicts where conflicts.affects = 'all')
    and ledger_below not in (select conflicts.ledger_sequence from conflicts where conflicts.affects = 'all')
union all
select
    {{ lake_fault(
        kind='kind',
        first_ledger='min(ledger_sequence)',
        last_ledger='max(ledger_sequence)',
        affects='affects',
        target='target',
        expected='cast(sum(counted) as text)',
        served='cast(sum(held) as text)',
        detail='detail',
    ) }}
from numbered_faults
group by kind, affects, target, detail, stretch
union all
select
    {{ lake_fault(
        kind="'hash_mismatch'",
        first_ledger='ledger_sequence',
        last_ledger='ledger_sequence',
        affects="case when fault = 'events' then 'events' else 'all' end",
        tx_hash='tx_hash',
        contract_id='contract_id',
        detail='detail',
    ) }}
from {{ ref('hash_faults') }}
where fault in ('ledger', 'events')
union all
select
    {{ lake_fault(
        kind="'anchor_mismatch'",
        first_ledger='first_ledger',
        last_ledger='last_ledger',
        expected='trusted_hash',
        served='lake_hash',
        detail="concat('Ledger ', anchor_ledger, ' of this chain does not have the hash from ', origin, '.')",
    ) }}
from wrong_anchors
