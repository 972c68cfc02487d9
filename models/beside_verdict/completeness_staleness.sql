-- One row: whether the latest verdict is too old to rely on, at the moment of the query. This is the only
-- definition of staleness; the API and the metrics run it. Where there is an ingest cursor, it is read live.

{{ config(materialized='working_view', pre_hook="{{ stellar_completeness.create_cursor_function() }}") }}
{%- set now = form('epoch_seconds', form('now')) %}

with verdict as (
    select
        max(tip_ledger) as tip_ledger,
        {{ now }} - min({{ form('epoch_seconds', 'computed_at') }}) as verdict_age_seconds,
        -- A tip that was asked for with --to may be as old as it likes.
        {{ now }} - min(case when tip_source <> 'to' then tip_close_time end) as tip_age_seconds
    from {{ ref('snapshot_history') }}
    where run_number = (select max(runs.run_number) from {{ ref('snapshot_history') }} as runs)
),

requests as (
    {{ plain_requests(served_readings(source('served', 'cursor'))) }}
),

ingest_cursor as (
    select
        max(ledger_sequence) as cursor_ledger,
        max(written_at) as written_seconds
    from (
        {{ live_cursor(served_readings(source('served', 'cursor'))) }}
    ) as cursors
),

rules as (
    select
        tip_ledger,
        verdict_age_seconds,
        cursor_ledger,
        {{ now }} - written_seconds as cursor_silence_seconds,
        cast(tip_ledger is null as boolean) as has_no_verdict,
        cast(coalesce(verdict_age_seconds > 60 * {{ plan().max_verdict_age_minutes }}, false) as boolean)
            as is_verdict_old,
        -- A cursor that the run saw, and that is gone or has lost its time, is silent too.
        cast(coalesce(
            {{ now }} - written_seconds > 60 * {{ plan().max_cursor_silence_minutes }},
            {{ expects_cursor_time(ref('int_completeness__witnesses')) | lower }}
        ) as boolean) as is_cursor_silent,
        cast(coalesce(abs(cursor_ledger - tip_ledger) > {{ plan().max_cursor_distance_ledgers }}, false) as boolean)
            as is_cursor_far,
        cast(
            written_seconds is null and coalesce(tip_age_seconds > 60 * {{ plan().max_verdict_age_minutes }}, false) as boolean
        ) as is_tip_old
    from verdict
    cross join ingest_cursor
)

select
    tip_ledger,
    verdict_age_seconds,
    cursor_ledger,
    cursor_silence_seconds,
    has_no_verdict,
    is_verdict_old,
    is_cursor_silent,
    is_cursor_far,
    cast(has_no_verdict or is_verdict_old or is_cursor_silent or is_cursor_far or is_tip_old as boolean) as is_stale,
    is_tip_old
from rules
