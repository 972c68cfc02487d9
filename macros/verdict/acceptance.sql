{# Accepted findings. They decide only `is_passing`, and only with `fail_on: new`. #}

{% macro acceptances() %}
    {{ return(plan().accepted_findings | rejectattr('is_expired') | list if execute else []) }}
{% endmacro %}


{# How much is wrong in a finding: rows, or changed values, or else ledgers. Where only totals are known, it is
   their difference; if they are equal, any of the rows may be the changed one. #}
{% macro fault_count() -%}
    {%- set is_counted = "kind in ('missing_row', 'surplus_row', 'changed_row', 'undecodable', 'unplaceable_row', 'census_mismatch') and column_name is null" -%}
    {%- set expected = 'coalesce(cast(case when ' ~ is_counted ~ ' then expected end as bigint), 0)' -%}
    {%- set served = "coalesce(cast(case when " ~ is_counted ~ " and kind <> 'changed_row' then served end as bigint), 0)" -%}
    cast(greatest(
            cast(abs({{ expected }} - {{ served }}) as bigint),
            case when claim = 'recognition' then 1 else coalesce(last_ledger - first_ledger + 1, 1) end
        ) as bigint)
{%- endmacro %}


{# The number of the first entry that holds a finding. Rows that name no ledger are in any range. #}
{% macro acceptance_number() -%}
    case
        {%- for entry in acceptances() %}
            when source = {{ text_literal(entry.source) }} and kind = '{{ entry.kind }}'
                and coalesce(target, '') = {{ text_literal(entry.table or '') }}
                and coalesce(first_ledger >= {{ entry.first_ledger }} and last_ledger <= {{ entry.last_ledger }}, true)
                then {{ loop.index }}
        {%- endfor %}
        end
{%- endmacro %}
