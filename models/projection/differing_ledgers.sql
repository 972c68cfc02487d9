-- One row per target and ledger in which the served rows are not the expected ones, or (target 0) in which an
-- event did not decode. The first few of each are detailed row by row. A ledger whose own rows the lake has lost
-- or altered is left out: nothing can be expected of it, and the substrate claim has failed there already.

with differences as (
    select
        targets.source as source,
        served.target_id as target_id,
        served.ledger_sequence as ledger_sequence,
        served.expected_count as expected_count,
        served.served_count as served_count,
        served.difference_number <= {{ plan().detail_ledgers }} as has_served_rows
    from {{ ref('served_differences') }} as served
    inner join {{ ref('served_targets') }} as targets on served.target_id = targets.target_id
    where served.record_type = 'ledger'
    union all
    select
        source,
        target_id,
        ledger_sequence,
        row_count as expected_count,
        cast(0 as bigint) as served_count,
        true as has_served_rows
    from {{ ref('expected_digests') }}
    where target_id = 0
),

unsound as (
    select
        source as unsound_source,
        first_ledger,
        last_ledger
    from {{ ref('substrate_findings') }}
    where kind in ('missing_ledger', 'conflicting_ledger', 'census_mismatch', 'hash_mismatch')
)

select
    source,
    target_id,
    ledger_sequence,
    expected_count,
    served_count,
    has_served_rows
    and row_number() over (partition by source, target_id order by ledger_sequence) <= {{ plan().detail_ledgers }}
        as is_detailed
from differences
left join unsound
    on
        differences.source = unsound.unsound_source
        and differences.ledger_sequence between unsound.first_ledger and unsound.last_ledger
where unsound.unsound_source is null
