-- The projection claim: one row per served row that is missing, surplus or changed (per column), and per event
-- that did not decode. Past the detailed ledgers, one row per run of ledgers that differ in the same way.

{% set compared_columns = [] %}
{%- for target in plan().targets %}
{%- for column in target.columns | selectattr('is_key') | list + target.columns | rejectattr('is_key') | list %}
{%- do compared_columns.append({
    'column_target_id': target.id, 'column_number': loop.index, 'column_name': column.name, 'column_type': column.type,
}) if not column.is_key %}
{%- endfor %}
{%- endfor -%}

with differences as (
    select
        targets.source as source,
        targets.served_table as target,
        differing.target_id as target_id,
        differing.ledger_sequence as first_ledger,
        differing.ledger_sequence as last_ledger,
        differing.tx_hash as tx_hash,
        differing.op_index as op_index,
        differing.event_index as event_index,
        differing.contract_id as contract_id,
        differing.row_text as row_text,
        differing.paired_text as paired_text,
        differing.expected_count as expected_count,
        differing.served_count as served_count,
        -- One copy of a paired row is reported as changed. Any others are missing or surplus.
        abs(differing.expected_count - differing.served_count)
        - case when differing.paired_text is null then 0 else 1 end as unpaired_count
    from {{ ref('row_differences') }} as differing
    inner join {{ ref('served_targets') }} as targets on differing.target_id = targets.target_id
),

compared_columns as (
    {{ literal_rows(
        {'column_target_id': 'bigint', 'column_number': 'bigint', 'column_name': 'text', 'column_type': 'text'},
        compared_columns,
    ) }}
),

paired_values as (
    select
        source,
        target,
        first_ledger,
        last_ledger,
        tx_hash,
        op_index,
        event_index,
        contract_id,
        column_name,
        column_type,
        {{ value_of('row_text', 'cast(column_number as integer)') }} as expected_value,
        {{ value_of('paired_text', 'cast(column_number as integer)') }} as served_value
    from differences
    inner join compared_columns on differences.target_id = compared_columns.column_target_id
    where paired_text is not null and expected_count > 0
),

row_findings as (
    {%- set place = [
        'source', 'target', 'first_ledger', 'last_ledger', 'tx_hash', 'op_index', 'event_index', 'contract_id',
    ] %}
    select
        {{ finding(
            like='paired_values',
            copied=place + ['column_name'],
            claim="'projection'",
            kind="'changed_row'",
            expected=shown('expected_value'),
            served=shown('served_value'),
            detail="concat('A row of ', target, ' has the wrong ', column_name, '.')",
        ) }}
    from paired_values
    where expected_value <> served_value
    union all
    select
        {{ finding(
            like='differences',
            copied=place,
            claim="'projection'",
            kind="case when expected_count > served_count then 'missing_row' else 'surplus_row' end",
            expected='cast(case when expected_count = 0 and paired_text is not null then 1 else expected_count end as text)',
            served='cast(served_count as text)',
            detail="concat(case
            when expected_count > served_count then 'A row is missing from '
            when expected_count > 0 or paired_text is not null then 'A row is served too often in '
            else 'A row that the chain does not hold is served in '
        end, target, '.')",
        ) }}
    from differences
    where unpaired_count > 0
    union all
    select
        {{ finding(
            like='undecoded',
            copied=['source', 'tx_hash', 'op_index', 'event_index', 'contract_id'],
            claim="'projection'",
            kind="'undecodable'",
            first_ledger='ledger_sequence',
            last_ledger='ledger_sequence',
            detail='row_text',
        ) }}
    from {{ ref('expected_details') }} as undecoded
    where target_id = 0
),

-- Every differing ledger is reported. One that has no finding above gets one here, whatever the reason.
undetailed as (
    select
        differing.source as source,
        differing.target_id as target_id,
        targets.served_table as target,
        differing.ledger_sequence as ledger_sequence,
        differing.expected_count as expected_count,
        differing.served_count as served_count,
        case
            when differing.target_id = 0 then 'undecodable'
            when differing.expected_count > differing.served_count then 'missing_row'
            when differing.expected_count < differing.served_count then 'surplus_row'
            else 'changed_row'
        end as kind,
        count(*) over (partition by differing.source, differing.target_id) as differing_count,
        differing.is_detailed
        and (differing.source, coalesce(targets.served_table, ''), differing.ledger_sequence) in (
            select source, coalesce(target, '') as reported_target, first_ledger from row_findings
        ) as is_reported
    from {{ ref('differing_ledgers') }} as differing
    left join {{ ref('served_targets') }} as targets on differing.target_id = targets.target_id
),

stretches as (
    select
        undetailed.*,
        ledger_sequence - row_number() over (partition by source, target_id, kind order by ledger_sequence) as stretch
    from undetailed
    where not is_reported
)

select * from row_findings
union all
select
    {{ finding(
        like='stretches',
        copied=['source', 'kind', 'target'],
        claim="'projection'",
        first_ledger='min(ledger_sequence)',
        last_ledger='max(ledger_sequence)',
        expected='cast(sum(expected_count) as text)',
        served='cast(sum(served_count) as text)',
        detail="concat(
        'Each of these ledgers ', coalesce('differs in ' || target, 'has events that do not decode'),
        '. Rows are listed for at most " ~ plan().detail_ledgers ~ " of the ', differing_count, ' such ledgers.'
    )",
    ) }}
from stretches
group by source, target_id, target, kind, differing_count, stretch
union all
select
    {{ finding(
        source='targets.source',
        claim="'projection'",
        kind="'unplaceable_row'",
        target='targets.served_table',
        served='cast(witnesses.unplaceable_count as text)',
        detail="concat('Rows of ', targets.served_table, ' name no ledger, so they could belong to any.')",
    ) }}
from {{ ref('ledger_witnesses') }} as witnesses
inner join {{ ref('served_targets') }} as targets on witnesses.target_id = targets.target_id
where witnesses.unplaceable_count > 0
union all
-- Sources with no events of their own show that they exist by what they decode to.
select
    {{ no_evidence('projection') }}
from {{ ref('source_scopes') }}
where
    is_judged and reads <> 'events' and is_full_history and projected_from_ledger = genesis_ledger
    and source in (select targets.source from {{ ref('served_targets') }} as targets)
    and source not in (select digests.source from {{ ref('expected_digests') }} as digests)
    and source not in (select substrate.source from {{ ref('substrate_findings') }} as substrate)
