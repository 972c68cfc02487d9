{# Values written into SQL. Text stays text, whatever quotes or backslashes it holds. #}

{% macro text_literal(value) %}
    {{ return(adapter.dispatch('text_literal', 'stellar_completeness')(value | string)) }}
{% endmacro %}

{% macro default__text_literal(value) %}
    {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}


{% macro typed_literal(value, type) %}
    {% if value is none or value is undefined %}
        {{ return('cast(null as ' ~ type ~ ')') }}
    {% elif type == 'boolean' %}
        {{ return('true' if value else 'false') }}
    {% endif %}
    {{ return(text_literal(value) if type == 'text' else 'cast(' ~ value | int ~ ' as bigint)') }}
{% endmacro %}


{# A select of constant rows. `columns` maps each name to text, bigint or boolean; each row is a mapping. #}
{% macro literal_rows(columns, rows) -%}
    {%- set quote = adapter.dispatch('text_literal', 'stellar_completeness') -%}
    select
    {%- for name, type in columns.items() %}
        cast({{ name }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from (
        values
        {%- for row in rows or [{}] %}
        ({% for name, type in columns.items() -%}
            {%- set value = row.get(name) -%}
            {{ 'null' if value is none else quote(value | string) if type == 'text' else value | lower }}
            {{- ', ' if not loop.last }}
        {%- endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as given ({{ columns | join(', ') }})
    {%- if not rows %}
    where false
    {%- endif %}
{%- endmacro %}
