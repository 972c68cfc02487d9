-- One row per target: one source's share of one served table, as the layout declares it. Facts are kept under its
-- `part`, for as long as `part_key`, a digest of its expected select, stays the same.

with declared as (
    {{ told('targets') }}
)

select
    declared.*,
    scopes.projected_from_ledger as first_ledger,
    scopes.tip_ledger as last_ledger
from declared
inner join {{ ref('int_completeness__scopes') }} as scopes on declared.source = scopes.source
where scopes.is_judged
