-- The projection claim: one row per served row that is missing, surplus or changed (per column), and per event
-- that did not decode. Past the detailed ledgers, one row per run of ledgers that differ in the same way.

{% set place = ['source', 'target', 'first_ledger', 'last_ledger', 'tx_hash', 'op_index', 'event_index', 'contract_id'] -%}
with differences as materialized (
    select
        targets.source as source,
        targets.served_table as target,
        differing.part as part,
        differing.ledger_sequence as first_ledger,
        differing.ledger_sequence as last_ledger,
        differing.tx_hash as tx_hash,
        differing.op_index as op_index,
        differing.event_index as event_index,
        differing.contract_id as contract_id,
        {{ form('udf', 'shown_key') }}(targets.key_columns, differing.row_text) as row_key,
        replace(differing.row_text, {{ form('character', 30) }}, '') as row_text,
        replace(differing.paired_text, {{ form('character', 30) }}, '') as paired_text,
        differing.expected_count as expected_count,
        differing.served_count as served_count,
        -- One copy of a paired row is reported as changed. Any others are missing or surplus.
        abs(differing.expected_count - differing.served_count)
        - case when differing.paired_text is null then 0 else 1 end as unpaired_count
    from {{ ref('int_completeness__row_differences') }} as differing
    inner join {{ ref('int_completeness__targets') }} as targets on differing.part = targets.part
),

paired_values as (
    select
        differences.*,
        compared.column_name as column_name,
        compared.column_type as column_type,
        {{ form('split_part', 'row_text', form('character', 31), 'cast(column_number as integer)') }} as expected_value,
        {{ form('split_part', 'paired_text', form('character', 31), 'cast(column_number as integer)') }} as served_value
    from differences as differences
    inner join ({{ told('columns') }}) as compared on differences.part = compared.compared_part
    where paired_text is not null and expected_count > 0
),

problems as materialized (
    select
        {{ form('split_part', 'part', "'/'", 1) }} as source,
        ledger_sequence,
        tx_hash,
        op_index,
        event_index,
        contract_id,
        row_text as problem
    from {{ ref('int_completeness__row_differences') }}
    where part like '%/'
),

-- Where an operation did not decode, the fault may be the decoder's, and its served rows may be right.
unexplained as (
    select differences.*
    from differences as differences
    left join problems
        on
            differences.source = problems.source
            and differences.first_ledger = problems.ledger_sequence
            and differences.expected_count = 0
            and differences.paired_text is null
            and coalesce(differences.tx_hash = problems.tx_hash, true)
            and coalesce(differences.op_index = problems.op_index, true)
    where differences.unpaired_count > 0 and problems.source is null
),

-- Every differing ledger is reported. One whose rows were not looked at, or not confirmed, is reported here.
undetailed as (
    select
        source,
        target,
        part,
        ledger_sequence,
        expected_count,
        served_count,
        case
            when target is null then 'undecodable'
            when expected_count > served_count then 'missing_row'
            when expected_count < served_count then 'surplus_row'
            else 'changed_row'
        end as kind,
        expected_count = 0 or served_count = 0 as is_one_sided,
        count(*) over (partition by part) as differing_count,
        (part, ledger_sequence) in (
            select listed.part, listed.ledger_sequence from {{ ref('int_completeness__row_differences') }} as listed
        ) as is_reported
    from {{ ref('int_completeness__differing_ledgers') }}
),

stretches as (
    select
        undetailed.*,
        ledger_sequence - row_number() over (partition by part, kind, is_one_sided order by ledger_sequence) as stretch
    from undetailed
    where
        not is_reported
        -- Such a ledger is reported anyway. Only if that could be accepted must its totals be shown too.
        and not (
            kind = 'surplus_row'
            and (source, ledger_sequence) in (
                select unread.source, unread.ledger_sequence from undetailed as unread where unread.target is null
            )
            and source not in (select entries.source from ({{ told('acceptances') }}) as entries where entries.kind = 'undecodable')
        )
)

select
    {{ finding(
        copied=place + ['column_name', 'row_key'],
        claim="'projection'",
        kind="'changed_row'",
        expected=form('udf', 'shown_value') ~ '(column_type, expected_value)',
        served=form('udf', 'shown_value') ~ '(column_type, served_value)',
        detail="concat('A row of ', target, ' has the wrong ', column_name, ': ', row_key, '.')",
    ) }}
from paired_values
where expected_value <> served_value
union all
select
    {{ finding(
        copied=place + ['row_key'],
        claim="'projection'",
        kind="case when expected_count > served_count then 'missing_row' else 'surplus_row' end",
        expected='cast(case when expected_count = 0 and paired_text is not null then 1 else expected_count end as text)',
        served='cast(served_count as text)',
        detail="concat(case
        when expected_count > served_count then 'A row is missing from '
        when expected_count > 0 or paired_text is not null then 'A row is served too often in '
        else 'A row that the chain does not hold is served in '
    end, target, ': ', row_key, '.')",
    ) }}
from unexplained
union all
select
    {{ finding(
        copied=['source', 'tx_hash', 'op_index', 'event_index', 'contract_id'],
        claim="'projection'",
        kind="'undecodable'",
        first_ledger='ledger_sequence',
        last_ledger='ledger_sequence',
        detail='problem',
    ) }}
from problems
union all
select
    {{ finding(
        copied=['source', 'kind', 'target'],
        claim="'projection'",
        first_ledger='min(ledger_sequence)',
        last_ledger='max(ledger_sequence)',
        expected='cast(sum(expected_count) as text)',
        served='cast(sum(served_count) as text)',
        detail="concat(
        'Each of these ledgers ', coalesce('differs in ' || target, 'has events that do not decode'),
        '. Rows are listed for at most ', max(run.detail_ledgers), ' of the ', differing_count, ' such ledgers.'
    )",
    ) }}
from stretches
cross join (select detail_ledgers from {{ ref('int_completeness__run') }}) as run
group by source, part, target, kind, is_one_sided, differing_count, stretch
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
from (
    select part, sum(unplaceable_count) as unplaceable_count from {{ ref('int_completeness__witnesses') }} group by part
) as witnesses
inner join {{ ref('int_completeness__targets') }} as targets on witnesses.part = targets.part
where witnesses.unplaceable_count > 0
union all
-- Sources with no contracts' events of their own show that they exist by what they decode to.
select
    {{ no_evidence('projection') }}
from {{ ref('int_completeness__scopes') }}
where
    is_judged and not has_gate and projected_from_ledger = declared_genesis
    and source in (select targets.source from {{ ref('int_completeness__targets') }} as targets)
    and source not in (select digests.source from ({{ current_digests() }}) as digests)
    and source not in (select substrate.source from {{ ref('int_completeness__substrate_findings') }} as substrate)
