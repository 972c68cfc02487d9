{% macro feed_columns() %}
    {{ return({
        'domain': 'text', 'feed': 'text', 'row_count': 'bigint', 'first_seconds': 'bigint', 'last_seconds': 'bigint',
        'written_seconds': 'bigint', 'active_hour_count': 'bigint', 'largest_gap_seconds': 'bigint',
        'max_age_seconds': 'bigint', 'max_silence_seconds': 'bigint',
    }) }}
{% endmacro %}


{# The layout's feed tables that the served side has, by domain. An export that lacks the time of writing has
   unknown liveness. #}
{% macro present_feeds() %}
    {% set present = {} %}
    {% for domain, feeds in (plan().layout.feeds if execute and plan().served else {}).items() if served_relation(feeds.table) %}
        {% set table = plan().served.found[feeds.table] %}
        {% set written_at = feeds.written_at or '' %}
        {% do present.update({domain: dict(feeds, written_at=none) if written_at.isidentifier() and written_at.lower() not in table.storage else feeds}) %}
    {% endfor %}
    {{ return(present) }}
{% endmacro %}


{# A select of feed_columns(), to run where the tables are. It has no look-back window, in which a dead feed
   would vanish. #}
{% macro feed_activity() -%}
{%- set divide = served_forms().integer_division -%}
{%- for domain, feeds in present_feeds().items() %}
    {{ 'union all' if not loop.first }}
    select
        {{ served_literal(domain) }} as domain,
        feed,
        cast(sum(minute_count) as bigint) as row_count,
        min(first_in_minute) as first_seconds,
        max(last_in_minute) as last_seconds,
        max(written_in_minute) as written_seconds,
        cast(count(distinct {{ divide }}(first_in_minute, 3600)) as bigint) as active_hour_count,
        max(gap_seconds) as largest_gap_seconds,
        {{ feed_limit(feeds, ['max_age_minutes']) }} as max_age_seconds,
        {{ feed_limit(feeds, ['max_silence_minutes', 'max_age_minutes']) }} as max_silence_seconds
    from (
        select
            minutes.*,
            first_in_minute - lag(last_in_minute, 1, null) over (partition by feed order by first_in_minute) as gap_seconds
        from (
            select
                feed,
                count(*) as minute_count,
                min(observed) as first_in_minute,
                max(observed) as last_in_minute,
                max(written) as written_in_minute
            from (
                select
                    cast({{ served_column(feeds.name) }} as text) as feed,
                    {{ served_seconds(feeds.table, feeds.observed_at) }} as observed,
                    {{ served_seconds(feeds.table, feeds.written_at) }} as written
                from {{ served_relation(feeds.table) }} as served
                where {{ served_sql(feeds.filter or 'true') }}
            ) as off_chain
            -- A row of an on-chain source that names no ledger is a finding, and no feed.
            where feed not in ('', '{{ plan().sources | map(attribute='source') | join("', '") }}')
            group by feed, {{ divide }}(observed, 60)
        ) as minutes
    ) as gaps
    group by feed
{%- endfor %}
{%- endmacro %}


{# In seconds, the first of the named limits that is set: for this very feed, or else for its domain. #}
{% macro feed_limit(feeds, names) -%}
    cast(60 * coalesce(
    {%- for name in names %}
        {%- for feed, limits in feeds.limits.items() if limits[name] -%}
            case when feed = {{ served_literal(feed) }} then {{ limits[name] }} end,{{ ' ' }}
        {%- endfor %}
        {{- feeds[name] ~ ', ' if feeds[name] }}
    {%- endfor %}null) as bigint)
{%- endmacro %}


{% macro served_literal(value) %}
    {{ return('cast(' ~ (default__text_literal(value) if plan().served.url else text_literal(value)) ~ ' as text)') }}
{% endmacro %}
