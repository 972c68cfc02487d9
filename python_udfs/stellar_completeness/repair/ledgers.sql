-- One row per source and range of ledgers of which the verdict cannot say what should be served.
create table doubts as
select source, first_ledger, last_ledger, kind as reason, false as is_of_surplus from findings
union all
-- Where the lake holds two chains, or another than the trusted one, either part may be the wrong one.
select distinct source, 0, 2147483647, kind, false from findings where kind in ('broken_link', 'anchor_mismatch')
union all
-- The pool that an announcement would have named may be active from then on.
select source, first_ledger, 2147483647, kind, false from findings where claim = 'recognition' and kind = 'undecodable'
union all
select source, first_ledger, last_ledger, if(cause = 'unknown_pool', cause, 'no_' || cause), false from limits
union all
-- Wherever a row seems surplus, it may be a right row of that pool.
select distinct source, 0, 2147483647, cause, true from limits where cause = 'unknown_pool';

-- One row per target and ledger that differs, with the reason if it must be left alone.
create table ledgers as
with listed as (
    select
        part,
        ledger_sequence,
        bool_or(expected_count <> served_count) as differs,
        bool_or(expected_count < served_count) as has_surplus
    from differences
    group by all
),

undecoded as (
    select source, ledger_sequence, 'undecodable' as reason from differing where target is null
),

doubted as (
    select differing.part, differing.ledger_sequence, min(doubts.reason) as reason
    from differing
    inner join doubts
        on differing.source = doubts.source and differing.ledger_sequence between doubts.first_ledger and doubts.last_ledger
    left join listed on differing.part = listed.part and differing.ledger_sequence = listed.ledger_sequence
    where listed.has_surplus or not doubts.is_of_surplus
    group by all
)

select
    differing.*,
    closings.closed_at,
    coalesce(listed.has_surplus, false) as has_surplus,
    coalesce(undecoded.reason, doubted.reason, if(listed.differs is null, 'not_read_again', null)) as reason
from differing
left join listed using (part, ledger_sequence)
left join doubted using (part, ledger_sequence)
left join undecoded using (source, ledger_sequence)
left join (select ledger_sequence, max(closed_at) as closed_at from closings group by all) as closings using (ledger_sequence)
where differing.target is not null and coalesce(listed.differs, true);

-- Each distinct row that a usable ledger should hold. One that is only claimed is right as often as it is served.
create view right_rows as
select
    part,
    ledger_sequence,
    row_text,
    any_value(expected.contract_id) as contract_id,
    any_value(ledgers.closed_at) as closed_at,
    if(bool_or(expected.is_claimed), coalesce(any_value(differences.expected_count), count(*)), count(*)) as copies
from expected
inner join ledgers using (part, ledger_sequence)
left join differences using (part, ledger_sequence, row_text)
where ledgers.reason is null
group by part, ledger_sequence, row_text
