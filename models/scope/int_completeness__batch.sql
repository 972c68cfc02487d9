-- One row per span of the batch that is staged, with the parts that it lacks between commas, or null for all of them.
-- A span is a run of ledgers inside one range. The table starts empty, and the model `staging` refills it.

{{ config(post_hook="{{ stellar_completeness.create_empty_copies() }}") }}

select
    first_ledger as range_start,
    first_ledger as span_first,
    last_ledger as span_last,
    cast(null as text) as parts
from {{ ref('int_completeness__run') }}
where false
