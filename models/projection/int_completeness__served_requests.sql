-- One row per batch and thing to read on the served side: a target, all rows of a table, or the ingest log. A row's
-- place is its ledger, or in a table that has only times, its second. `gate` lists the contracts that a target keeps.

with run as (
    select * from {{ ref('int_completeness__run') }}
),

weights as (
    select span_first, span_last - span_first + 1 as weight
    from {{ after_staging('kept_parts') }} as spans
    where
        part = 'lake' and span_first >= (select first_whole_ledger from run)
        and {{ in_run('spans') }}
    union all
    select span_first, cast(sum(row_count) as bigint) as weight
    from ({{ current_digests() }}) as digests
    group by span_first
),

starts as (
    select min(span_first) as batch_first
    from (
        select
            span_first,
            {{ form('integer_division') }}(sum(weight) over (order by span_first), run.served_batch_rows) as full_count
        from weights
        cross join run
    ) as totals
    where full_count > 0
    group by full_count
    union all
    select cast(0 as bigint) as batch_first
),

batches as (
    select
        cast(row_number() over (order by batch_first) as bigint) as batch_number,
        batch_first,
        coalesce(lead({{ form('nullable', 'batch_first') }}, 1, null) over (order by batch_first) - 1, 2147483646) as batch_last
    from starts
),

windows as (
    select part, is_placed_by_time, first_ledger, last_ledger from {{ ref('int_completeness__targets') }}
    union all
    select table_part, is_table_placed_by_time, min(first_ledger), max(last_ledger)
    from {{ ref('int_completeness__targets') }}
    group by table_part, is_table_placed_by_time
    having count(*) > 1 or count(*) filter (where not is_whole_table) > 0
    union all
    select
        witnesses.part as part,
        false as is_placed_by_time,
        greatest(witnesses.first_ledger, run.first_whole_ledger) as first_ledger,
        least(witnesses.last_ledger, run.tip_ledger) as last_ledger
    from {{ ref('int_completeness__witnesses') }} as witnesses
    cross join run
    where witnesses.witness = 'census' and witnesses.last_ledger is not null and run.ingest_log is not null
),

bounds as (
    select
        batch_number,
        part,
        is_placed_by_time,
        windows.first_ledger as window_first,
        greatest(windows.first_ledger, batch_first) as first_ledger,
        least(windows.last_ledger, batch_last) as last_ledger
    from windows
    cross join batches
    where greatest(windows.first_ledger, batch_first) <= least(windows.last_ledger, batch_last)
),

-- A second belongs to the first ledger that closed in it or after it, unless it may be of a lost one below the window.
seconds as (
    select
        bounds.batch_number as timed_batch,
        bounds.part as timed_part,
        coalesce(
            max(edges.closed_second) filter (
                where edges.ledger_sequence between bounds.window_first - 1 and bounds.first_ledger - 1
            ) + 1,
            min(edges.closed_second) filter (where edges.ledger_sequence >= bounds.first_ledger)
        ) as first_second,
        max(edges.closed_second) as last_second
    from bounds
    cross join (
        select ledger_sequence, {{ form('integer_division') }}(closed_at, 1000) as closed_second
        from {{ after_staging('headers') }} as headers
        where not (is_linked_below and is_linked_above) and {{ in_run('headers') }}
    ) as edges
    where bounds.is_placed_by_time and edges.ledger_sequence <= bounds.last_ledger
    group by bounds.batch_number, bounds.part
),

gate as materialized (
    select source, contract_id from {{ ref('int_completeness__owned_contracts') }}
),

gates as (
    select cast(null as text) as gated_part, cast(null as text) as gate
    {%- for target in plan().targets if target.gate_value %}
    union all
    select '{{ target.part }}', {{ form('joined_text', target.gate_value, ',') }}
    from gate
    where source = '{{ target.source }}'
    {%- endfor %}
)

select
    batch_number,
    part,
    is_placed_by_time,
    first_ledger,
    last_ledger,
    cast(case when is_placed_by_time then coalesce(first_second, last_second + 1, 1) else first_ledger end as bigint) as first_place,
    cast(case when is_placed_by_time then coalesce(last_second, 0) else last_ledger end as bigint) as last_place,
    coalesce(gate, '') as gate
from bounds
left join seconds on bounds.batch_number = seconds.timed_batch and bounds.part = seconds.timed_part
left join gates on bounds.part = gates.gated_part
