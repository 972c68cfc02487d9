-- The substrate claim: one row per lake fault and source that reads the faulty data, within the source's ledgers.
-- Below them, it reads only the ledgers in which its factories announced a contract.

with faults as (
    select
        faults.*,
        scopes.source as source,
        scopes.genesis_ledger as genesis_ledger,
        scopes.tip_ledger as tip_ledger
    from {{ ref('int_completeness__lake_faults') }} as faults
    cross join {{ ref('int_completeness__scopes') }} as scopes
    where
        scopes.is_judged
        and faults.first_ledger <= scopes.tip_ledger
        and case faults.affects
            when 'events' then scopes.reads_events
            when 'operations' then scopes.reads_operations
            when 'changed_keys' then scopes.reads_changed_keys
            when 'fee_events' then scopes.reads_fee_events
            else true
        end
),

announcing as (
    select distinct source as announcing_source, ledger_sequence
    from {{ after_staging('announcements') }} as announcements
    where {{ in_run('announcements') }}
)

select
    {{ finding(
        copied=['source', 'kind', 'target', 'tx_hash', 'contract_id', 'expected', 'served', 'detail'],
        claim="'substrate'",
        first_ledger='greatest(first_ledger, genesis_ledger)',
        last_ledger='least(last_ledger, tip_ledger)',
    ) }}
from faults
where last_ledger >= genesis_ledger
union all
select distinct
    {{ finding(
        copied=['source', 'kind', 'target', 'tx_hash', 'contract_id', 'expected', 'served'],
        claim="'substrate'",
        first_ledger='ledger_sequence',
        last_ledger='ledger_sequence',
        detail="concat(detail, ' A factory announced a contract there.')",
    ) }}
from faults
inner join announcing on faults.source = announcing.announcing_source
where
    last_ledger < genesis_ledger
    and ledger_sequence <= last_ledger
    and ledger_sequence >= first_ledger - case when kind = 'broken_link' then 1 else 0 end
