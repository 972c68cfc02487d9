-- One row per row that a target should hold in the staged batch, as text. `is_stored` is false where the layout's
-- write filter says that the indexer stores nothing. The part `source/` holds what did not decode.

{{ config(materialized='working_view') }}
{%- set staged = {
    'ledgers': ref('stg_completeness__ledgers'), 'transactions': ref('stg_completeness__transactions'),
    'operations': ref('stg_completeness__operations'), 'events': ref('stg_completeness__events'),
    'changed_keys': ref('stg_completeness__changed_keys'), 'census': ref('stg_completeness__census'),
} %}

-- The sources of which some span of the batch lacks a part.
with sources as materialized (
    select
        scopes.source as source,
        scopes.family as family,
        scopes.decoder as decoder,
        scopes.default_role as default_role,
        scopes.reads_changed_keys as reads_changed_keys,
        scopes.reads_fee_events as reads_fee_events,
        scopes.takes_all_contracts as takes_all_contracts,
        scopes.takes_contract_events_only as takes_contract_events_only,
        run.passphrase as passphrase,
        greatest(min(spans.span_first), scopes.projected_from_ledger) as first_ledger,
        least(max(spans.span_last), scopes.tip_ledger) as last_ledger
    from {{ ref('int_completeness__scopes') }} as scopes
    cross join {{ ref('int_completeness__run') }} as run
    cross join {{ ref('int_completeness__batch') }} as spans
    where
        scopes.is_judged
        and coalesce({{ form('position', 'spans.parts', "concat(',', scopes.source, '/')") }}, 1) > 0
    group by 1, 2, 3, 4, 5, 6, 7, 8, 9, scopes.projected_from_ledger, scopes.tip_ledger
),

owned as materialized (
    select
        sources.*,
        gate.contract_id as contract_id,
        gate.role as role,
        gate.tokens as tokens
    from sources
    inner join {{ ref('int_completeness__gate') }} as gate on sources.source = gate.source
    where not sources.takes_all_contracts
),

closings as materialized (
    select
        ledger_sequence as closed_ledger,
        max(closed_at) as closed_at
    from {{ staged.ledgers }}
    group by ledger_sequence
)
{%- for family in plan().families %},

{{ stellar_completeness['decoded_by_own_udf' if family.udf else 'decoded_' ~ family.name](family, staged) }}
{%- endfor %}
{%- for rows in plan().decoded %},

{{ rows.name }} as (
    select
        is_claimed,
        {%- for name in (['ledger_sequence', 'tx_hash', 'op_index', 'event_index', 'contract_id'] + rows.positions) | unique %}
        {{ position_column(name) }}{{ ',' if rows.fields or not loop.last }}
        {%- endfor %}
{{ rows.fields | join(',\n') }}
    from decoded_{{ rows.family }}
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
{%- for family in plan().families %}
union all
select source, concat(source, '/'), ledger_sequence, tx_hash, op_index, event_index, contract_id, true, false, problem
from decoded_{{ family.name }}
where problem is not null
{%- endfor %}
