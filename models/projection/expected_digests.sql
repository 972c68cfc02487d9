-- One row per target and ledger: how many rows the decoders re-derive from the lake, and the sum of their hashes.
-- A sum, unlike an XOR, changes when a row is there twice. Target 0 counts the events that did not decode.

-- depends_on: {{ ref('source_contracts') }} {{ ref('source_scopes') }} {{ ref('copied_ledgers') }}
{{ config(materialized='ranged') }}
{{- for_ranges(ranges_between('first_projected_ledger', 'tip_ledger', ref('decode_ranges')), reuse=true) }}

with {{ expected_rows() }}

select
    {{ range_start('ledger_sequence') }} as range_start,
    source,
    cast(target_id as bigint) as target_id,
    ledger_sequence,
    cast(count(row_text) as bigint) as row_count,
    cast(count(*) - count(row_text) as bigint) as filtered_count,
    coalesce({{ form('digest', form('row_hash', 'row_text')) }}, 0) as digest
from expected_rows
group by source, target_id, ledger_sequence
