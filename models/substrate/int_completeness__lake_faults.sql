-- One row per run of ledgers in which the lake cannot be relied on. `affects` says for whom: every source, or
-- those that read operations, events, fee events or a call's changed keys.

with run as (
    select * from {{ ref('int_completeness__run') }}
),

staged_faults as (
    select * from {{ after_staging('ledger_faults') }} as faults
    where {{ in_run('faults', 'last_ledger') }}
),

conflicts as (
    select first_ledger as conflicting_ledger, affects from staged_faults where fault = 'conflict'
),

-- The bounds of the run stand in as edges, so that an empty, head-cut or tail-cut lake shows as a gap.
edges as (
    select
        ledger_sequence,
        ledger_hash,
        previous_hash,
        is_linked_below,
        false as is_bound
    from {{ after_staging('headers') }} as headers
    where not (is_linked_below and is_linked_above) and {{ in_run('headers', 'last_ledger') }}
    union all
    select first_ledger - 1, null, null, false, true from run
    union all
    select last_ledger + 1, null, null, false, true from run
),

junctions as (
    select
        edges.*,
        lag(ledger_sequence, 1, null) over chain_order as ledger_below,
        lag(ledger_hash, 1, null) over chain_order as hash_below,
        lag({{ form('nullable', 'is_bound') }}, 1, null) over chain_order as is_first
    from edges
    window chain_order as (order by ledger_sequence, ledger_hash, previous_hash)
),

broken_links as (
    select * from junctions
    where
        not (is_linked_below or is_bound or is_first)
        and ledger_sequence = ledger_below + 1
        and not coalesce(previous_hash = hash_below, false)
        and ledger_sequence not in (select conflicting_ledger from conflicts where affects = 'all')
        and ledger_below not in (select conflicting_ledger from conflicts where affects = 'all')
),

ledger_faults as (
    select
        case when fault = 'conflict' then 'conflicting_ledger' else 'census_mismatch' end as kind,
        first_ledger as ledger_sequence,
        affects,
        lake_table as target,
        case when fault = 'census' then counted end as counted,
        case when fault = 'census' then held end as held,
        case
            when fault = 'conflict'
                then concat('The lake holds differing versions in ', lake_table, ', and none is the latest.')
            else concat('The lake''s rows in ', lake_table, ' do not add up to the census.')
        end as detail
    from staged_faults
    where
        fault = 'conflict'
        or (
            fault = 'census'
            and first_ledger not in (select conflicting_ledger from conflicts where conflicts.affects = 'all')
            and (first_ledger, affects) not in (select conflicting_ledger, conflicts.affects from conflicts)
        )
    union all
    select
        case when fault = 'hash' then 'conflicting_ledger' else 'census_mismatch' end as kind,
        ledger_sequence,
        case when fault = 'events' then 'events' else 'all' end as affects,
        (select run.ingest_log from run) as target,
        case when fault = 'events' then counted end as counted,
        case when fault = 'events' then held end as held,
        case fault
            when 'hash' then 'The ingest log and the lake give different ledger hashes.'
            when 'events' then 'The ingest log and the lake count different numbers of events.'
            else 'The ingest log has no row, so the indexer may have skipped a transaction it could not read.'
        end as detail
    from {{ ref('int_completeness__ingest_log_faults') }}
),

numbered_faults as (
    select
        ledger_faults.*,
        ledger_sequence - dense_rank() over (partition by detail order by ledger_sequence) as stretch
    from ledger_faults
),

-- The null row keeps a wrong anchor in the join when no anchor is right.
right_anchors as (
    select first_ledger, last_ledger from {{ ref('int_completeness__anchors') }} where is_match
    union all
    select cast(null as bigint) as first_ledger, cast(null as bigint) as last_ledger
),

-- Above the tip, a ledger that leads to a trusted hash is trusted too, and so is the hash that it carries.
contradictions as (
    select first_ledger, last_ledger, origin, trusted_hash, lake_hash
    from {{ ref('int_completeness__anchors') }}
    where not is_match
    union all
    select ledger_below as first_ledger, ledger_below as last_ledger, 'the trusted ledgers above it', previous_hash, hash_below
    from broken_links
    where
        ledger_sequence > (select run.tip_ledger from run)
        and ledger_sequence <= (select max(right_anchors.last_ledger) from right_anchors)
),

-- A wrong hash discredits the whole stretch of chain around it, as far as the nearest hashes that are right.
wrong_anchors as (
    select
        coalesce(max(good.last_ledger) filter (
            where good.last_ledger < wrong.first_ledger
            or (good.last_ledger = wrong.first_ledger and wrong.origin = 'the trusted ledgers above it')
        ) + 1, 0) as first_ledger,
        coalesce(min(good.first_ledger) filter (where good.first_ledger > wrong.last_ledger) - 1, 2147483646)
            as last_ledger,
        wrong.first_ledger as anchor_ledger,
        wrong.origin as origin,
        wrong.trusted_hash as trusted_hash,
        wrong.lake_hash as lake_hash
    from contradictions as wrong
    cross join right_anchors as good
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
from broken_links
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
        first_ledger='first_ledger',
        last_ledger='last_ledger',
        affects='affects',
        tx_hash='tx_hash',
        contract_id='contract_id',
        detail='detail',
    ) }}
from staged_faults
where fault = 'hash' and first_ledger not in (select conflicting_ledger from conflicts where conflicts.affects = 'all')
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
where first_ledger <= last_ledger
