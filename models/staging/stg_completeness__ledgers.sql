-- One row per ledger header in the batch, with the span that it is in. Versions that conflict have a row each.

select
    spans.span_first as span_first,
    ledgers.ledger_sequence as ledger_sequence,
    ledgers.ledger_hash as ledger_hash,
    ledgers.previous_hash as previous_hash,
    ledgers.closed_at as closed_at,
    ledgers.event_count as event_count,
    {{ form('null_bytes') if plan().lake.is_staged_in_sql else 'ledgers.header_xdr' }} as header_xdr
from {{ staged(source('lake', 'ledgers'), 'ledgers') }} as ledgers
inner join {{ ref('int_completeness__batch') }} as spans
    on ledgers.ledger_sequence - ledgers.ledger_sequence % {{ plan().range_size }} = spans.range_start
where ledgers.ledger_sequence between spans.span_first and spans.span_last
