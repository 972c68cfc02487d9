-- Stands for whatever your indexer builds from the same ledgers.

select
    cast(ledger as bigint) as ledger,
    tx_hash,
    cast(op_index as bigint) as fill_number,
    cast(base_amount as hugeint) as sold,
    cast(quote_amount as hugeint) as bought
from read_csv('trades.csv', all_varchar = true)
where source = 'sdex'
