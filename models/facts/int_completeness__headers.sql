-- One row per ledger at which a linked stretch of the chain starts or ends. Each span starts and ends one, so that a
-- seam is checked like any other link. Between a start and the next end, every ledger is present and carries the hash
-- of the one before it. A run that compares headers with an archive, an ingest log or served times keeps them all.

with linked as (
    select
        span_first,
        ledger_sequence,
        ledger_hash,
        previous_hash,
        closed_at,
        event_count,
        cast(coalesce(
            lag(ledger_sequence, 1, null) over chain_order = ledger_sequence - 1
            and lag(ledger_hash, 1, null) over chain_order = previous_hash,
            false
        ) as boolean) as is_linked_below,
        cast(coalesce(
            lead(ledger_sequence, 1, null) over chain_order = ledger_sequence + 1
            and lead(previous_hash, 1, null) over chain_order = ledger_hash,
            false
        ) as boolean) as is_linked_above
    from {{ ref('stg_completeness__ledgers') }}
    window chain_order as (partition by span_first order by ledger_sequence, ledger_hash, previous_hash)
)

select * from linked
where
    not (is_linked_below and is_linked_above)
    or ledger_sequence >= (
        select max(run.first_whole_ledger) from {{ ref('int_completeness__run') }} as run where run.keeps_every_header
    )
