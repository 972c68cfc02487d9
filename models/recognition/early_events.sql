-- One row per batch, source and contract with events below the source's genesis: ledgers that the verdict would
-- leave out unseen. Events of classic operations do not count, as replayed history has them from the start.

{{ config(materialized='ranged') }}
{%- set owned -%}
    select gate.source as source, gate.contract_id as contract_id, scopes.genesis_ledger as genesis_ledger,
        scopes.needs_classic_events as needs_classic_events
    from {{ ref('source_contracts') }} as gate
    inner join {{ ref('source_scopes') }} as scopes on gate.source = scopes.source
    where scopes.is_judged and scopes.reads = 'events'
{%- endset %}
{%- set ranges -%}
{{ ranges_between('first_event_ledger', 'tip_ledger') }}
    and ranges.range_start in (
        select shapes.range_start
        from {{ ref('event_shapes') }} as shapes
        inner join ({{ owned }}) as owned on shapes.contract_id = owned.contract_id
        where shapes.first_ledger < owned.genesis_ledger
    )
{%- endset %}
{%- set columns = {'source': 'text', 'contract_id': 'text', 'first_ledger': 'bigint', 'last_ledger': 'bigint'} %}
{{- for_ranges(ranges, reuse=false, columns=columns) }}
-- depends_on: {{ ref('copied_ledgers') }}

{% if judges('events') -%}
with owned as (
    {{ owned }}
)

select
    owned.source as source,
    owned.contract_id as contract_id,
    min(events.ledger_sequence) as first_ledger,
    max(events.ledger_sequence) as last_ledger
from ({{ lake('events') }}) as events
inner join owned on events.contract_id = owned.contract_id
where
    events.ledger_sequence < owned.genesis_ledger
    {%- if judges_with('needs_classic_events') and plan().lake.format != 'ingest_log' %}
    and (
        not owned.needs_classic_events
        or (events.ledger_sequence, events.tx_hash) in (select ledger_sequence, tx_hash from ({{ lake('calls') }}) as calls)
    )
    {%- endif %}
group by owned.source, owned.contract_id
{%- else -%}
-- No source in this run reads events.
{{ literal_rows(columns, []) }}
{%- endif %}
