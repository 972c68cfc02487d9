-- One row per off-chain feed that has ever written a row, as of `checked_at`. A feed has no chain behind it, so
-- nothing here says that it is complete, and nothing here takes part in a verdict.

{{ config(materialized='on_request', tags='beside_verdict') }}
{%- do after_plan() %}
{%- set now = form('epoch_seconds', form('now')) %}

with requests as (
    {{ plain_requests(served_readings(source('served', 'feeds'))) }}
),

-- There is no look-back window, in which a dead feed would vanish.
activity as (
    {% call(feeds) ask_served(served_readings(source('served', 'feeds')), {
        'domain': 'text', 'feed': 'text', 'row_count': 'bigint', 'first_seconds': 'bigint', 'last_seconds': 'bigint',
        'written_seconds': 'bigint', 'active_hour_count': 'bigint', 'largest_gap_seconds': 'bigint',
        'max_age_seconds': 'bigint', 'max_silence_seconds': 'bigint',
    }) %}
select
    {{ feeds.domain }} as domain,
    feed,
    sum(minute_count) as row_count,
    min(first_in_minute) as first_seconds,
    max(last_in_minute) as last_seconds,
    max(written_in_minute) as written_seconds,
    count(distinct {{ served_form('integer_division') }}(first_in_minute, 3600)) as active_hour_count,
    max(gap_seconds) as largest_gap_seconds,
    60 * cast({{ feeds.max_age_minutes | indent(4) }} as bigint) as max_age_seconds,
    60 * cast({{ feeds.max_silence_minutes | indent(4) }} as bigint) as max_silence_seconds
from (
    select
        minutes.*,
        first_in_minute - lag(last_in_minute, 1, null) over (partition by feed order by first_in_minute) as gap_seconds
    from (
        select
            "name" as feed,
            count(*) as minute_count,
            min(observed_at) as first_in_minute,
            max(observed_at) as last_in_minute,
            max(written_at) as written_in_minute
        from (
            {{ feeds.sql | indent(12) }}
        ) as off_chain
        group by "name", {{ served_form('integer_division') }}(observed_at, 60)
    ) as minutes
) as gaps
group by feed
    {% endcall %}
),

aged as (
    select
        activity.*,
        {{ now }} - last_seconds as age_seconds,
        {{ now }} - written_seconds as silence_seconds,
        {{ form('integer_division') }}(greatest({{ now }}, last_seconds), 3600)
        - {{ form('integer_division') }}(first_seconds, 3600) + 1 as hour_count
    from activity
    -- A row of an on-chain source that names no ledger is a finding, and no feed.
    where feed <> '' and feed not in (select on_chain.source from ({{ told('source_names') }}) as on_chain)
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
