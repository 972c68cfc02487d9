-- One row per run of ledgers whose hashes were compared with hashes from outside the lake: those that the user
-- trusts, and a history archive's. The two hashes shown are those of the run's first ledger.

-- depends_on: {{ ref('completeness_run') }} {{ ref('copied_ledgers') }}
{%- set plan = plan() %}

with
{%- if plan.archive %}
proved_ledgers as {{ form('read_at_each_use') }} (
    select
        ledger_sequence,
        coalesce({{ hash_text('ledger_hash') }}, '') as lake_hash
    from ({{ lake('ledgers') }}) as ledgers
    where
        ledger_sequence >= (select run.first_chain_ledger from {{ ref('completeness_run') }} as run)
        and ledger_sequence <= (select run.last_chain_ledger from {{ ref('completeness_run') }} as run)
),

-- An archive has a file of headers for every 64 ledgers. The UDF uses these hashes only to choose a few files.
checkpoints as (
    select
        {{ text_literal(plan.archive) }} as location,
        {{ text_literal(plan.network.passphrase) }} as passphrase,
        array_agg(cast(ledger_sequence as bigint)) as ledger_sequences,
        array_agg(lake_hash) as ledger_hashes
    from proved_ledgers
    where ledger_sequence % 64 = 63 or ledger_sequence = (select max(last.ledger_sequence) from proved_ledgers as last)
),

archived as (
    {{ udf_rows('read_archive', 'checkpoints', [], ['location', 'passphrase', 'ledger_sequences', 'ledger_hashes']) }}
),
{% endif %}
outside_hashes as {{ form('read_once') }} (
    select
        ledger as ledger_sequence,
        hash as trusted_hash,
        '--trusted-hash' as origin
    from ({{ literal_rows({'ledger': 'bigint', 'hash': 'text'}, plan.trusted_hashes) }}) as given_hashes
    {%- if plan.archive %}
    union all
    select
        ledger_sequence,
        archive_hash as trusted_hash,
        'the history archive' as origin
    from archived
    {%- endif %}
),

nearby_ledgers as {{ form('read_once') }} (
    {{ lake('ledgers', only=(
        'select ledger_sequence from outside_hashes union all select ledger_sequence + 1 from outside_hashes'
    )) }}
),

-- Where a ledger is absent, the next one still names its hash.
lake_hashes as (
    select
        cast(ledger_sequence as bigint) as ledger_sequence,
        {{ hash_text('ledger_hash') }} as lake_hash
    from nearby_ledgers
    union all
    select
        cast(ledger_sequence as bigint) - 1 as ledger_sequence,
        {{ hash_text('previous_hash') }} as lake_hash
    from nearby_ledgers
    where ledger_sequence - 1 not in (select held.ledger_sequence from nearby_ledgers as held)
),

compared as (
    select
        outside_hashes.ledger_sequence as ledger_sequence,
        outside_hashes.origin as origin,
        outside_hashes.trusted_hash as trusted_hash,
        lake_hashes.lake_hash as lake_hash,
        coalesce(outside_hashes.trusted_hash = lake_hashes.lake_hash, false) as is_match
    from outside_hashes
    inner join lake_hashes on outside_hashes.ledger_sequence = lake_hashes.ledger_sequence
),

-- A run of matches has no gap. A run of mismatches lasts until the next match.
numbered as (
    select
        compared.*,
        case
            when is_match
                then ledger_sequence - dense_rank() over (partition by origin, is_match order by ledger_sequence)
            else cast(
                sum(case when is_match then 1 else 0 end) over (partition by origin order by ledger_sequence) as bigint
            )
        end as stretch
    from compared
),

runs as (
    select
        numbered.*,
        max(ledger_sequence) over (partition by origin, is_match, stretch) as last_ledger,
        row_number() over (partition by origin, is_match, stretch order by ledger_sequence, trusted_hash, lake_hash)
            as place
    from numbered
)

select
    ledger_sequence as first_ledger,
    last_ledger,
    cast(is_match as boolean) as is_match,
    origin,
    trusted_hash,
    lake_hash
from runs
where place = 1
