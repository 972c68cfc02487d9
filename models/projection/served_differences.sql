-- The served side, read afresh in every run and digested where it lives, in one statement per batch and so in one
-- snapshot. By `record_type`:
--   ledger  a target's ledger whose count or digest is not the expected one
--   row     a served row of one of the first such ledgers
--   range   a target's totals in a range
--   table   a table's rows in the batch before any filter, by the source that they name

{{ config(materialized='ranged') }}
{#- Digests need little memory, so batches are larger, except where they would hold a Postgres snapshot for long. #}
{%- set scale = 1 if plan().served.engine == 'postgres' else 8 %}
{{- for_ranges(ranges_between('first_projected_ledger', 'tip_ledger'), reuse=false, scale=scale) }}
{%- set columns = {
    'record_type': 'text', 'target_id': 'bigint', 'ledger_sequence': 'bigint', 'expected_count': 'bigint',
    'served_count': 'bigint', 'digest': 'bigint', 'difference_number': 'bigint', 'row_text': 'text', 'tx_hash': 'text',
    'op_index': 'text', 'event_index': 'text', 'contract_id': 'text', 'served_source': 'text',
} %}
{%- set expected -%}
    select target_id, ledger_sequence, row_count, digest
    from {{ ref('expected_digests') }}
    where target_id > 0 and row_count > 0 and {{ in_batch('ledger_sequence') }}
{%- endset %}
{%- set gate %}
    select source, contract_id from {{ ref('source_contracts') }}
    where source in ('{{ plan().targets | selectattr('gated_by') | map(attribute='source') | unique | join("', '") }}')
{%- endset %}

{% if plan().targets -%}
{%- set forms = served_forms() -%}
{%- set comparison -%}
with {{ comparison_inputs(expected, gate) }},

served_rows as {{ forms.read_at_each_use }} (
    {{ served_rows() | trim }}
),

both_sides as (
    select
        target_id,
        ledger_sequence,
        row_count as expected_count,
        digest as expected_digest,
        cast(0 as bigint) as served_count,
        cast(0 as bigint) as served_digest
    from expected
    union all
    select
        target_id,
        ledger_sequence,
        cast(0 as bigint) as expected_count,
        cast(0 as bigint) as expected_digest,
        cast(count(*) as bigint) as served_count,
        {{ forms.digest.format(forms.row_hash.format('row_text')) }} as served_digest
    from served_rows
    group by target_id, ledger_sequence
),

compared as {{ forms.read_once }} (
    select
        target_id,
        ledger_sequence,
        max(expected_count) as expected_rows,
        max(expected_digest) as expected_sum,
        max(served_count) as served_rows,
        max(served_digest) as served_sum
    from both_sides
    group by target_id, ledger_sequence
),

differing as {{ forms.read_once }} (
    select
        compared.*,
        row_number() over (partition by target_id order by ledger_sequence) as difference_number
    from compared
    where expected_rows <> served_rows or expected_sum <> served_sum
)

select
    {{ select_list(columns, {
        'record_type': "'ledger'", 'target_id': 'target_id', 'ledger_sequence': 'ledger_sequence',
        'expected_count': 'expected_rows', 'served_count': 'served_rows', 'difference_number': 'difference_number',
    }) }}
from differing
union all
select
    {{ select_list(columns, {
        'record_type': "'row'", 'target_id': 'target_id', 'ledger_sequence': 'ledger_sequence', 'row_text': 'row_text',
        'tx_hash': 'tx_hash', 'op_index': 'op_index', 'event_index': 'event_index', 'contract_id': 'contract_id',
    }) }}
from served_rows
where
    {{ forms.any_of.format('ledger_sequence', 'select ledger_sequence from differing where difference_number <= ' ~ plan().detail_ledgers) }}
    and (target_id, ledger_sequence) in (
        select target_id, ledger_sequence from differing where difference_number <= {{ plan().detail_ledgers }}
    )
union all
select
    {{ select_list(columns, {
        'record_type': "'range'", 'target_id': 'target_id', 'ledger_sequence': 'range_start',
        'expected_count': 'sum(expected_rows)', 'served_count': 'sum(served_rows)', 'digest': forms.digest.format('served_sum'),
    }) }}
from (select compared.*, {{ range_start('ledger_sequence') }} as range_start from compared) as ranged
group by target_id, range_start
union all
select
    {{ select_list(columns, {
        'record_type': "'table'", 'target_id': 'target_id', 'served_count': 'row_count', 'served_source': 'served_source',
    }) }}
from ({{ served_table_counts() }}
) as table_counts
{%- endset -%}
{{ ask_served(comparison, columns, comparison_parameter(expected, gate)) }}
{%- else -%}
-- No served table is compared in this run.
{{ literal_rows(columns, []) }}
{%- endif %}
