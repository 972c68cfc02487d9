-- A run that judged nothing must not pass.

select count(*) as applicable_count
from {{ ref('completeness_snapshots') }}
where is_selected and status <> 'not_applicable'
having count(*) = 0
