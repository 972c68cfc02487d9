-- One row per distinct row that the two sides of a detailed ledger hold a different number of times. An expected
-- row that is absent and a served row that is unknown are `paired` if they share a key: the row was changed.

with both_sides as (
    select
        target_id,
        ledger_sequence,
        row_text,
        tx_hash,
        op_index,
        event_index,
        contract_id,
        1 as is_expected
    from {{ ref('expected_details') }}
    where target_id > 0
    union all
    select
        target_id,
        ledger_sequence,
        row_text,
        tx_hash,
        cast(op_index as bigint) as op_index,
        cast(event_index as bigint) as event_index,
        contract_id,
        0 as is_expected
    from {{ ref('served_differences') }}
    where
        record_type = 'row'
        and (target_id, ledger_sequence) in (
            select detailed.target_id, detailed.ledger_sequence
            from {{ ref('differing_ledgers') }} as detailed
            where detailed.is_detailed
        )
),

-- Each distinct row keeps the place of its first copy, preferring the chain's own.
counted as (
    select
        both_sides.*,
        cast(sum(is_expected) over copies as bigint) as expected_count,
        cast(sum(1 - is_expected) over copies as bigint) as served_count,
        row_number() over (
            partition by target_id, ledger_sequence, row_text
            order by is_expected desc, tx_hash asc, op_index asc, event_index asc
        ) as copy_number
    from both_sides
    window copies as (partition by target_id, ledger_sequence, row_text)
),

unmatched as (
    select
        counted.*,
        {{ key_of('row_text') }} as row_key,
        row_number() over (
            partition by
                target_id, ledger_sequence, {{ key_of('row_text') }}, expected_count > served_count, expected_count = 0
            order by row_text
        ) as pair_number
    from counted
    where copy_number = 1 and expected_count <> served_count
)

select
    this_row.target_id as target_id,
    this_row.ledger_sequence as ledger_sequence,
    this_row.tx_hash as tx_hash,
    this_row.op_index as op_index,
    this_row.event_index as event_index,
    this_row.contract_id as contract_id,
    this_row.row_text as row_text,
    this_row.expected_count as expected_count,
    this_row.served_count as served_count,
    other_row.row_text as paired_text
from unmatched as this_row
left join unmatched as other_row
    on
        this_row.target_id = other_row.target_id
        and this_row.ledger_sequence = other_row.ledger_sequence
        and this_row.row_key = other_row.row_key
        and this_row.pair_number = other_row.pair_number
        and this_row.row_key <> ''
        and (
            (this_row.expected_count > this_row.served_count and other_row.expected_count = 0)
            or (this_row.expected_count = 0 and other_row.expected_count > other_row.served_count)
        )
