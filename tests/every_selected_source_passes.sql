-- Fails for each selected, applicable source that is not complete (with no served side: not lake-complete), or
-- whose evidence is below the required level.

select
    source,
    status,
    watermark_ledger,
    detail
from {{ ref('completeness_snapshots') }}
where not is_passing
