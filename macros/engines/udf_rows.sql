{# Calls a row-returning UDF on every row of `relation`, and selects the `keep` columns beside each row that
   it returns. `arguments` and `keep` are column names. #}

{% macro udf_rows(udf, relation, keep, arguments) %}
    {{ return(adapter.dispatch('udf_rows', 'stellar_completeness')(udf, relation, keep, arguments) if execute else '') }}
{% endmacro %}

{# Ends a select that keeps few of the rows that it reads and feeds a UDF. DuckDB would call the UDF once for every
   2,048 rows read. A sort packs the rows that are left into full batches. #}
{% macro in_full_batches(column) %}
    {{ return('order by ' ~ column if target.type == 'duckdb' else '') }}
{% endmacro %}

{% macro default__udf_rows(udf, relation, keep, arguments) -%}
    select
        {%- for column in keep %}
        {{ column }},
        {%- endfor %}
        unnest(stellar_{{ udf }}({{ arguments | join(', ') }}), max_depth := 2)
    from {{ relation }}
{%- endmacro %}
