{# No two rows share these columns, and the first is never null. A table of facts is filled after its own model has
   run, so its test waits for the model `after`. A failure then fails the build, and blocks no verdict. #}
{% test has_key(model, columns, after=none) %}
select {{ columns | join(', ') }}
from {{ model }}
group by {{ columns | join(', ') }}
having count(*) > 1 or {{ columns[0] }} is null
{% endtest %}
