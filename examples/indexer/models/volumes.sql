-- `dbt build` skips this model unless the tests on the verdict pass, so it is never built from incomplete fills.
-- depends_on: {{ ref('completeness_snapshots') }}

select
    ledger,
    count(*) as fill_count
from {{ ref('fills') }}
group by ledger
