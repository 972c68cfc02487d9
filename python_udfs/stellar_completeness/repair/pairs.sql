-- For the part in the variable `part`: each distinct row that is served too often, and each copy that is lacking.
-- A served row that names no ledger is in ledger 0.
create or replace table wrong as
select row_number() over (order by ledger_sequence, row_text) as row_id, *
from (
    select ledger_sequence, row_text, expected_count, served_count
    from differences
    semi join (from ledgers where reason is null) using (part, ledger_sequence)
    where part = getvariable('part') and served_count > expected_count
    union all
    select 0, row_text, 0, count(*) from stored where ledger_sequence = 0 group by row_text
);

create or replace table lacking as
select (select count(*) from wrong) + row_number() over (order by ledger_sequence, row_text, copy_number) as row_id, *
from (
    select
        ledger_sequence,
        row_text,
        contract_id,
        closed_at,
        unnest(range(differences.served_count + 1, differences.expected_count + 1)) as copy_number
    from differences
    inner join ledgers using (part, ledger_sequence)
    where part = getvariable('part') and reason is null
);

-- A row that the chain does not hold is updated to a lacking one, and so keeps its other columns, if they share a
-- ledger and a key; or else all their values; or else a key that the chain gives in only one of these ledgers.
create or replace table pairs (wrong_id bigint, lacking_id bigint);

create or replace macro key_of(row_text) as nullif(split_part(row_text, chr(30), 1), '');

create or replace macro likeness(tier, ledger_sequence, row_text) as
case tier when 1 then ledger_sequence || ' ' || key_of(row_text) when 2 then row_text else key_of(row_text) end;

create or replace macro paired(tier) as table
with candidates as (
    select row_id, likeness(tier, ledger_sequence, row_text) as alike, true as is_wrong
    from wrong where expected_count = 0 and row_id not in (select wrong_id from pairs)
    union all
    select row_id, likeness(tier, ledger_sequence, row_text), false
    from lacking where row_id not in (select lacking_id from pairs)
),

repeated_keys as (
    select key_of(row_text) as alike from expected
    where part = getvariable('part') and tier = 3
    group by all
    having min(ledger_sequence) < max(ledger_sequence)
)

select min(row_id), max(row_id)
from (
    select *, row_number() over (partition by alike, is_wrong order by row_id) as turn
    from candidates
    anti join repeated_keys using (alike)
    where alike is not null
)
group by alike, turn
having count(*) = 2;

insert into pairs from paired(1);
insert into pairs from paired(2);
insert into pairs from paired(3)
