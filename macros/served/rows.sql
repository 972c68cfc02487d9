{# A target's served rows as text, with the place of each: its ledger, or in a table that has only times, its second. #}
{% macro served_texts(target, has_checks=false) -%}
select
    cast({{ served_place(target) }} as bigint) as place,
    row_tx_hash,
    row_op_index,
    row_event_index,
    row_contract_id,{{ '\n    row_check,' if has_checks }}
    {{ target.served_text | indent(4) }} as row_text
from (
    -- {{ target.title }}: the rows that are served
    {{ (target.checked_sql if has_checks else target.served_sql) | indent(4) }}
) as served_rows
where
    {{ in_asked_rows(target) }}
{%- endmacro %}

{% macro in_asked_rows(target) -%}
    {{ in_asked_places(target) }}
    {%- if target.gate_value %}
    and {{ served_form('among_texts', 'row_gated_by', asked(target, 'gate')) }}
    {%- endif %}
{%- endmacro %}

{# An operation's id holds its ledger in its upper half. #}
{% macro served_place(target, value='row_place') %}
    {{ return(value if target.place_scale == 1 else served_form('integer_division') ~ '(' ~ value ~ ', ' ~ target.place_scale ~ ')') }}
{% endmacro %}

{% macro in_asked_places(target) -%}
    {%- set scale = '' if target.place_scale == 1 else ' * ' ~ target.place_scale -%}
    row_place >= cast({{ asked(target, 'first_place') }} as bigint){{ scale }}
    and row_place < (cast({{ asked(target, 'last_place') }} as bigint) + 1){{ scale }}
{%- endmacro %}

{# A select of (part, place, row_count, digest, row_check) for a CTE `requests`. #}
{% macro served_digests(targets, has_witnesses=true, has_checks=false) -%}
{%- set columns = {'place': 'bigint', 'row_count': 'bigint', 'digest': 'bigint', 'row_check': 'bigint'} -%}
{%- call(target) ask_served(targets, columns, has_witnesses=has_witnesses) %}
select
    place,
    count(*) as row_count,
    {{ served_form('digest', served_form('row_hash', 'concat(\n        ' ~ asked(target, 'secret') ~ ', row_text\n    )')) }} as digest,
    {{ served_form('digest', 'row_check') if has_checks else 0 }} as row_check
from (
    {{ served_texts(target, has_checks) | indent(4) }}
    {%- if has_checks %}
        and ({{ asked(target, 'places') }} = '' or {{ served_form('among_numbers', served_place(target), asked(target, 'places')) }})
    {%- endif %}
) as texts
group by place
{%- endcall %}
{%- endmacro %}

{# Each reading has a table of its own, since several may run at once. #}
{% macro own_requests() %}{{ return('stellar_requests_' ~ model.name.partition('__')[2]) }}{% endmacro %}

{# How a model names the requests of the batch that is being read. #}
{% macro batch_requests(requests) %}
    {{ return(beside(own_requests()) if execute and model.resource_type != 'unit_test' else requests) }}
{% endmacro %}

{# A reading of the served side, one batch of requests at a time. No statement holds a live database for long. #}
{% materialization served_scan, default %}
    {% do start_model() %}
    {% set requests = ref(config.meta_get('requests')) %}
    {% set numbers = run_query('select distinct batch_number from ' ~ requests ~ ' where batch_number is not null order by 1').rows | map('first') | list %}
    {% do keep_earlier_digests(config.meta_get('columns')) if plan().served.has_checks and 'served_check' in config.meta_get('columns') %}
    {% do create_lasting_table(this, no_rows(config.meta_get('columns'))) %}
    {% do write_sql(form('create_table', beside(own_requests()), none_of('select * from ' ~ requests))) if numbers and target.type == 'postgres' %}
    {% for number in numbers %}
        {% do refill(own_requests(), 'select * from ' ~ requests ~ ' where batch_number = ' ~ number) %}
        {% do write_sql('insert into ' ~ this ~ '\n' ~ sql) %}
    {% endfor %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}
