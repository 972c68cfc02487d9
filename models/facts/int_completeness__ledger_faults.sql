-- One row per place where staged rows disagree with each other, with their census, or with the hashes that the chain
-- commits to. Every comparison is written so that a null fails it. `affects` says for whom.
--
--   conflict       a row has two versions, and neither is the latest
--   census         a table does not hold the rows that the ledger counted
--   hash           the bytes do not give the hash
--   unproved_call  a call fails its hash, but holds an event that an honest backfill may have rewritten
--   absent         these ledgers were stored without something, so that their counts agree and prove nothing

with spans as (
    select distinct span_first, ledger_sequence as staged_ledger from {{ ref('stg_completeness__ledgers') }}
),

miscounts as (
    select
        case when is_absent then 'absent' when is_conflicting then 'conflict' else 'census' end as fault,
        ledger_sequence,
        lake_table,
        counted,
        held
    from {{ ref('stg_completeness__census') }}
    where is_absent or is_conflicting or (held is not null and not coalesce(counted = held, false))
),

mismatches as (
    select
        ledger_sequence,
        subject,
        {{ form('hex', 'tx_hash') }} as tx_hash,
        contract_id,
        coalesce(problem, case subject
            when 'header' then 'The header does not hash to ledger_hash.'
            when 'ledger_sequence' then 'The header is that of another ledger.'
            when 'results' then 'The results, in tx_index order, do not give the hash in the header.'
            when 'envelope' then 'An envelope does not hash to its tx_hash on this network.'
            when 'success' then 'is_successful or the return value is not what the result says.'
            when 'call' then 'The call''s return value and events do not give the hash in its result.'
            when 'rewritten_call' then 'Backfill may have rewritten this call''s events, and that was not undone.'
            when 'asset_contract' then 'An event that no call made is not from the contract of the asset that it names.'
            else concat(subject, ' is not the one in the header.')
        end) as detail
    from {{ ref('stg_completeness__hashes') }}
    where not coalesce(committed = recomputed, false)
)

select
    spans.span_first as span_first,
    fault,
    min(ledger_sequence) as first_ledger,
    max(ledger_sequence) as last_ledger,
    case
        -- Where Python stages, an event's transaction says whether a call made it. Only a hash would show its loss.
        when lake_table = 'transactions' then '{{ 'operations' if plan().lake.is_staged_in_sql or plan().has_hash_proof else 'all' }}'
        when lake_table in ('operations', 'operation_results') then 'operations'
        when lake_table in ('contract_events', 'soroban_events') then 'events'
        when lake_table in ('contract_data_keys', 'ledger_entry_changes') then 'changed_keys'
        when lake_table = 'fee_events' then 'fee_events'
        else 'all'
    end as affects,
    lake_table,
    max(counted) as counted,
    max(held) as held,
    cast(null as text) as tx_hash,
    cast(null as text) as contract_id,
    cast(null as text) as detail
from miscounts
inner join spans on miscounts.ledger_sequence = spans.staged_ledger
group by spans.span_first, fault, lake_table, case when fault <> 'absent' then ledger_sequence end
union all
select
    spans.span_first as span_first,
    case when subject = 'rewritten_call' then 'unproved_call' else 'hash' end as fault,
    ledger_sequence as first_ledger,
    ledger_sequence as last_ledger,
    case
        when subject in ('call', 'rewritten_call', 'event_owner', 'asset_contract') then 'events' else 'all'
    end as affects,
    cast(null as text) as lake_table,
    cast(null as bigint) as counted,
    cast(null as bigint) as held,
    min(tx_hash) as tx_hash,
    contract_id,
    detail
from mismatches
inner join spans on mismatches.ledger_sequence = spans.staged_ledger
group by
    spans.span_first, ledger_sequence, subject, contract_id, detail,
    case when subject in ('call', 'rewritten_call') then mismatches.tx_hash end
