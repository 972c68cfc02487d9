-- What is left to stage. The materialization takes each batch of it through every model in this folder, and then asks
-- again. Its table says how many spans were staged, and how many were reused.

{{ config(materialized='staging') }}
{%- do ref('int_completeness__expected_digests') %}

with run as (
    select * from {{ ref('int_completeness__run') }}
),

-- No span reaches across a bound. The newest ledger of a bucket or RPC stands alone, since every run fetches it.
cuts as (
    select distinct cut
    from (
        select first_ledger as cut from run
        union all
        select first_whole_ledger from run
        union all
        select tip_ledger + 1 from run
        union all
        select last_ledger + 1 from run
        union all
        select last_ledger from run where is_remote
        union all
        select genesis_ledger from {{ ref('int_completeness__scopes') }} where is_judged
        union all
        select first_ledger from {{ ref('int_completeness__targets') }}
        union all
        select ledger + 1 from ({{ told('trusted_hashes') }}) as trusted
    ) as bounds
    where cut between (select first_ledger from run) and (select last_ledger + 1 from run)
),

kept as (
    select * from {{ ref('int_completeness__kept_parts') }}
    where span_first >= (select first_ledger from run) and span_last <= (select last_ledger from run)
),

edges as (
    select * from {{ ref('int_completeness__headers') }}
    where not (is_linked_below and is_linked_above) and span_first in (select kept.span_first from kept)
),

-- What was kept of a bucket or RPC is taken as unchanged while it links to what this run has fetched.
seams as (
    select count(*) as broken_count
    from edges as above
    inner join edges as below on above.ledger_sequence - 1 = below.ledger_sequence
    where above.span_first <> below.span_first and not coalesce(above.previous_hash = below.ledger_hash, false)
),

-- Once this run has fetched what is new, a span with no ledger after it has nothing to link to.
unlinked as (
    select kept.span_first
    from kept
    cross join run
    where
        kept.span_last = run.last_ledger
        or (
            run.run_id in (select fetched.run_id from kept as fetched)
            and kept.span_last + 1 not in (select edges.ledger_sequence from edges)
        )
),

spans as (
    select kept.*
    from kept
    cross join run
    cross join seams
    where
        kept.part = 'lake'
        and kept.span_first not in (
            select whole.span_first from kept as whole cross join cuts
            where whole.part = 'lake' and cuts.cut > whole.span_first and cuts.cut <= whole.span_last
        )
        and (
            kept.run_id = run.run_id
            or (
                kept.is_sound
                and not (run.is_remote and (
                    seams.broken_count > 0 or kept.span_first in (select unlinked.span_first from unlinked)
                ))
                -- Runs that follow each other leave many small spans, which are joined once the window has passed them.
                and not (run.is_following and kept.is_whole and kept.span_first < run.first_whole_ledger)
            )
        )
),

{{ wanted_parts() }},

reusable as (
    select spans.*
    from spans
    inner join data_keys on spans.span_first = data_keys.span_first and spans.data_key = data_keys.data_key
),

-- A part is lacking if it is wanted and not kept, kept and no longer wanted, or kept under another key.
compared_parts as (
    select
        span_first,
        part,
        count(wanted_key) as wanted_count,
        count(kept_key) as kept_count,
        coalesce(max(wanted_key) = max(kept_key), false) as is_current
    from (
        select span_first, part, part_key as wanted_key, cast(null as text) as kept_key from wanted_parts
        union all
        select
            kept.span_first as span_first,
            kept.part as part,
            cast(null as text) as wanted_key,
            case
                when kept.span_hash <> reusable.span_hash or kept.is_sound <> reusable.is_sound then ''
                when kept.part <> 'lake' or kept.span_first < run.first_whole_ledger then kept.part_key
                when run.keeps_every_header and not kept.has_every_header then ''
                when kept.is_whole and (kept.is_sighted or not run.seeks_pools) then kept.part_key
                else ''
            end as kept_key
        from kept
        cross join run
        inner join reusable on kept.span_first = reusable.span_first
        where
            kept.part = 'lake'
            or (kept.span_first, kept.part) in (select possible.span_first, possible.part from possible_parts as possible)
        union all
        select span_first, part, cast(null as text) as wanted_key, cast(null as text) as kept_key from possible_parts
    ) as both_sides
    group by span_first, part
),

-- Which parts are wanted follows from the span's shapes, so where those are stale, any part may be.
lacking as (
    select
        span_first as lacking_first,
        {{ form('joined_text', 'part', ',') }} as parts
    from compared_parts
    where
        not is_current
        and (
            wanted_count + kept_count > 0
            or span_first in (select stale.span_first from compared_parts as stale where stale.part = 'lake' and not stale.is_current)
        )
    group by span_first
)

{{ plan_batches(
    'select cast(cut as text) as line from cuts',
    "select concat(first_ledger, ' ', last_ledger, ' ', weight) as line from " ~ ref('int_completeness__lake_pieces'),
    "select concat(span_first, ' ', span_last, ' ', coalesce(parts, '')) as line
            from reusable left join lacking on reusable.span_first = lacking.lacking_first",
) }}
