-- One row per off-chain feed that has ever written a row, as of `checked_at`. A feed has no chain behind it, so
-- nothing here says that it is complete, and nothing here takes part in a verdict.

-- depends_on: {{ ref('ledger_witnesses') }}
{{ config(materialized='on_request', tags='beside_verdict') }}
{{- requested() if present_feeds() }}
{%- set now = form('epoch_seconds', form('now')) %}

with activity as (
    {{ ask_served(feed_activity(), feed_columns()) if present_feeds() else literal_rows(feed_columns(), []) }}
),

aged as (
    select
        activity.*,
        {{ now }} - last_seconds as age_seconds,
        {{ now }} - written_seconds as silence_seconds,
        {{ form('integer_division') }}(greatest({{ now }}, last_seconds), 3600)
        - {{ form('integer_division') }}(first_seconds, 3600) + 1 as hour_count
    from activity
)

select
    domain,
    feed,
    -- An unknown age is stale.
    cast(coalesce(age_seconds <= max_age_seconds, false) as boolean) as is_fresh,
    cast(silence_seconds <= max_silence_seconds as boolean) as is_live,
    age_seconds,
    max_age_seconds,
    silence_seconds,
    max_silence_seconds,
    row_count,
    -- These two describe the feed. They are no claim of coverage.
    {{ form('fraction', 'active_hour_count', 'hour_count') }} as descriptive_density,
    largest_gap_seconds as descriptive_largest_gap_seconds,
    {{ form('now') }} as checked_at
from aged
