-- One row per transaction in the batch, failed ones too. StellarIndex's lake does not hold their bytes.

select
    ledger_sequence,
    tx_index,
    tx_hash,
    is_successful,
    {{ form('null_bytes') if plan().lake.is_staged_in_sql else 'envelope_xdr' }} as envelope_xdr,
    {{ form('null_bytes') if plan().lake.is_staged_in_sql else 'result_xdr' }} as result_xdr,
    {{ form('null_bytes') if plan().lake.is_staged_in_sql else 'events_xdr' }} as events_xdr
from {{ staged(source('lake', 'transactions'), 'transactions') }}
