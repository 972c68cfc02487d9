-- One row per source in the catalogue: the ledgers it answers for, or why this run sets it aside.

with declared as (
    {{ literal_rows({
        'source': 'text',
        'reads': 'text',
        'is_grouped': 'boolean',
        'needs_call': 'boolean',
        'needs_classic_events': 'boolean',
        'default_role': 'text',
        'uses_curated_contracts': 'boolean',
        'genesis_ledger': 'bigint',
        'is_full_history': 'boolean',
        'projected_from_ledger': 'bigint',
        'is_selected': 'boolean',
        'set_aside_status': 'text',
        'set_aside_reason': 'text',
    }, plan().sources) }}
)

select
    declared.*,
    run.tip_ledger as tip_ledger,
    declared.set_aside_status is null and declared.genesis_ledger <= run.tip_ledger as is_judged
from declared
cross join {{ ref('completeness_run') }} as run
