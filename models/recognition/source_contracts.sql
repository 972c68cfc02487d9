-- The gate: one row per contract that a source owns, with the reason. Equal topics from any other contract are
-- not that source's events.

with candidates as (
    select
        source,
        contract_id,
        role,
        tokens,
        reason,
        precedence,
        is_excluded
    from {{ ref('listed_contracts') }}
    union all
    select
        source,
        contract_id,
        role,
        tokens,
        concat('announced at ledger ', min(ledger_sequence)) as reason,
        cast(3 as bigint) as precedence,
        false as is_excluded
    from {{ ref('announced_contracts') }}
    group by source, contract_id, role, tokens
),

ranked as (
    select
        source,
        contract_id,
        role,
        reason,
        row_number() over (partition by source, contract_id order by precedence, reason, role) as place,
        -- What the factory announced outweighs what anyone says about a pool's tokens.
        first_value(tokens) over (
            partition by source, contract_id order by tokens is null, precedence <> 3, precedence, tokens
        ) as best_tokens,
        max(case when is_excluded then 1 else 0 end) over (partition by source, contract_id) as exclusions
    from candidates
)

select
    source,
    contract_id,
    role,
    best_tokens as tokens,
    reason
from ranked
where place = 1 and exclusions = 0
