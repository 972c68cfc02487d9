{# Calls a row-returning UDF on every row of `relation`. Beside the `keep` columns of that row, it selects the
   `columns` of each row that is returned. `arguments` are names of columns too. #}
{% macro udf_rows(udf, relation, keep, arguments, columns) %}
    {{ return(adapter.dispatch('udf_rows', 'stellar_completeness')(udf, relation, keep, arguments, columns) if execute else '') }}
{% endmacro %}

{% macro default__udf_rows(udf, relation, keep, arguments, columns) -%}
    select
        {%- for column in keep %}
        {{ column }},
        {%- endfor %}
        {%- for column in columns %}
        udf_row.{{ column }} as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        select
            {%- for column in keep %}
            {{ column }},
            {%- endfor %}
            unnest(stellar_{{ udf }}(
                {{ arguments | join(', ') }}
            )) as udf_row
        from {{ relation }}
    ) as called
{%- endmacro %}

{% macro clickhouse__udf_rows(udf, relation, keep, arguments, columns) -%}
    select
        {%- for column in keep %}
        {{ column }},
        {%- endfor %}
        {%- for column in columns %}
        tupleElement(udf_row, '{{ column | trim('"') }}') as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    array join stellar_{{ udf }}({{ arguments | join(', ') }}) as udf_row
{%- endmacro %}

{# PL/Python costs far more per call than per row, so rows go to it in numbered batches. #}
{% macro postgres__udf_rows(udf, relation, keep, arguments, columns) -%}
    select * from (
        with udf_inputs as materialized (
            select
                row_number() over () as input_number,
                {{ (keep + arguments) | unique | join(',\n                ') }}
            from {{ relation }}
        ),

        udf_outputs as materialized (
            select (unnested.udf_row).*
            from (
                select {{ form('udf', udf) }}(array_agg(cast(
                    row(input_number, {{ arguments | join(', ') }})
                    as {{ form('udf', udf) }}_input
                ))) as udf_row
                from udf_inputs
                group by input_number / 2048
                offset 0
            ) as unnested
        )

        select
            {%- for column in keep %}
            udf_inputs.{{ column }},
            {%- endfor %}
            {%- for column in columns %}
            udf_outputs.{{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from udf_outputs
        inner join udf_inputs on udf_outputs.input_number = udf_inputs.input_number
    ) as udf_rows
{%- endmacro %}

{# Ends a select that keeps few of the rows that it reads and feeds a UDF. DuckDB would call the UDF once for every
   2,048 rows read. A sort packs the rows that are left into full batches. #}
{% macro in_full_batches(column) %}
    {{ return('order by ' ~ column if target.type == 'duckdb' else '') }}
{% endmacro %}
