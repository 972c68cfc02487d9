-- One row: whether the latest verdict is too old to rely on, at the moment of the query. This is the only
-- definition of staleness; the API and the metrics run it. Where there is an ingest cursor, it is read live.

{{ config(materialized='view', pre_hook="{{ stellar_completeness.create_cursor_function() }}") }}
{%- set plan = plan() %}
{%- set now = form('epoch_seconds', form('now')) %}

with verdict as (
    select
        max(tip_ledger) as tip_ledger,
        {{ now }} - min({{ form('epoch_seconds', 'computed_at') }}) as verdict_age_seconds
    from {{ ref('snapshot_history') }}
    where run_number = (select max(runs.run_number) from {{ ref('snapshot_history') }} as runs)
),

ingest_cursor as (
    {{ live_cursor() }}
),

ages as (
    select
        verdict.tip_ledger as tip_ledger,
        verdict.verdict_age_seconds as verdict_age_seconds,
        ingest_cursor.cursor_ledger as cursor_ledger,
        {{ now }} - ingest_cursor.written_seconds as cursor_silence_seconds
    from verdict
    cross join ingest_cursor
),

rules as (
    select
        ages.*,
        cast(tip_ledger is null as boolean) as has_no_verdict,
        cast(coalesce(verdict_age_seconds > 60 * {{ plan.max_verdict_age_minutes }}, false) as boolean)
            as is_verdict_old,
        -- A cursor that the run saw, and that is gone or has lost its time, is silent too.
        cast(coalesce(
            cursor_silence_seconds > 60 * {{ plan.max_cursor_silence_minutes }}, {{ expects_cursor_time() | lower }}
        ) as boolean) as is_cursor_silent,
        cast(coalesce(abs(cursor_ledger - tip_ledger) > {{ plan.max_cursor_distance_ledgers }}, false) as boolean)
            as is_cursor_far
    from ages
)

select
    rules.*,
    cast(has_no_verdict or is_verdict_old or is_cursor_silent or is_cursor_far as boolean) as is_stale
from rules
