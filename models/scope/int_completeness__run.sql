-- One row: what this run was told, and the ledgers that it must prove.

{{ config(meta={'holds_bounds': true}) }}

with settings as (
    {{ told('settings') }}
),

witnessed as (
    select
        max(last_ledger) as highest_ledger,
        max(last_ledger) filter (where witness = 'lake') as lake_ledger,
        max(last_ledger) filter (where witness in ('lake', 'load', 'newest')) as lake_end,
        max(last_ledger) filter (where witness = 'census') as log_end,
        max(last_ledger) filter (where witness = 'served') as served_end,
        max(closed_at) as lake_closed_at,
        max(first_ledger) filter (where witness = 'since') + 1 as since_ledger,
        count(last_ledger) filter (where witness <> 'lake') as other_witness_count,
        count(last_ledger) filter (where witness = 'cursor') as cursor_count
    from {{ ref('int_completeness__witnesses') }}
),

-- A live indexer is always a little ahead of the lake or behind it, so the newest ledgers are left to settle.
settled as (
    select
        settings.*,
        witnessed.*,
        case
            when given_to_ledger is not null or ends_with_lake then 0
            when given_settle_count is not null then given_settle_count
            when cursor_count > 0 then 100
            when served is not null and (is_following or {{ form('epoch_seconds', form('now')) }} * 1000 - lake_closed_at < 600000)
                then least(100, {{ form('integer_division') }}(greatest(
                    highest_ledger - greatest(coalesce(lowest_genesis, 0), coalesce(given_from_ledger, since_ledger, 0)), 0
                ), 2))
            -- A copy of one shows the same in its rows, if they are ahead, or in its ingest log, if that is behind.
            when served_end > lake_end and highest_ledger - lake_end <= 50 then highest_ledger - lake_end
            when highest_ledger = lake_end and lake_end - log_end between 1 and 50 then lake_end - log_end
            else 0
        end as settle_count
    from settings
    cross join witnessed
),

-- A lake cannot be the only witness of its own end.
tipped as (
    select
        settled.*,
        cast(case
            when given_to_ledger is not null then given_to_ledger
            when ends_with_lake then lake_ledger
            when other_witness_count > 0 then least(highest_ledger, 2147483646) - settle_count
        end as bigint) as tip_ledger
    from settled
),

-- Runs that follow each other move their window by whole ranges, so that what they have kept stays usable.
windowed as (
    select
        tipped.*,
        nullif(cast(greatest(coalesce(given_from_ledger, 0), coalesce(
            case
                when is_following and given_from_ledger is not null
                    then {{ form('integer_division') }}(coalesce(since_ledger, tip_ledger - last_count + 1), range_size) * range_size
                else coalesce(since_ledger, tip_ledger - last_count + 1)
            end, 0
        )) as bigint), 0) as from_ledger
    from tipped
),

-- Events are read from before any genesis, which may have been set too late, unless they would have to be fetched.
started as (
    select
        windowed.*,
        greatest(coalesce(from_ledger, 0), least(
            coalesce(lowest_genesis, tip_ledger + 1),
            case
                when lowest_gated_genesis is not null and not is_remote then first_soroban_ledger
                else 2147483647
            end
        )) as first_whole_ledger
    from windowed
),

linked as (
    select
        started.*,
        least(first_whole_ledger - 1, coalesce(lowest_trusted_ledger, first_whole_ledger)) as lowest_linked_ledger
    from started
)

select
    '{{ invocation_id }}' as run_id,
    started.*,
    (select secret.secret_name from {{ ref('int_completeness__secret') }} as secret) as secret_name,
    case
        when given_to_ledger is not null then 'to'
        when ends_with_lake then 'lake'
        else (
            select witnesses.witness from {{ ref('int_completeness__witnesses') }} as witnesses
            where witnesses.last_ledger is not null
            order by witnesses.last_ledger desc, witnesses.witness = 'lake' asc, witnesses.witness asc
            limit 1
        )
    end as tip_source,
    -- The link into the first ledger counts, so does a trusted hash below it, and a factory's pools outlive --from.
    -- None of them is worth a download.
    cast(greatest(1, case
        when is_remote then first_whole_ledger
        when has_factories then least(lowest_linked_ledger, first_soroban_ledger, lowest_gated_genesis)
        else lowest_linked_ledger
    end) as bigint) as first_ledger,
    -- A trusted hash above the tip vouches through the chain.
    cast(greatest(tip_ledger, highest_trusted_ledger) as bigint) as last_ledger,
    cast(has_factories and (from_ledger is not null or has_raised_genesis or excuses_lost_events) as boolean) as seeks_pools
from linked as started
