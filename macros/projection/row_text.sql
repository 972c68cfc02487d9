{# Both sides write a row as one text, which is what gets compared and hashed: the key columns, then the others.
   Character 31 ends each value and character 30 ends the key. Null and empty text are the same. #}

{% macro row_text(columns, forms) -%}
    {%- set separator = forms.character.format(31) -%}
    concat(
    {%- for is_key in (true, false) %}
        {%- for column in columns if column.is_key == is_key %}
        {%- set value = 'replace(' ~ column.text ~ ', ' ~ separator ~ ", '\u241f')" if column.type == 'string' else column.text %}
            {{ forms.or_empty.format(value) }}, {{ separator }}, -- {{ column.name | replace('\n', ' ') | replace('\r', ' ') }}
        {%- endfor %}
            {{ forms.character.format(30) ~ ', -- the key ends here' if is_key else "''" }}
    {%- endfor %}
        )
{%- endmacro %}


{% macro key_of(text) %}
    {{ return(form('split_part', text, form('character', 30), 1)) }}
{% endmacro %}


{% macro value_of(text, position) %}
    {{ return(form('split_part', 'replace(' ~ text ~ ', ' ~ form('character', 30) ~ ", '')", form('character', 31), position)) }}
{% endmacro %}


{# A layout's SQL, with `div` spelled as this engine does. #}
{% macro layout_sql(expression, forms) %}
    {{ return(modules.re.sub('(?i)\\bdiv\\(', forms.integer_division ~ '(', expression)) }}
{% endmacro %}


{# A compared value as people read it. Times are compared as microseconds, and floats by their bits. #}
{% macro shown(value) -%}
    case
            when {{ value }} = '' then null
            when column_type = 'time' then coalesce({{ form('shown_time', value) }}, {{ value }})
            when column_type = 'float' then {{ form('shown_float', value) }}
            else {{ value }}
        end
{%- endmacro %}
