-- This run's findings on all three claims. `pinned_ledger` is the first ledger that a finding leaves unproved:
-- its own, or the source's genesis if it has no place or lies below that.

with findings as (
    select * from {{ ref('substrate_findings') }}
    union all
    select * from {{ ref('recognition_findings') }}
    union all
    select * from {{ ref('projection_findings') }}
),

limits as (
    select
        source as limited_source,
        min(first_ledger) as first_limited_ledger,
        max(last_ledger) as last_limited_ledger
    from {{ ref('source_limits') }}
    group by source
)

select
    {%- for name in finding_columns() %}
    findings.{{ name }} as {{ name }},
    {%- endfor %}
    greatest(coalesce(findings.first_ledger, 0), scopes.genesis_ledger) as pinned_ledger
from findings
inner join {{ ref('source_scopes') }} as scopes on findings.source = scopes.source
left join limits on findings.source = limits.limited_source
where
    scopes.is_judged
    -- Where this run cannot see all of a source's events, it cannot say that there are none, or that a served row
    -- has no event behind it.
    and not (findings.kind = 'no_evidence' and limits.limited_source is not null)
    and not coalesce(
        findings.kind = 'surplus_row'
        and (findings.expected = '0' or findings.tx_hash is null)
        and findings.first_ledger >= limits.first_limited_ledger
        and findings.last_ledger <= limits.last_limited_ledger,
        false
    )
