-- One row per run of ledgers whose hashes were compared with hashes from outside the lake: those that the user
-- trusts, and a history archive's. The two hashes shown are those of the run's first ledger.

with headers as (
    select * from {{ after_staging('headers') }} as headers
    where {{ in_run('headers', 'last_ledger') }}
),

-- An archive has a file of headers for every 64 ledgers. The UDF uses these hashes only to choose a few files.
checkpoints as (
    select
        run.archive as location,
        run.passphrase as passphrase,
        array_agg(coalesce(headers.ledger_sequence, 0)) as ledger_sequences,
        array_agg(coalesce(headers.ledger_hash, '')) as ledger_hashes
    from headers
    cross join {{ ref('int_completeness__run') }} as run
    where
        run.archive is not null
        and headers.ledger_sequence >= run.first_whole_ledger - 1
        and (
            headers.ledger_sequence % 64 = 63
            or headers.ledger_sequence = (select max(newest.ledger_sequence) from headers as newest)
        )
    group by run.archive, run.passphrase
),

outside_hashes as (
    select
        ledger as ledger_sequence,
        hash as trusted_hash,
        '--trusted-hash' as origin
    from ({{ told('trusted_hashes') }}) as trusted
    union all
    select
        ledger_sequence,
        archive_hash as trusted_hash,
        'the history archive' as origin
    from (
        {{ udf_rows(
            'read_archive', 'checkpoints', [], ['location', 'passphrase', 'ledger_sequences', 'ledger_hashes'],
            ['ledger_sequence', 'archive_hash'],
        ) }}
    ) as archived
    -- Further down, which headers are kept depends on earlier runs.
    where ledger_sequence >= (select run.first_whole_ledger - 1 from {{ ref('int_completeness__run') }} as run)
),

-- Where a ledger is absent, the next one still names its hash.
lake_hashes as (
    select
        ledger_sequence,
        ledger_hash as lake_hash
    from headers
    union all
    select
        ledger_sequence - 1 as ledger_sequence,
        previous_hash as lake_hash
    from headers
    where
        not is_linked_below
        and ledger_sequence - 1 not in (select held.ledger_sequence from headers as held where not held.is_linked_above)
),

compared as (
    select
        outside_hashes.ledger_sequence as ledger_sequence,
        outside_hashes.origin as origin,
        outside_hashes.trusted_hash as trusted_hash,
        lake_hashes.lake_hash as lake_hash,
        coalesce(outside_hashes.trusted_hash = lake_hashes.lake_hash, false) as is_match
    from lake_hashes
    inner join outside_hashes on lake_hashes.ledger_sequence = outside_hashes.ledger_sequence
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
