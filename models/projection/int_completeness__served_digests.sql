-- One row per target and ledger in which either side has a row: the count and the digest of each side. The served
-- rows are read afresh in every run, and digested where they live. `seconds` are the places of rows with only a time.

{{ config(materialized='served_scan', meta={
    'requests': 'int_completeness__served_requests',
    'columns': {
        'part': 'text', 'ledger_sequence': 'bigint', 'expected_count': 'bigint', 'expected_digest': 'bigint', 'claimed_count': 'bigint',
        'fingerprint': 'bigint', 'served_count': 'bigint', 'served_digest': 'bigint', 'served_check': 'bigint', 'seconds': 'text',
    },
}) }}

with bounds as (
    select * from {{ batch_requests(ref('int_completeness__served_requests')) }}
    where part in (select targets.part from {{ ref('int_completeness__targets') }} as targets)
),

requests as (
    select
        {{ request('part', secret='secret', first_place='first_place', last_place='last_place', gate='gate') }}
    from bounds
    cross join {{ ref('int_completeness__secret') }}
),

digested as (
    {{ (digests_of_what_changed if plan().served.has_checks else served_digests)(served_readings(source('served', 'tables'))) }}
),

{% if plan().targets | selectattr('placed_by', 'eq', 'closed_at') | list or not execute -%}
closings as (
    select ledger_sequence, is_linked_below, {{ form('integer_division') }}(closed_at, 1000) as closed_second
    from {{ after_staging('headers') }} as headers
    where
        ledger_sequence between (select min(first_ledger) - 1 from bounds) and (select max(last_ledger) from bounds)
        and {{ in_run('headers') }}
),

-- A second belongs to the first ledger that closed in it or after it. A lost ledger may have closed just before the next.
placed as (
    select
        part,
        case
            when part in (select bounds.part from bounds where bounds.is_placed_by_time) then closed_ledger else place
        end as ledger_sequence,
        cast(place as text) as seconds,
        row_count,
        digest,
        row_check
    from (
        select
            mixed.*,
            min(ledger_sequence) over (order by place desc, part <> '' asc rows unbounded preceding) as closed_ledger
        from (
            select part, place, row_count, digest, row_check, cast(null as bigint) as ledger_sequence from digested
            union all
            select '', closed_second, null, null, null, ledger_sequence from closings
            union all
            select '', closed_second - 1, null, null, null, ledger_sequence - 1 from closings
            where not is_linked_below and ledger_sequence - 1 not in (select held.ledger_sequence from closings as held)
        ) as mixed
    ) as dated
    where part <> ''
),
{%- else -%}
placed as (
    select part, place as ledger_sequence, cast(null as text) as seconds, row_count, digest, row_check from digested
),
{%- endif %}

both_sides as (
    select
        expected.part as part,
        expected.ledger_sequence as ledger_sequence,
        expected.row_count as expected_count,
        expected.digest as expected_digest,
        expected.claimed_count as claimed_count,
        expected.fingerprint as fingerprint,
        cast(0 as bigint) as served_count,
        cast(0 as bigint) as served_digest,
        cast(0 as bigint) as served_check,
        cast(null as text) as seconds
    from {{ after_staging('expected_digests') }} as expected
    inner join bounds on expected.part = bounds.part
    where
        expected.row_count > 0
        and expected.span_first between bounds.first_ledger and bounds.last_ledger
        and expected.span_first between (select min(lowest.first_ledger) from bounds as lowest)
        and (select max(highest.last_ledger) from bounds as highest)
    union all
    select part, ledger_sequence, 0, 0, 0, 0, row_count, digest, row_check, seconds from placed
)

select
    part,
    cast(ledger_sequence as bigint) as ledger_sequence,
    cast(sum(expected_count) as bigint) as expected_count,
    max(expected_digest) as expected_digest,
    max(claimed_count) as claimed_count,
    max(fingerprint) as fingerprint,
    cast(sum(served_count) as bigint) as served_count,
    {{ form('digest', 'served_digest') }} as served_digest,
    {{ form('digest', 'served_check') }} as served_check,
    {{ form('joined_text', 'seconds', ',') }} as seconds
from both_sides
group by part, ledger_sequence
