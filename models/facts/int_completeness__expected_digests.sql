-- One row per part and ledger: how many rows the decoders derive from the lake, and the sum of their keyed hashes.
-- A sum, unlike an XOR, changes when a row is there twice. `fingerprint` has no key, and only goes into the record.

{{ config(meta={'columns': {
    'span_first': 'bigint', 'source': 'text', 'part': 'text', 'ledger_sequence': 'bigint', 'row_count': 'bigint',
    'filtered_count': 'bigint', 'claimed_count': 'bigint', 'digest': 'bigint', 'fingerprint': 'bigint',
}}) }}

with digests as (
    select
        source,
        part,
        ledger_sequence,
        cast(count(*) filter (where is_stored) as bigint) as row_count,
        cast(count(*) filter (where not is_stored) as bigint) as filtered_count,
        cast(count(*) filter (where is_stored and is_claimed) as bigint) as claimed_count,
        coalesce({{ form('digest', 'case when is_stored then ' ~ keyed_hash('row_text') ~ ' end') }}, 0) as digest,
        coalesce({{ form('digest', 'case when is_stored then ' ~ form('quick_hash', 'row_text') ~ ' end') }}, 0) as fingerprint
    from {{ ref('int_completeness__expected_rows') }}
    group by source, part, ledger_sequence
)

select
    spans.span_first as span_first,
    digests.*
from digests
inner join (
    select distinct span_first, ledger_sequence as staged_ledger from {{ ref('stg_completeness__ledgers') }}
) as staged on digests.ledger_sequence = staged.staged_ledger
inner join {{ ref('int_completeness__batch') }} as spans on staged.span_first = spans.span_first
where coalesce({{ form('position', 'spans.parts', "concat(',', digests.part, ',')") }}, 1) > 0
