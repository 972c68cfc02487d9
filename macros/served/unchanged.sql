{# As `served_digests`, for a Postgres that an earlier run has read. Its own hashes cannot be compared with ours, but they
   are quicker. Their sum over a ledger's rows, `row_check`, depends on the secret, on the layout's SQL and on every cell
   that is read. Where it and the count are as before, so is the digest. #}
{% macro digests_of_what_changed(targets) -%}
with every_request as (select * from requests),

earlier as materialized (
    select
        digests.part as earlier_part,
        ledger_sequence as earlier_place,
        served_count as earlier_count,
        served_digest as earlier_digest,
        served_check as earlier_check
    from {{ beside('stellar_earlier_digests') }} as digests
    inner join bounds on digests.part = bounds.part
    where not bounds.is_placed_by_time and ledger_sequence between bounds.first_ledger and bounds.last_ledger
),

checks as (
    with requests as (select * from every_request where part in (select earlier_part from earlier))

    {% call(target) ask_served(targets, {'place': 'bigint', 'row_count': 'bigint', 'row_check': 'bigint'}) %}
select
    {{ served_place(target) }} as place,
    count(*) as row_count,
    {{ served_form('digest', 'row_check') }} as row_check
from (
    {{ target.check_sql | indent(4) }}
) as served_rows
where
    {{ in_asked_rows(target) }}
group by place
    {% endcall %}
),

checked as materialized (
    select
        totals.*,
        case when row_count = earlier_count and row_check = earlier_check then earlier_digest end as digest
    from (
        select part, place, cast(sum(checks.row_count) as bigint) as row_count, {{ form('digest', 'checks.row_check') }} as row_check
        from checks
        group by part, place
    ) as totals
    left join earlier on part = earlier_part and place = earlier_place
),

changed as (
    select part as changed_part, {{ form('joined_text', 'cast(place as text)', ',') }} as changed_places
    from checked
    where digest is null
    group by part
)

select part, place, row_count, digest, row_check from checked where digest is not null
union all
select part, place, row_count, digest, row_check from (
    with requests as (
        select part, secret, first_place, last_place, coalesce(changed_places, '') as places, gate
        from every_request
        left join changed on part = changed_part
        where changed_part is not null or part not in (select earlier_part from earlier)
    )

    {{ served_digests(targets, has_checks=true) }}
) as digested_again
{%- endmacro %}

{# Sets aside what the last run found, before its table is replaced. #}
{% macro keep_earlier_digests(columns) %}
    {% set is_usable = load_cached_relation(this) is not none and not run_state().starts_afresh %}
    {% do create_lasting_table(beside('stellar_earlier_digests'), 'select part, ledger_sequence, served_count, served_digest, served_check'
        ~ ' from ' ~ (this if is_usable else '(' ~ no_rows(columns) ~ ') as nothing') ~ ' where served_count > 0') %}
{% endmacro %}
