-- One row per row that a target should hold in the staged batch, as text. `is_stored` is false where the layout's
-- write filter says that the indexer stores nothing. The part `source/` holds what did not decode.
-- noqa: disable=LT02

{{ config(materialized='working_view') }}
{%- set staged = staged_relations('ledgers', 'transactions', 'operations', 'census') %}

with {{ sources_to_decode() }},

decoded_rows as {{ 'materialized ' if target.type != 'clickhouse' }}(
    select * from {{ ref('int_completeness__decoded_rows') }}
),

closings as materialized (
    select
        ledger_sequence as closed_ledger,
        max(closed_at) as closed_at
    from {{ staged.ledgers }}
    group by ledger_sequence
)
{%- for family in plan().families if family.udf %},

{{ decoded_by_own_udf(family, staged) }}
{%- endfor %}
{%- for rows in plan().decoded %},

{{ rows.name }} as (
    select
        is_claimed,
        {%- for name in (['ledger_sequence', 'tx_hash', 'op_index', 'event_index', 'contract_id'] + rows.positions) | unique %}
        {{ position_column(name) }}{{ ',' if rows.fields or not loop.last }}
        {%- endfor %}
{{ rows.fields | join(',\n') }}
    from {{ rows.decoded }}
    {%- if 'closed_at' in rows.positions %}
    inner join closings on ledger_sequence = closed_ledger
    {%- endif %}
    where source = '{{ rows.source }}' and row_kind = '{{ rows.kind }}' and problem is null
)
{%- endfor %}

{{ no_rows(expected_columns()) }}
{%- for target in plan().targets %}
union all
select
    '{{ target.source }}' as source,
    '{{ target.part }}' as part,
    row_ledger_sequence,
    row_tx_hash,
    row_op_index,
    row_event_index,
    row_contract_id,
    cast(coalesce(row_is_stored, false) as boolean) as is_stored,
    cast(row_is_claimed as boolean) as is_claimed,
    {{ target.expected_text | indent(4) }} as row_text
from (
    -- {{ target.title }}: the rows that the chain implies
    {{ target.expected_sql | indent(4) }}
) as expected
{%- endfor %}
{%- for decoded in plan().decoded | map(attribute='decoded') | unique %}
union all
select source, concat(source, '/'), ledger_sequence, tx_hash, op_index, event_index, contract_id, true, false, problem
from {{ decoded }}
where problem is not null
{%- endfor %}
