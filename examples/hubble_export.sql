-- BigQuery SQL for the file that `stellar-completeness hubble-check` reads. Set the times, and save it as CSV.
-- Hubble may hold a trade twice, and gives amounts as floats of whole units.
with trades as (
    select distinct
        history_operation_id,
        `order`,
        selling_amount,
        buying_amount
    from `crypto-stellar.crypto_stellar.history_trades`
    where
        ledger_closed_at >= timestamp '2026-08-06 00:00:00+00'
        and ledger_closed_at < timestamp '2026-08-07 00:00:00+00'
        and selling_amount > 0
        and buying_amount > 0
)

select
    history_operation_id >> 32 as ledger_sequence,
    count(*) as trade_count,
    sum(cast(round(selling_amount * 10000000) as numeric)) as selling_stroops,
    sum(cast(round(buying_amount * 10000000) as numeric)) as buying_stroops
from trades
group by ledger_sequence
order by ledger_sequence
