-- One row per finding of an earlier run that this run does not clear, because it did not check that ledger in that
-- way. A range that was checked in part is carried for the rest.

{{ config(materialized='history') }}

with open_before as (
    {{ open_findings(earlier('snapshot_history'), earlier('finding_history'), earlier(this.identifier)) }}
),

-- Per source, claim and table, the ledgers that this run checked.
checked as (
    select source as checked_source, 'lake' as checked_claim, '' as checked_target, genesis_ledger as low, tip_ledger as high
    from {{ ref('int_completeness__scopes') }}
    where is_judged
    union all
    select source, 'projection', served_table, min(first_ledger), max(last_ledger)
    from {{ ref('int_completeness__targets') }}
    group by source, served_table
    union all
    select source, 'projection', '', min(first_ledger), max(last_ledger)
    from {{ ref('int_completeness__targets') }}
    group by source
),

-- Rows cannot be vouched for where the lake is at fault, or lacks what they come from.
unsure as (
    select source as unsure_source, first_ledger as first_unsure, last_ledger as last_unsure
    from {{ ref('int_completeness__findings') }}
    where claim = 'substrate' and kind <> 'anchor_mismatch'
    union all
    select source, first_ledger, last_ledger from {{ ref('int_completeness__limits') }}
),

unsure_findings as (
    select open_before.found_in_run, open_before.finding_number, open_before.first_ledger
    from open_before
    inner join unsure on open_before.source = unsure.unsure_source
    where
        open_before.claim <> 'substrate'
        and open_before.first_ledger <= unsure.last_unsure
        and open_before.last_ledger >= unsure.first_unsure
),

-- A finding with no ledger, or one below its run's genesis, is placed at that genesis.
placed as (
    select
        open_before.*,
        coalesce(last_ledger >= pinned_ledger, false) as is_placed,
        checked.low as low,
        checked.high as high,
        coalesce(
            checked.low <= checked.high
            and (kind <> 'hash_mismatch' or run.has_hash_proof)
            and (kind <> 'anchor_mismatch' or run.has_anchors)
            and (detail not like 'The ingest log%' or run.ingest_log is not null)
            and (found_in_run, finding_number, coalesce(first_ledger, 0)) not in (select * from unsure_findings),
            false
        ) as is_checked
    from open_before
    cross join (
        select has_hash_proof, has_anchors, ingest_log, clears_open_findings from {{ ref('int_completeness__run') }}
    ) as run
    left join checked
        on
            open_before.source = checked.checked_source
            and case when claim = 'projection' then 'projection' else 'lake' end = checked.checked_claim
            and case when claim = 'projection' then coalesce(target, '') else '' end = checked.checked_target
    where not run.clears_open_findings
),

remainders as (
    select placed.*, first_ledger as first_open, last_ledger as last_open
    from placed
    where not is_checked or (not is_placed and kind <> 'unplaceable_row' and pinned_ledger not between low and high)
    union all
    select placed.*, first_ledger as first_open, least(last_ledger, low - 1) as last_open
    from placed
    where is_checked and is_placed and first_ledger < low
    union all
    select placed.*, greatest(first_ledger, high + 1) as first_open, last_ledger as last_open
    from placed
    where is_checked and is_placed and last_ledger > high
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    found_in_run,
    finding_number,
    {{ finding(copied=finding_columns() | reject('in', ['first_ledger', 'last_ledger']), first_ledger='first_open', last_ledger='last_open') }},
    cast(case when is_placed then greatest(first_open, pinned_ledger) else pinned_ledger end as bigint) as pinned_ledger,
    fault_count,
    accepted_reason,
    accepted_until
from remainders
