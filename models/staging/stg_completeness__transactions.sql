-- One row per transaction in the batch, failed ones too. StellarIndex's lake does not hold their bytes.

select
    ledger_sequence,
    tx_index,
    tx_hash,
    is_successful,
    {%- for name in ['envelope_xdr', 'result_xdr', 'events_xdr'] %}
    {{ form('null_bytes') if plan().lake.is_staged_in_sql else name }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ staged(source('lake', 'transactions'), 'transactions') }}
