-- One row: what this run reads, and the ledgers that it must prove.

{{ config(post_hook="{{ stellar_completeness.require_tip() }}") }}
{%- set plan = plan() %}
{%- set judged = plan.judged.values() | list if execute else [] %}
{%- set lowest_genesis = judged | map(attribute='genesis_ledger') | min %}
{%- set event_readers = judged | selectattr('reads', 'equalto', 'events') %}
{%- set lowest_event_genesis = event_readers | map(attribute='genesis_ledger') | min %}

with witnesses as (
    select
        witness,
        last_ledger
    from {{ ref('ledger_witnesses') }}
    where last_ledger is not null
),

highest as (
    select
        max(last_ledger) as any_ledger,
        max(last_ledger) filter (where witness = 'lake') as lake_ledger,
        count(*) filter (where witness <> 'lake') as other_witness_count,
        count(*) filter (where witness = 'cursor') as cursor_count
    from witnesses
),

tip as (
    {%- if plan.to_ledger == 'lake' %}
    select
        lake_ledger as tip_ledger,
        'lake' as tip_source
    {%- elif plan.to_ledger %}
    select
        cast({{ plan.to_ledger }} as bigint) as tip_ledger,
        'to' as tip_source
    {%- else %}
    select
        -- A lake cannot be the only witness of its own end. Sinks lag behind a live cursor.
        case
            when other_witness_count > 0
                then least(any_ledger, {{ last_possible_ledger() }}) - coalesce(
                    {{ typed_literal(plan.settle_ledgers, 'bigint') }}, case when cursor_count > 0 then 100 else 0 end
                )
        end as tip_ledger,
        (
            select witnesses.witness
            from witnesses
            order by witnesses.last_ledger desc, witnesses.witness = 'lake' asc, witnesses.witness asc
            limit 1
        ) as tip_source
    {%- endif %}
    from highest
)

select
    '{{ invocation_id }}' as run_id,
    cast(tip_ledger as bigint) as tip_ledger,
    tip_source,
    -- The link into the first ledger counts, and a trusted hash above the tip vouches through the chain.
    {{ typed_literal(lowest_genesis - 1 if judged else none, 'bigint') }} as first_chain_ledger,
    cast(greatest(tip_ledger, {{ plan.trusted_hashes | map(attribute='ledger') | max | default(0) }}) as bigint)
        as last_chain_ledger,
    -- Events are read from before any genesis, which may have been set too late.
    {{ typed_literal(
        [plan.from_ledger or 0, [lowest_event_genesis, plan.network.first_soroban_ledger] | min] | max
        if judges('events') else none, 'bigint'
    ) }} as first_event_ledger,
    -- Factories are read from the lake's start, since their pools outlive --from.
    {{ typed_literal(0 if judges('events') else none, 'bigint') }} as first_factory_ledger,
    {{ typed_literal(
        judged | map(attribute='projected_from_ledger') | min if plan.targets else none, 'bigint'
    ) }} as first_projected_ledger,
    {{ typed_literal(plan.lake.shown_name or plan.lake.name, 'text') }} as lake,
    {{ typed_literal(plan.served.shown_name or plan.served.name, 'text') }} as served,
    {{ typed_literal(plan.network.name, 'text') }} as network,
    {{ typed_literal(plan.layout.name if plan.served else none, 'text') }} as layout
from tip
