-- One row per ledger on which the indexer's own census, its ingest log, disagrees with the lake, or for which
-- the log has no row inside its span. An indexer that skips an unreadable transaction skips it in the lake's
-- counters too, and only that absent row shows it. A ledger that is proved from its hashes needs no such witness.

-- depends_on: {{ ref('copied_ledgers') }} {{ ref('ledger_witnesses') }}
{{ config(materialized='ranged') }}
{%- set has_log = execute and served_relation(plan().layout.ingest_log) and plan().lake.format != 'ingest_log' %}
{%- set ranges = ranges_between('first_chain_ledger', 'tip_ledger') %}
{{- for_ranges(ranges ~ ('' if has_log else ' and false'), reuse=false) }}

{% if has_log -%}
{%- set ledgers = plan().lake.tables.ledgers -%}
with logged as (
    {{ served_ingest_log() }}
),

ledgers as (
    select
        cast({{ ledgers.ledger }} as bigint) as ledger_sequence,
        {{ hash_text('ledger_hash') }} as ledger_hash,
        cast({{ ledgers.comparable_event_count }} as bigint) as event_count
    from ({{ lake_rows('ledgers') }}) as lake_ledgers
),

compared as (
    select
        ledgers.ledger_sequence as ledger_sequence,
        case
            when logged.ledger_sequence is null then 'absent'
            when coalesce(logged.ledger_hash, '') <> ledgers.ledger_hash then 'hash'
            when coalesce(logged.event_count, -1) <> ledgers.event_count then 'events'
        end as fault,
        logged.event_count as counted,
        ledgers.event_count as held
    from ledgers
    inner join {{ ref('ledger_witnesses') }} as log_span
        on
            log_span.witness = 'census'
            and ledgers.ledger_sequence between log_span.first_ledger and log_span.last_ledger
    left join logged on ledgers.ledger_sequence = logged.ledger_sequence
)

select
    ledger_sequence,
    fault,
    counted,
    held
from compared
where fault in ('hash', 'events'{{ ", 'absent'" if not plan().has_hash_proof }})
{%- else -%}
-- The served side has no such log.
{{ literal_rows({'ledger_sequence': 'bigint', 'fault': 'text', 'counted': 'bigint', 'held': 'bigint'}, []) }}
{%- endif %}
