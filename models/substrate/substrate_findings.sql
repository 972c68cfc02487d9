-- The substrate claim: one row per lake fault and source that reads the faulty data, within the source's ledgers.

select
    {{ finding(
        like='faults',
        copied=['kind', 'target', 'tx_hash', 'contract_id', 'expected', 'served', 'detail'],
        source='scopes.source',
        claim="'substrate'",
        first_ledger='greatest(faults.first_ledger, scopes.genesis_ledger)',
        last_ledger='least(faults.last_ledger, scopes.tip_ledger)',
    ) }}
from {{ ref('lake_faults') }} as faults
cross join {{ ref('source_scopes') }} as scopes
where
    scopes.is_judged
    and faults.last_ledger >= scopes.genesis_ledger
    and faults.first_ledger <= scopes.tip_ledger
    and case faults.affects
        when 'events' then scopes.reads = 'events'
        when 'operations' then scopes.reads <> 'events' or scopes.needs_call
        when 'calls' then scopes.needs_call
        else true
    end
