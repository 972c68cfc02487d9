-- What each run rested on, one fact a row, so that anyone can run it again and tell which input has changed.
-- Fingerprints are of what the checks read from the data, never of files, so they hold on any copy of it.

{{ config(materialized='history') }}
{%- set columns = {
    'subject': 'text', 'name': 'text', 'first_ledger': 'bigint', 'last_ledger': 'bigint', 'fact': 'text',
} %}

with declared as (
    {{ literal_rows(columns, declared_facts()) }}
),

-- A long history is recorded in wider ranges, so that an input has about a thousand fingerprints at most.
run as (
    select
        tip_ledger,
        first_event_ledger,
        {{ plan().range_size }} * case
            when tip_ledger - first_chain_ledger > {{ plan().range_size }} * 10000 then 100
            when tip_ledger - first_chain_ledger > {{ plan().range_size }} * 1000 then 10
            else 1
        end as range_size
    from {{ ref('completeness_run') }}
),

readings as (
    select
        'lake' as subject,
        'ledgers' as name,
        ledger_sequence,
        {{ reading(['ledger_sequence', 'ledger_hash', 'previous_hash']) }} as reading
    from {{ ref('chain_edges') }}
    union all
    select
        'lake' as subject,
        'contract events' as name,
        first_ledger as ledger_sequence,
        {{ reading([
            'contract_id', 'topic_types', form('hex', 'topic_0'), form('hex', 'topic_1'), 'body_type', 'first_ledger',
            'last_ledger', 'event_count',
        ]) }} as reading
    from {{ ref('event_shapes') }}
    union all
    select
        case
            when target = {{ typed_literal(plan().layout.ingest_log if execute else none, 'text') }} then 'served'
            else 'lake'
        end as subject,
        case when kind = 'anchor_mismatch' then 'trusted hashes' else coalesce(target, 'hashed bytes') end as name,
        first_ledger as ledger_sequence,
        {{ reading(['kind', 'first_ledger', 'last_ledger', 'tx_hash', 'expected', 'served']) }} as reading
    from {{ ref('lake_faults') }}
    where kind not in ('missing_ledger', 'broken_link')
    union all
    select
        'lake' as subject,
        concat('rows of ', source) as name,
        ledger_sequence,
        {{ reading(['target_id', 'ledger_sequence', 'row_count', 'filtered_count', 'digest']) }} as reading
    from {{ ref('expected_digests') }}
    union all
    select
        'served' as subject,
        concat(targets.served_table, ' of ', targets.source) as name,
        totals.ledger_sequence as ledger_sequence,
        {{ reading(['totals.ledger_sequence', 'totals.served_count', 'totals.digest']) }} as reading
    from {{ ref('served_differences') }} as totals
    inner join {{ ref('served_targets') }} as targets on totals.target_id = targets.target_id
    where totals.record_type = 'range' and totals.served_count > 0
    union all
    select
        'findings' as subject,
        source as name,
        pinned_ledger as ledger_sequence,
        {{ reading(finding_columns() | reject('equalto', 'detail') | list) }} as reading
    from {{ ref('source_findings') }}
),

ranged_readings as (
    select
        readings.subject as subject,
        readings.name as name,
        readings.reading as reading,
        run.range_size as range_size,
        readings.ledger_sequence - readings.ledger_sequence % run.range_size as range_start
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
    select * from declared
    union all
    select
        {{ select_list(columns, {
            'subject': 'subject', 'name': 'name', 'first_ledger': 'range_start', 'last_ledger': 'range_start + range_size - 1',
            'fact': 'cast(' ~ form('digest', form('row_hash', 'reading')) ~ ' as text)',
        }) }}
    from ranged_readings
    group by subject, name, range_start, range_size
    union all
    select
        {{ select_list(columns, {
            'subject': "'bounds'", 'name': 'source', 'first_ledger': 'genesis_ledger', 'last_ledger': 'tip_ledger',
            'fact': "concat('projected from ', projected_from_ledger)",
        }) }}
    from {{ ref('source_scopes') }}
    where is_judged
    union all
    select
        {{ select_list(columns, {
            'subject': "'gate'", 'name': "concat(source, ' ', contract_id)", 'fact': "concat(role, coalesce(' ' || tokens, ''))",
        }) }}
    from {{ ref('source_contracts') }}
    where source in (select scopes.source from {{ ref('source_scopes') }} as scopes where scopes.is_judged)
    union all
    select
        {{ select_list(columns, {
            'subject': "'backlog'", 'name': "'totals'", 'first_ledger': 'run.first_event_ledger', 'last_ledger': 'run.tip_ledger',
            'fact': "concat('{\"shapes\": ', shapes, ', \"contracts\": ', contracts, ', \"earliest_ledger\": ', earliest, '}')",
        }) }}
    from run
    cross join backlog
    where run.first_event_ledger is not null
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    facts.*
from facts
