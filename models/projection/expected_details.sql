-- The expected rows of the ledgers that are detailed, decoded from the lake a second time. Only digests are
-- kept for all other ledgers.

-- depends_on: {{ ref('source_contracts') }} {{ ref('source_scopes') }} {{ ref('copied_ledgers') }}
{{ config(materialized='ranged') }}
{%- set detailed = 'from ' ~ ref('differing_ledgers') ~ ' where is_detailed' %}
{%- set ranges -%}
    select
        {{ range_start('ledger_sequence') }} as range_start,
        min(ledger_sequence) as first_ledger,
        max(ledger_sequence) as last_ledger,
        1000 * count(distinct ledger_sequence) as weight,
        '' as range_key
    {{ detailed }}
    group by 1
{%- endset %}
{%- set columns = {
    'source': 'text', 'target_id': 'bigint', 'ledger_sequence': 'bigint', 'tx_hash': 'text', 'op_index': 'bigint',
    'event_index': 'bigint', 'contract_id': 'text', 'row_text': 'text',
} %}
{{- for_ranges(ranges, reuse=false, columns=columns) }}

with {{ expected_rows(only='select ledger_sequence ' ~ detailed) }}

select
    source,
    cast(target_id as bigint) as target_id,
    ledger_sequence,
    tx_hash,
    cast(op_index as bigint) as op_index,
    cast(event_index as bigint) as event_index,
    contract_id,
    row_text
from expected_rows
where
    row_text is not null
    and (source, cast(target_id as bigint), ledger_sequence) in (
        select source, target_id, ledger_sequence {{ detailed }}
    )
