-- One row per finding of an earlier run that this run does not clear, because it did not check that ledger in that
-- way. A range that was checked in part is carried for the rest.
-- noqa: disable=LT02

{{ config(materialized='history') }}

{% set identity -%}
concat(
            {%- for name in ['source', 'kind', 'target', 'tx_hash', 'op_index', 'event_index', 'contract_id', 'column_name', 'row_key'] %}
            coalesce(cast({{ name }} as text), ''),{{ " ' '," if not loop.last }}
            {%- endfor %}
            case when kind = 'unrecognized_shape' then detail else '' end
        )
{%- endset -%}
with run as (
    select * from {{ ref('int_completeness__run') }}
),

open_before as (
    {{ open_findings(earlier('snapshot_history'), earlier('finding_history'), earlier(this.identifier)) }}
),

-- Per source, claim and table, the ledgers and columns that this run checked.
checked as (
    select
        source as checked_source,
        'lake' as checked_claim,
        '' as checked_target,
        genesis_ledger as low,
        tip_ledger as high,
        '' as checked_columns
    from {{ ref('int_completeness__scopes') }}
    where is_judged
    union all
    select
        source, 'projection', served_table, min(first_ledger), max(last_ledger),
        concat(', ', {{ form('joined_text', 'compared_columns', ', ') }}, ', ')
    from {{ ref('int_completeness__targets') }}
    group by source, served_table
    union all
    select source, 'projection', '', min(first_ledger), max(last_ledger), ''
    from {{ ref('int_completeness__targets') }}
    group by source
),

-- Rows cannot be vouched for where the lake is at fault, or lacks what they come from.
unsure as (
    select source as unsure_source, first_ledger as first_unsure, last_ledger as last_unsure
    from {{ ref('int_completeness__findings') }}
    where claim = 'substrate' and kind <> 'anchor_mismatch' and detail not like 'The ingest log%'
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

-- A contract that this run neither owns nor excludes was not checked.
decided_contracts as (
    select source, contract_id from {{ ref('int_completeness__owned_contracts') }}
    union all
    select source, contract_id from {{ ref('int_completeness__listed_contracts') }} where is_excluded
),

reach as (
    select
        run.has_hash_proof as has_hash_proof,
        run.ingest_log as ingest_log,
        run.first_ledger as first_read_ledger,
        run.first_whole_ledger as first_whole_ledger,
        anchors.highest_anchor as highest_anchor
    from run
    cross join (select max(last_ledger) as highest_anchor from {{ ref('int_completeness__anchors') }}) as anchors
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
            and (kind <> 'hash_mismatch' or reach.has_hash_proof)
            -- Its detail starts with the ledger whose hash was wrong.
            and (kind <> 'anchor_mismatch' or reach.highest_anchor >= cast(
                case when kind = 'anchor_mismatch' then {{ form('split_part', 'detail', "' '", 2) }} end as bigint
            ))
            and (kind <> 'before_genesis' or open_before.first_ledger >= reach.first_whole_ledger)
            and (coalesce(last_ledger >= pinned_ledger, true) or open_before.first_ledger >= reach.first_read_ledger)
            and (detail not like 'The ingest log%' or reach.ingest_log is not null)
            and not (
                claim <> 'substrate' and kind <> 'surplus_row' and contract_id is not null
                and source in (select gated.source from {{ ref('int_completeness__scopes') }} as gated where gated.has_gate)
                and (source, coalesce(contract_id, '')) not in (select * from decided_contracts)
            )
            and (column_name is null or {{ form('position', 'checked_columns', "concat(', ', column_name, ', ')") }} > 0)
            and (found_in_run, finding_number, coalesce(first_ledger, 0)) not in (select * from unsure_findings),
            false
        ) as is_checked
    from open_before
    cross join reach
    left join checked
        on
            open_before.source = checked.checked_source
            and case when claim = 'projection' then 'projection' else 'lake' end = checked.checked_claim
            and case when claim = 'projection' then coalesce(target, '') else '' end = checked.checked_target
    where not (select run.clears_open_findings from run)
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
),

found_now as (
    select
        {{ identity }} as found_identity,
        coalesce(first_ledger, 0) as first_found,
        coalesce(last_ledger, 0) as last_found
    from {{ ref('int_completeness__findings') }}
),

-- What this run has found again is open as its own finding.
not_found_again as (
    select identified.*
    from (
        select
            remainders.*,
            {{ identity }} as open_identity
        from remainders
    ) as identified
    left join found_now
        on
            identified.open_identity = found_now.found_identity
            and coalesce(identified.first_open, 0) >= found_now.first_found
            and coalesce(identified.last_open, 0) <= found_now.last_found
    where found_now.found_identity is null
)

select
    cast({{ history_format_version() }} as bigint) as format_version,
    '{{ invocation_id }}' as run_id,
    found_in_run,
    finding_number,
    {{ finding(
        copied=finding_columns() | reject('in', ['first_ledger', 'last_ledger']), first_ledger='first_open', last_ledger='last_open',
    ) }},
    cast(case when is_placed then greatest(first_open, pinned_ledger) else pinned_ledger end as bigint) as pinned_ledger,
    fault_count,
    accepted_reason,
    accepted_until
from not_found_again
