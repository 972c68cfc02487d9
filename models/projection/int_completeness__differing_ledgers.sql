-- One row per target and ledger in which the served rows are not the expected ones, or (part `source/`) in which an
-- event did not decode. The first few of each are detailed row by row. A ledger whose own rows the lake has lost
-- or altered is left out: nothing can be expected of it, and the substrate claim has failed there already.

with run as (
    select run.*, look.*
    from {{ ref('int_completeness__run') }} as run
    cross join ({{ told('look') }}) as look
),

differences as (
    select
        targets.source as source,
        targets.served_table as target,
        digests.*
    from {{ ref('int_completeness__served_digests') }} as digests
    inner join {{ ref('int_completeness__targets') }} as targets on digests.part = targets.part
    where not (digests.expected_count = digests.served_count and digests.expected_digest = digests.served_digest)
    union all
    select source, null, part, ledger_sequence, row_count, digest, 0, 0, 0, 0, 0, null
    from ({{ current_digests() }}) as problems
    where part = concat(source, '/')
),

-- A fault of the indexer's ingest log says nothing against the lake.
unsound as (
    select
        source as unsound_source,
        first_ledger as first_unsound,
        last_ledger as last_unsound
    from {{ ref('int_completeness__substrate_findings') }}
    where
        kind in ('missing_ledger', 'conflicting_ledger', 'census_mismatch', 'hash_mismatch')
        and not coalesce(target = (select run.ingest_log from run), false)
),

sound as materialized (
    select
        differences.*,
        row_number() over (partition by part order by ledger_sequence) as difference_number
    from differences
    left join unsound
        on
            differences.source = unsound.unsound_source
            and differences.ledger_sequence >= unsound.first_unsound
            and differences.ledger_sequence <= unsound.last_unsound
    where unsound.unsound_source is null
),

acceptances as (
    select
        entries.*,
        sum(allowed_count) over (partition by source, target) as table_allowance
    from ({{ told('acceptances') }}) as entries
),

-- Totals cannot show whether a ledger holds only what was accepted, unless one side is empty.
accepted as (
    select part, ledger_sequence
    from (
        select
            sound.part as part,
            sound.ledger_sequence as ledger_sequence,
            acceptances.table_allowance as table_allowance,
            dense_rank() over (partition by sound.part order by sound.ledger_sequence) as accepted_number
        from sound
        inner join acceptances on sound.source = acceptances.source and sound.target = acceptances.target
        where
            sound.ledger_sequence between acceptances.first_ledger and acceptances.last_ledger
            and sound.expected_count > 0
            and sound.served_count > 0
    ) as candidates
    where accepted_number <= table_allowance
),

chosen as (
    select
        source,
        target,
        part,
        ledger_sequence,
        expected_count,
        expected_digest,
        served_count,
        served_digest,
        seconds,
        cast(
            difference_number <= run.detail_ledgers
            or run.lists_every_ledger
            or claimed_count > 0
            or (part, ledger_sequence) in (select accepted.part, accepted.ledger_sequence from accepted) as boolean
        ) as is_detailed,
        false as is_looked_at
    from sound
    cross join run
    where run.look_ledger is null
    union all
    -- One ledger that is asked for is read as it is now, whether it differed or not.
    select
        parts.source,
        parts.target,
        parts.part,
        run.look_ledger,
        0,
        0,
        0,
        0,
        (
            select {{ form('joined_text', 'seconds', ',') }} from (
                select seconds from {{ ref('int_completeness__served_digests') }}
                where ledger_sequence = (select run.look_ledger from run)
                union all
                select cast({{ form('integer_division') }}(closed_at, 1000) as text) from {{ after_staging('headers') }}
                where ledger_sequence = (select run.look_ledger from run)
            ) as known
        ),
        true,
        true
    from (
        select source, served_table as target, part from {{ ref('int_completeness__targets') }}
        union all
        select source, null, concat(source, '/') from {{ ref('int_completeness__scopes') }} where is_judged
    ) as parts
    cross join run
    where run.look_ledger is not null
)

select
    chosen.*,
    -- The batch in which its served rows are fetched, if it has any.
    cast(case when is_detailed and target is not null and (served_count > 0 or is_looked_at) then {{ form('integer_division') }}(
        sum(case when is_detailed then served_count else 0 end) over (order by ledger_sequence), 200000
    ) end as bigint) as batch_number
from chosen
