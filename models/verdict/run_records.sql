-- What each run rested on, one fact a row, so that anyone can run it again and tell which input has changed.
-- Fingerprints are of what the checks read from the data, never of files, so they hold on any copy of it.

{{ config(materialized='history') }}
{%- set columns = {'subject': 'text', 'name': 'text', 'first_ledger': 'bigint', 'last_ledger': 'bigint', 'fact': 'text'} %}

with declared as (
    {{ told('record') }}
),

judged as (
    select * from {{ ref('int_completeness__scopes') }}
    where is_judged
),

-- A long history is recorded in wider ranges, so that an input has about a thousand fingerprints at most.
run as (
    select
        run.*,
        lowest.ledger as lowest_ledger,
        range_size * case
            when tip_ledger - lowest.ledger > range_size * 10000 then 100
            when tip_ledger - lowest.ledger > range_size * 1000 then 10
            else 1
        end as recorded_size
    from {{ ref('int_completeness__run') }} as run
    cross join (select min(genesis_ledger) as ledger from judged) as lowest
),

served_details as (
    select
        part as detailed_part,
        ledger_sequence as detailed_ledger,
        {{ form('digest', form('quick_hash', 'row_text')) }} as fingerprint
    from {{ ref('int_completeness__served_details') }}
    group by part, ledger_sequence
),

readings as (
    select
        'lake' as subject,
        'ledgers' as name,
        ledger_sequence,
        {{ reading(['ledger_sequence', 'ledger_hash', 'previous_hash']) }} as reading
    from {{ after_staging('headers') }} as headers
    cross join run
    where
        ledger_sequence >= run.lowest_ledger
        and (ledger_sequence = run.tip_ledger or (ledger_sequence + 1) % run.range_size = 0)
        and {{ in_run('headers') }}
    union all
    select
        'lake' as subject,
        'contract events' as name,
        min(shapes.first_ledger) as ledger_sequence,
        {{ reading([
            'contract_id', 'topic_types', form('hex', 'topic_0'), form('hex', 'topic_1'), 'body_type',
            'min(shapes.first_ledger)', 'max(shapes.last_ledger)', 'sum(event_count)',
        ]) }} as reading
    from ({{ current_shapes() }}) as shapes
    cross join run
    where shapes.first_ledger >= run.lowest_ledger
    group by span_first - span_first % run.range_size, contract_id, topic_types, topic_0, topic_1, body_type
    union all
    select
        case when target = run.ingest_log then 'served' else 'lake' end as subject,
        case
            when kind = 'anchor_mismatch' then 'trusted hashes'
            when kind in ('missing_ledger', 'broken_link') then 'ledgers'
            else coalesce(target, 'hashed bytes')
        end as name,
        greatest(faults.first_ledger, run.lowest_ledger) as ledger_sequence,
        {{ reading([
            'kind', 'greatest(faults.first_ledger, run.lowest_ledger)', 'faults.last_ledger', 'tx_hash', 'expected', 'faults.served',
        ]) }} as reading
    from {{ ref('int_completeness__lake_faults') }} as faults
    cross join run
    where faults.last_ledger >= run.lowest_ledger
    union all
    select
        'lake' as subject,
        concat('rows of ', source) as name,
        span_first as ledger_sequence,
        {{ form('digest', 'fingerprint + filtered_count') }} as reading
    from ({{ current_digests() }}) as digests
    group by source, span_first
    union all
    -- Served rows that equal the expected ones have their fingerprint. Of others that were not listed, only the count.
    select
        'served' as subject,
        concat(targets.served_table, ' of ', targets.source) as name,
        digests.ledger_sequence as ledger_sequence,
        case
            when digests.served_digest = digests.expected_digest then digests.fingerprint
            else coalesce(served_details.fingerprint, digests.served_count)
        end as reading
    from {{ ref('int_completeness__served_digests') }} as digests
    inner join {{ ref('int_completeness__targets') }} as targets on digests.part = targets.part
    left join served_details
        on digests.part = served_details.detailed_part and digests.ledger_sequence = served_details.detailed_ledger
    where digests.served_count > 0
    union all
    select
        'findings' as subject,
        source as name,
        pinned_ledger as ledger_sequence,
        {{ reading(finding_columns() | reject('in', ['detail', 'row_key'])) }} as reading
    from {{ ref('int_completeness__findings') }}
),

ranged_readings as (
    select
        readings.subject as subject,
        readings.name as name,
        readings.reading as reading,
        run.recorded_size as range_size,
        readings.ledger_sequence - readings.ledger_sequence % run.recorded_size as range_start
    from readings
    cross join run
),

backlog as (
    select
        count(*) as shapes,
        count(distinct contract_id) as contracts,
        coalesce(min(first_ledger), 0) as earliest
    from {{ ref('completeness_backlog') }}
),

facts as (
    select
        {{ select_list(columns, {'subject': 'subject', 'name': 'name', 'fact': 'fact'}) }}
    from declared
    union all
    select
        {{ select_list(columns, {'subject': "'setting'", 'name': "'from_ledger'", 'fact': 'cast(from_ledger as text)'}) }}
    from run
    where from_ledger is not null
    union all
    select
        {{ select_list(columns, {'subject': "'policy'", 'name': "'fail_on'", 'fact': "'new'"}) }}
    from run
    where excuses_accepted
    union all
    select
        {{ select_list(columns, {
            'subject': "'reuse'", 'name': "'spans'", 'fact': "concat('{\"reused\": ', reused_count, ', \"built\": ', staged_count, '}')",
        }) }}
    from {{ ref('int_completeness__staging') }}
    union all
    select
        {{ select_list(columns, {
            'subject': 'subject', 'name': 'name', 'first_ledger': 'range_start', 'last_ledger': 'range_start + range_size - 1',
            'fact': 'cast(' ~ form('digest', 'reading') ~ ' as text)',
        }) }}
    from ranged_readings
    group by subject, name, range_start, range_size
    union all
    select
        {{ select_list(columns, {
            'subject': "'bounds'", 'name': 'source', 'first_ledger': 'genesis_ledger', 'last_ledger': 'tip_ledger',
            'fact': "concat('projected from ', projected_from_ledger)",
        }) }}
    from judged
    union all
    select
        {{ select_list(columns, {
            'subject': "'gate'", 'name': "concat(source, ' ', contract_id)", 'fact': "concat(role, coalesce(' ' || tokens, ''))",
        }) }}
    from {{ ref('int_completeness__owned_contracts') }}
    where source in (select judged.source from judged)
    union all
    select
        {{ select_list(columns, {
            'subject': "'backlog'", 'name': "'totals'", 'last_ledger': 'run.tip_ledger',
            'first_ledger': 'greatest(run.first_whole_ledger, least(run.first_soroban_ledger, coalesce(run.lowest_gated_genesis, run.tip_ledger)))',
            'fact': "concat('{\"shapes\": ', shapes, ', \"contracts\": ', contracts, ', \"earliest_ledger\": ', earliest, '}')",
        }) }}
    from run
    cross join backlog
    where run.reads_events
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    facts.*
from facts
