-- One row per source in the catalogue: the ledgers that it answers for, or why this run sets it aside.

with declared as (
    {{ told('sources') }}
),

bounded as (
    select
        declared.*,
        run.tip_ledger as tip_ledger,
        greatest(declared.declared_genesis, coalesce(run.from_ledger, 0)) as genesis_ledger,
        case
            when declared.is_of_other_network then 'other_network'
            when greatest(declared.declared_genesis, coalesce(run.from_ledger, 0)) > run.given_to_ledger then 'above_to'
            when declared.lacks_contracts then 'no_contracts'
            when run.served is not null and not declared.is_mapped then 'unmapped'
            when not declared.is_selected then 'not_selected'
            when declared.lake_lacks is not null then 'lake_lacks'
            when declared.absent_tables is not null then 'absent_table'
            when not declared.is_compiled then 'not_read'
        end as set_aside_cause
    from declared
    cross join {{ ref('int_completeness__run') }} as run
)

select
    bounded.*,
    greatest(genesis_ledger, declared_projected_from) as projected_from_ledger,
    cast(genesis_ledger <= catalogue_genesis as boolean) as is_full_history,
    case
        when set_aside_cause in ('other_network', 'above_to') then 'not_applicable'
        when set_aside_cause = 'no_contracts' and not is_named then 'not_applicable'
        when set_aside_cause is not null then 'unverified'
    end as set_aside_status,
    cast(set_aside_cause is null and genesis_ledger <= tip_ledger as boolean) as is_judged
from bounded
