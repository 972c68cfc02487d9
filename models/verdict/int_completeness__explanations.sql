-- One row per source: in plain words, what its verdict rests on or what pins it, and what to do next. For a source of
-- watched contracts, it also counts the events of other contracts that it could have decoded.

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
                when claim = 'recognition' then 'Correct the registry.'
                else 'Re-project the ledgers that the findings name, or run `repair`.'
            end
        ) as pin_text,
        row_number() over (partition by source order by finding_number) as place
    from {{ ref('int_completeness__findings') }}
),

numbered_limits as (
    select
        limits.*,
        row_number() over (partition by source, cause order by contract_id, first_ledger) as limit_number
    from {{ ref('int_completeness__limits') }} as limits
),

limits as (
    select
        source as limited_source,
        count(contract_id) as pool_count,
        {{ form('ordered_text', 'case when limit_number <= 20 then contract_id end', ', ', 'contract_id') }} as pools,
        min(first_ledger) filter (where cause = 'classic_transactions') as first_soroban_only_ledger,
        min(first_ledger) filter (where cause = 'classic_events') as first_eventless_ledger,
        min(first_ledger) as first_limited_ledger
    from numbered_limits
    group by source
),

ungated as (
    select
        scopes.source as watching_source,
        sum(shapes.event_count) as event_count
    from ({{ current_shapes() }}) as shapes
    inner join {{ ref('int_completeness__shape_matches') }} as matches
        on {{ same_shape('shapes', 'matches') }}
    inner join {{ ref('int_completeness__scopes') }} as scopes
        on matches.source = scopes.source and matches.role = scopes.default_role
    where
        scopes.is_judged and scopes.has_gate and scopes.reads_classic_events
        and (matches.is_named or scopes.source = 'contract_events')
        and shapes.first_ledger >= scopes.projected_from_ledger
        and (shapes.origin <> 'fee' or scopes.reads_fee_events)
        and (scopes.source, shapes.contract_id) not in (
            select gate.source, gate.contract_id from {{ ref('int_completeness__owned_contracts') }} as gate
        )
    group by scopes.source
)

select
    verdicts.source as source,
    cast(coalesce(ungated.event_count, 0) as bigint) as ungated_event_count,
    concat(case
        when scopes.source is null then 'The served tables name this source, and there is no decoder for it.'
        when scopes.set_aside_cause = 'other_network'
            then concat('This protocol is on pubnet, and the lake is from ', run.network, '.')
        when scopes.set_aside_cause = 'above_to'
            then concat('Its genesis, ledger ', scopes.genesis_ledger, ', is above --to ', run.tip_ledger, '.')
        when scopes.set_aside_cause = 'no_contracts'
            then 'No contract is watched. List some with --registry FILE, or in the layout.'
        when scopes.set_aside_cause = 'unmapped' then concat('Layout ', run.layout, ' maps no table for this source.')
        when scopes.set_aside_cause = 'not_selected' then 'Not selected.'
        when scopes.set_aside_cause = 'lake_lacks'
            then concat('This kind of lake does not hold ', scopes.lake_lacks, '. Verify against ledger files, a bucket or RPC.')
        when scopes.set_aside_cause = 'absent_table'
            then concat(
                'The served side has no table ', scopes.absent_tables,
                '. Add it (an empty one will do), or name the other sources with --source.'
            )
        when scopes.set_aside_cause is not null then 'This run did not read it.'
        when not scopes.is_judged
            then concat('Its genesis, ledger ', scopes.genesis_ledger, ', is above the tip, so nothing was checked.')
        when verdicts.status = 'incomplete' then first_findings.pin_text
        when verdicts.complete
            then concat(
                'Complete through ledger ', verdicts.tip_ledger, ': all ', verdicts.served_row_count,
                ' rows from ledger ', verdicts.projection_verified_from, ' on are served as the chain has them.'
            )
        when limits.pool_count > 0
            then concat(
                limits.pool_count, ' unknown contract(s) act like its pools, and this run has not seen the factory''s ',
                'whole history. Admit or exclude them with --registry FILE: ', limits.pools,
                case when limits.pool_count > 20 then ', and more in int_completeness__limits.' else '.' end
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
        when limits.first_limited_ledger is not null
            then concat(
                'The lake holds ledger ', limits.first_limited_ledger, ' without its fee events, as release 0.1.0 ',
                'stored it. Load those ledgers again, with --replace.'
            )
        when scopes.projected_from_ledger > scopes.tip_ledger
            then concat('Its projection starts at ledger ', scopes.projected_from_ledger, ', above the tip.')
        else concat('The lake is complete through ledger ', verdicts.tip_ledger, '. No served side was given.')
    end, coalesce(' The served side has no table ' || scopes.skipped_tables || ', which was not compared.', '')) as detail
from {{ ref('int_completeness__verdicts') }} as verdicts
cross join {{ ref('int_completeness__run') }} as run
left join {{ ref('int_completeness__scopes') }} as scopes on verdicts.source = scopes.source
left join first_findings on verdicts.source = first_findings.pinned_source and first_findings.place = 1
left join limits on verdicts.source = limits.limited_source
left join ungated on verdicts.source = ungated.watching_source
