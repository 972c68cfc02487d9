-- A verdict vouches only for data that its run has read. After `dbt build` that is this very run. In any later
-- `dbt test`, this fails if a build has failed since, or if the settings, the lake or the served rows have changed.

{% set run, totals = ref('int_completeness__run'), ref('int_completeness__target_totals') -%}
{% set pieces, witnesses = ref('int_completeness__lake_pieces'), ref('int_completeness__witnesses') -%}
with latest as (
    select distinct run_id from {{ ref('completeness_snapshots') }}
)

{%- if not run_state().get('is_published') %},

requests as (
    select
        {{ request('part', secret='max(secret)', first_place='min(first_place)', last_place='max(last_place)', gate='max(gate)') }}
    from {{ ref('int_completeness__served_requests') }}
    cross join {{ ref('int_completeness__secret') }}
    group by part
),

digests as materialized (
    {{ served_digests(served_readings(source('served', 'tables')), has_witnesses=false) }}
),

kept as (
    select * from {{ ref('int_completeness__served_digests') }} where served_count > 0
),

moved_rows as (
    select part
    from (
        select part, coalesce(ledger_sequence, 0) as ledger_sequence, digest, 0 as kept_digest
        from digests
        left join (
            select distinct
                part as kept_part,
                ledger_sequence,
                {{ form('each_listed', 'coalesce(seconds, cast(ledger_sequence as text))') }} as kept_place
            from kept
        ) as places on part = kept_part and cast(place as text) = kept_place
        union all
        select part, ledger_sequence, 0, served_digest from kept
    ) as both_times
    group by part, ledger_sequence
    having {{ form('digest', 'digest') }} <> max(kept_digest)
),

changed_rows as (
    select part
    from (
        select part, row_count, digest, 0 as kept_count, 0 as kept_digest from digests
        union all
        select part, 0, 0, served_count, served_digest from {{ totals }}
    ) as both_times
    group by part
    having sum(row_count) <> sum(kept_count) or {{ form('digest', 'digest') }} <> max(kept_digest)
),

changed_unplaced as (
    select part
    from (
        select part, unplaceable_count from (
            {{ served_extents(surveyed_readings(source('served', 'tables'), source('served', 'cursor'), source('served', 'ingest_log'))) }}
        ) as extents
        union all
        select part, -unplaceable_count from {{ witnesses }} where witness = 'served'
    ) as both_times
    where part in (select requests.part from requests)
    group by part
    having sum(unplaceable_count) <> 0
),

-- A server's keys change whenever it merges its files. The served rows were right all the same.
changed_pieces as (
    select range_start
    from (
        select range_start, first_ledger, last_ledger, weight, change_key, 1 as is_now from (
            {{ lake_pieces(run) }}
        ) as stored
        union all
        select range_start, first_ledger, last_ledger, weight, change_key, -1 as is_now from {{ pieces }}
    ) as both_times
    group by
        range_start, first_ledger, last_ledger, weight,
        {{ 'change_key' if target.type == 'duckdb' or not plan().served else 'change_key is null' }}
    having sum(is_now) <> 0
)

select distinct 'The served rows have changed since the verdict. Run dbt build.' as problem
from (
    select part from changed_rows
    union all
    select part from moved_rows
    union all
    select part from changed_unplaced
) as changed
union all
select 'The lake has changed since the verdict. Run dbt build.' as problem from changed_pieces
union all
{%- endif %}
select 'The verdict is about other settings or files. Run dbt build.' as problem
from {{ run }}
where inputs_key <> '{{ plan().inputs_key }}'
union all
select 'A later run did not finish. Run dbt build.' as problem
from (
    select run_id from {{ witnesses }}
    union all
    select run_id from {{ run }}
    union all
    select run_id from {{ totals }}
) as started
where run_id not in (select latest.run_id from latest)
