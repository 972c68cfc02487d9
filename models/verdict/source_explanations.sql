-- One row per source: in plain words, what its verdict rests on or what pins it, and what to do next.

with first_findings as (
    select
        source as pinned_source,
        concat(
            'Pinned at ledger ', pinned_ledger, ' by ', kind, '. ', detail, ' ',
            case
                when kind in ('missing_ledger', 'census_mismatch') then 'Ingest those ledgers into the lake again.'
                when kind in ('conflicting_ledger', 'broken_link', 'hash_mismatch', 'anchor_mismatch')
                    then 'Replace those ledgers from a source that you trust.'
                when kind in ('unrecognized_shape', 'undecodable')
                    then 'Teach the decoder this event, and check that the indexer handles it.'
                when kind = 'before_genesis' then 'Lower the source''s genesis.'
                when kind = 'no_evidence' then 'Check its contract ids and the network.'
                when kind = 'unplaceable_row' then 'Give those rows their ledger, or delete them.'
                else 'Re-project the ledgers that the findings name.'
            end
        ) as pin_text,
        row_number() over (
            partition by source order by pinned_ledger asc, claim desc, kind asc, target asc, detail asc
        ) as finding_number
    from {{ ref('source_findings') }}
),

numbered_limits as (
    select
        limits.*,
        row_number() over (partition by source, cause order by contract_id, first_ledger) as limit_number
    from {{ ref('source_limits') }} as limits
),

limits as (
    select
        source as limited_source,
        count(contract_id) as pool_count,
        {{ form('ordered_text', 'case when limit_number <= 20 then contract_id end', ', ', 'contract_id') }} as pools,
        min(first_ledger) filter (where cause = 'soroban_only') as first_soroban_only_ledger,
        min(first_ledger) filter (where cause = 'no_classic_events') as first_eventless_ledger
    from numbered_limits
    group by source
)

select
    verdicts.source as source,
    case
        when scopes.source is null then 'The served tables name this source, and there is no decoder for it.'
        when scopes.set_aside_reason is not null then scopes.set_aside_reason
        when not scopes.is_judged
            then concat('Its genesis, ledger ', scopes.genesis_ledger, ', is above the tip, so nothing was checked.')
        when verdicts.status = 'incomplete' then first_findings.pin_text
        when verdicts.complete
            then concat(
                'Complete through ledger ', verdicts.tip_ledger, ': all ', verdicts.expected_row_count,
                ' rows from ledger ', verdicts.projection_verified_from, ' on are served as the chain has them.'
            )
        when limits.pool_count > 0
            then concat(
                limits.pool_count, ' unknown contract(s) act like its pools, and this run has not seen the factory''s ',
                'whole history. Admit or exclude them with --registry FILE: ', limits.pools,
                case when limits.pool_count > 20 then ', and more in source_limits.' else '.' end
            )
        when limits.first_soroban_only_ledger is not null
            then concat(
                'The lake was loaded with --only soroban at ledger ', limits.first_soroban_only_ledger,
                ', so it lacks classic operations. Load those ledgers whole, with --replace.'
            )
        when limits.first_eventless_ledger is not null
            then concat(
                'The meta of ledger ', limits.first_eventless_ledger, ' is not known to carry events of classic ',
                'operations, so it proves nothing about token transfers. Use meta exported with classic events.'
            )
        when scopes.projected_from_ledger > scopes.tip_ledger
            then concat('Its projection starts at ledger ', scopes.projected_from_ledger, ', above the tip.')
        else concat('The lake is complete through ledger ', verdicts.tip_ledger, '. No served side was given.')
    end as detail
from {{ ref('source_verdicts') }} as verdicts
left join {{ ref('source_scopes') }} as scopes on verdicts.source = scopes.source
left join first_findings on verdicts.source = first_findings.pinned_source and first_findings.finding_number = 1
left join limits on verdicts.source = limits.limited_source
