-- The expected rows of the ledgers that are detailed, staged and decoded a second time. Only digests are kept for
-- all other ledgers. What did not decode is listed beside any detailed rows of its source.

{{ config(materialized='second_look') }}
{%- do ledgers_to_look_at() %}

with detailed as (
    select source, part, ledger_sequence from {{ ref('int_completeness__differing_ledgers') }}
    where is_detailed
)

select * from {{ ref('int_completeness__expected_rows') }}
where
    (part, ledger_sequence) in (
        select detailed.part, detailed.ledger_sequence from detailed
        union all
        select concat(detailed.source, '/'), detailed.ledger_sequence from detailed
    )
