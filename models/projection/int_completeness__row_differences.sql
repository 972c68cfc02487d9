-- One row per distinct row that the two sides of a detailed ledger hold a different number of times. An expected
-- row that is absent and a served row that is unknown are `paired` if they share a key: the row was changed.
-- A row that is only claimed is expected as often as it is served.

with both_sides as materialized (
    select
        part,
        ledger_sequence,
        row_text,
        tx_hash,
        op_index,
        event_index,
        contract_id,
        1 as is_expected,
        case when is_claimed then 1 else 0 end as is_claimed
    from {{ ref('int_completeness__expected_details') }}
    where is_stored
    union all
    select
        part,
        ledger_sequence,
        row_text,
        tx_hash,
        cast(case when {{ form('is_number', 'op_index') }} then op_index end as bigint) as op_index,
        cast(case when {{ form('is_number', 'event_index') }} then event_index end as bigint) as event_index,
        contract_id,
        0 as is_expected,
        0 as is_claimed
    from {{ ref('int_completeness__served_details') }}
),

second_digests as (
    select
        part,
        ledger_sequence,
        sum(is_expected) as expected_count,
        sum(1 - is_expected) as served_count,
        coalesce({{ form('digest', 'case when is_expected = 1 then row_hash end') }}, 0) as expected_digest,
        coalesce({{ form('digest', 'case when is_expected = 0 then row_hash end') }}, 0) as served_digest
    from (select *, {{ keyed_hash('row_text') }} as row_hash from both_sides) as hashed
    group by part, ledger_sequence
),

-- A second look counts only if it finds what the first one did.
confirmed as (
    select
        differing.part as confirmed_part,
        differing.ledger_sequence as confirmed_ledger,
        differing.is_looked_at as is_looked_at
    from {{ ref('int_completeness__differing_ledgers') }} as differing
    inner join second_digests
        on differing.part = second_digests.part and differing.ledger_sequence = second_digests.ledger_sequence
    where
        differing.is_looked_at
        or (
            differing.expected_count = second_digests.expected_count
            and differing.expected_digest = second_digests.expected_digest
            and differing.served_count = second_digests.served_count
            and differing.served_digest = second_digests.served_digest
        )
),

-- Each distinct row keeps the place of its first copy, preferring the chain's own.
counted as (
    select
        both_sides.*,
        confirmed.is_looked_at as is_looked_at,
        cast(sum(is_expected) over copies as bigint) as chain_count,
        cast(sum(is_claimed) over copies as bigint) as claimed_count,
        cast(sum(1 - is_expected) over copies as bigint) as served_count,
        row_number() over (
            partition by part, ledger_sequence, row_text
            order by is_expected desc, tx_hash asc, op_index asc, event_index asc
        ) as copy_number
    from both_sides as both_sides
    inner join confirmed
        on both_sides.part = confirmed.confirmed_part and both_sides.ledger_sequence = confirmed.confirmed_ledger
    window copies as (partition by part, ledger_sequence, row_text)
),

distinct_rows as (
    select
        counted.*,
        greatest(chain_count - claimed_count, least(chain_count, served_count)) as expected_count,
        {{ form('split_part', 'row_text', form('character', 30), 1) }} as key_text
    from counted
    where
        (copy_number = 1 or part like '%/')
        and (chain_count <> served_count or is_looked_at)
),

unmatched as materialized (
    select
        distinct_rows.*,
        row_number() over (
            partition by
                part, ledger_sequence, key_text, expected_count > served_count, expected_count < served_count and chain_count = 0
            order by row_text
        ) as pair_number
    from distinct_rows
)

select
    this_row.part as part,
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
        this_row.part = other_row.part
        and this_row.ledger_sequence = other_row.ledger_sequence
        and this_row.key_text = other_row.key_text
        and this_row.pair_number = other_row.pair_number
        and this_row.key_text <> ''
        and this_row.part not like '%/'
        and (
            (this_row.expected_count > this_row.served_count and other_row.chain_count = 0)
            or (this_row.chain_count = 0 and other_row.expected_count > other_row.served_count)
        )
