-- One row per ledger on which the indexer's own census, its ingest log, disagrees with the lake, or for which
-- the log has no row inside its span. An indexer that skips an unreadable transaction skips it in the lake's
-- counters too, and only that absent row shows it. A ledger that is proved from its hashes needs no such witness.

{{ config(materialized='served_scan', meta={
    'requests': 'int_completeness__served_requests',
    'columns': {'ledger_sequence': 'bigint', 'fault': 'text', 'counted': 'bigint', 'held': 'bigint'},
}) }}

with bounds as (
    select * from {{ batch_requests(ref('int_completeness__served_requests')) }}
    where part = 'ingest_log'
),

requests as (
    select {{ request('part', first_place='first_place', last_place='last_place') }} from bounds
),

logged as (
    {% call(log) ask_served(
        served_readings(source('served', 'ingest_log')), {'ledger_sequence': 'bigint', 'ledger_hash': 'text', 'event_count': 'bigint'},
    ) %}
select * from (
    {{ log.sql | indent(4) }}
) as logged
where
    ledger_sequence >= cast({{ asked(log, 'first_place') }} as bigint)
    and ledger_sequence <= cast({{ asked(log, 'last_place') }} as bigint)
    {% endcall %}
),

compared as (
    select
        headers.ledger_sequence as ledger_sequence,
        case
            when logged.ledger_sequence is null then 'absent'
            when coalesce(logged.ledger_hash, '') <> headers.ledger_hash then 'hash'
            when coalesce(logged.event_count, -1) <> headers.event_count then 'events'
        end as fault,
        logged.event_count as counted,
        headers.event_count as held
    from {{ after_staging('headers') }} as headers
    left join logged on headers.ledger_sequence = logged.ledger_sequence
    where
        headers.ledger_sequence between (select max(first_place) from bounds) and (select max(last_place) from bounds)
        and {{ in_run('headers') }}
)

select * from compared
where
    fault in ('hash', 'events')
    or (fault = 'absent' and not (select run.has_hash_proof from {{ ref('int_completeness__run') }} as run))
