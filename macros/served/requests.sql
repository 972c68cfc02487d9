{# Reads the served side, wherever it is. The caller's block gives the select of each of `readings`, and each row of
   a CTE `requests` runs the select of its `part`. The result is that `part`, and `columns`.

   Tables in this database are read in place. Anywhere else the select is sent, with the request as parameters. A
   partitioned table gets it once for each slice in which this run's witnesses saw a row of those places. #}
{% macro ask_served(readings, columns, side=none, has_witnesses=true) -%}
{%- set side = side or plan().served -%}
{%- if not readings -%}
    {{ no_rows(dict({'part': 'text'}, **columns)) }}
{%- elif side.place -%}
    select
        part,
        {%- for name, type in columns.items() %}
        cast(cells[{{ loop.index }}] as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
    {%- set sent -%}
    (
        select
            requests.*,
            statements.file_tables as file_tables,
            statements.statement as statement,
            statements.slice as slice,
            {{ text_literal(side.place) }} as served_place
        from requests
        inner join (
            {%- for reading in readings %}
            {%- set statement = caller(reading) | trim %}
            {%- do stop('A layout may not hold the text $served$.') if '$served$' in statement %}
            select
                '{{ reading.part }}' as asked_part,
                {{ reading.file_tables }} as file_tables,
                {{ slices_of(reading) }} as slice,
                $served$
{{ statement }}
$served$ as statement
            {{- '\n            union all' if not loop.last }}
            {%- endfor %}
        ) as statements on requests.part = statements.asked_part
        {%- if has_witnesses and not plan().look_at and readings | selectattr('slices') | list %}
        left join (
            select part as seen_part, slice as seen_slice, first_place as first_seen, last_place as last_seen
            from {{ beside('int_completeness__witnesses') }}
            where slice <> ''
        ) as seen on requests.part = seen_part and statements.slice = seen_slice
        where coalesce(
            first_seen <= cast(nullif(last_place, '') as bigint) and last_seen >= cast(nullif(first_place, '') as bigint), true
        )
        {%- endif %}
    ) as sent
    {%- endset %}
    {{ udf_rows('query_served', sent, ['part'], ['served_place', 'file_tables', 'statement'] + request_columns() + ['slice'], ['cells']) }}
    ) as answers
{%- else -%}
    {%- for reading in readings %}
    select
        '{{ reading.part }}' as part,
        {%- for name, type in columns.items() %}
        cast({{ name }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
{{ caller(reading) | trim }}
    ) as answers
    where '{{ reading.part }}' in (select part from requests)
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
{%- endif -%}
{%- endmacro %}

{% macro slices_of(reading) -%}
    {%- set lines %}{% for line in reading.slices | batch(4) %}
                    || '{{ line | join(',') }}{{ ',' if not loop.last }}'{% endfor %}{% endset -%}
    {{ form('each_listed', "''" ~ lines) if reading.slices else "''" }}
{%- endmacro %}

{% macro request_columns() %}
    {{ return(['secret', 'first_place', 'last_place', 'places', 'gate']) }}
{% endmacro %}

{# One of the columns of a reading's request, as text. #}
{% macro asked(reading, name) -%}
    {%- if plan().served.place -%}
        {{ served_form('parameter', request_columns().index(name) + 1) }} /* {{ name }} */
    {%- else -%}
        (select max({{ name }}) from requests where part = '{{ reading.part }}')
    {%- endif -%}
{%- endmacro %}

{# The select list of a request. What is not given is empty. #}
{% macro request(part) -%}
    {{ part }} as part
    {%- for name in request_columns() %},
        cast({{ kwargs.get(name, "''") }} as text) as {{ name }}
    {%- endfor %}
{%- endmacro %}

{# The layout's tables of one kind that are there. #}
{% macro served_readings(served_source) %}
    {{ return([] if not execute else plan().targets if served_source.identifier == 'tables' else plan().controls.get(served_source.identifier, [])) }}
{% endmacro %}

{% macro served_form(name, first='', second='') %}
    {{ return(sql_forms(plan().served.engine)[name].format(first, second)) }}
{% endmacro %}

{% macro no_rows(columns) -%}
    select
        {%- for name, type in columns.items() %}
        cast({{ '[]' if type.startswith('Array') else 'null' }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    where false
{%- endmacro %}
