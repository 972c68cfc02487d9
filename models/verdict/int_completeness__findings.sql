-- This run's findings on all three claims. `pinned_ledger` is the first ledger that a finding leaves unproved: its
-- own, or the source's genesis if it has no place or lies below that. An accepted finding still pins its source.

with findings as (
    select * from {{ ref('int_completeness__substrate_findings') }}
    union all
    select * from {{ ref('int_completeness__recognition_findings') }}
    union all
    -- An announcement that does not decode is a finding of recognition already.
    select * from {{ ref('int_completeness__projection_findings') }}
    where
        kind <> 'undecodable'
        or (source, coalesce(tx_hash, ''), coalesce(op_index, -1), coalesce(event_index, -1)) not in (
            select lost.source, lost.tx_hash, lost.op_index, lost.event_index
            from {{ ref('int_completeness__recognition_findings') }} as lost
            where lost.kind = 'undecodable' and lost.tx_hash is not null and lost.op_index + lost.event_index is not null
        )
),

limits as (
    select
        source as limited_source,
        min(first_ledger) as first_limited_ledger,
        max(last_ledger) as last_limited_ledger
    from {{ ref('int_completeness__limits') }}
    group by source
),

-- Where this run cannot see all of a source's events, it cannot say that there are none, or that a served row has no
-- event behind it.
standing as (
    select
        findings.*,
        greatest(coalesce(findings.first_ledger, 0), scopes.genesis_ledger) as pinned_ledger,
        findings.column_name is null and findings.kind in (
            'missing_row', 'surplus_row', 'changed_row', 'undecodable', 'unplaceable_row', 'census_mismatch'
        ) as is_counted
    from findings
    inner join (
        select source as judged_source, genesis_ledger from {{ ref('int_completeness__scopes') }} where is_judged
    ) as scopes on findings.source = scopes.judged_source
    left join limits on findings.source = limits.limited_source
    where
        not (findings.kind = 'no_evidence' and limits.limited_source is not null)
        and not coalesce(
            findings.kind = 'surplus_row'
            and (findings.expected = '0' or findings.row_key is null)
            and findings.first_ledger >= limits.first_limited_ledger
            and findings.last_ledger <= limits.last_limited_ledger,
            false
        )
),

-- How much is wrong: rows, or changed values, or else ledgers. Where only totals are known, it is their difference.
numbered as materialized (
    select
        standing.*,
        cast(row_number() over (
            order by
                pinned_ledger asc, source asc, claim desc, kind asc, target asc, tx_hash asc, op_index asc,
                event_index asc, contract_id asc, row_key asc, column_name asc, served asc, expected asc,
                first_ledger asc, last_ledger asc, detail asc
        ) as bigint) as finding_number,
        cast(greatest(
            cast(abs(
                coalesce(cast(case when is_counted then expected end as bigint), 0)
                - coalesce(cast(case when is_counted and kind <> 'changed_row' then served end as bigint), 0)
            ) as bigint),
            case when claim = 'recognition' then 1 else coalesce(last_ledger - first_ledger + 1, 1) end
        ) as bigint) as fault_count
    from standing
),

entries as (
    {{ told('acceptances') }}
),

-- A finding counts against the first entry that holds it. Totals of two sides that both have rows could hide
-- anything, so no entry holds those. Rows that name no ledger are in any range.
held as (
    select
        numbered.finding_number as held_number,
        max(numbered.fault_count) as held_count,
        min(entries.entry_number) as entry_number
    from numbered
    inner join entries
        on
            numbered.source = entries.source
            and numbered.kind = entries.kind
            and coalesce(numbered.target, '') = coalesce(entries.target, '')
    where
        coalesce(numbered.first_ledger >= entries.first_ledger and numbered.last_ledger <= entries.last_ledger, true)
        and not (
            numbered.claim = 'projection' and numbered.row_key is null
            and coalesce(numbered.expected <> '0' and numbered.served <> '0', false)
        )
    group by numbered.finding_number
),

-- An entry accepts its findings only while they add up to no more than its count.
accepted as (
    select held_number, reason, expires
    from (
        select held.*, sum(held_count) over (partition by entry_number) as total_count from held
    ) as totalled
    inner join entries on totalled.entry_number = entries.entry_number
    where total_count <= allowed_count
)

select
    finding_number,
    {%- for name in finding_columns() %}
    {{ name }},
    {%- endfor %}
    pinned_ledger,
    fault_count,
    reason as accepted_reason,
    expires as accepted_until
from numbered
left join accepted on numbered.finding_number = accepted.held_number
