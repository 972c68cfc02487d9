{# The CTEs that turn one batch of the lake into `expected_rows`: what each target should hold. `row_text` is null
   where the layout's write filter says that the indexer stores nothing. Target 0 holds what did not decode. #}

{% macro expected_rows(only=none) -%}
{%- if not plan().targets -%}
-- No served table is compared in this run.
expected_rows as (
    {{ literal_rows({
        'source': 'text', 'target_id': 'bigint', 'ledger_sequence': 'bigint', 'tx_hash': 'text', 'op_index': 'bigint',
        'event_index': 'bigint', 'contract_id': 'text', 'row_text': 'text',
    }, []) }}
)
{%- else -%}
{{ decoded_rows(only) }},

expected_rows as (
    select source, cast(0 as bigint) as target_id, ledger_sequence, tx_hash, op_index, event_index, contract_id, problem as row_text
    from decoded
    where problem is not null
{{ once('expected_targets') }}
)
{%- endif -%}
{%- endmacro %}


{# The text of a macro that two models need, written once per run. #}
{% macro once(name) %}
    {% do run_state().update({name: stellar_completeness[name]()}) if name not in run_state() %}
    {{ return(run_state()[name]) }}
{% endmacro %}


{% macro expected_targets() %}
{%- set forms = sql_forms() -%}
{%- for target in plan().targets %}
    {%- set columns = [] -%}
    {%- set fields = {} -%}
    {%- for field in target.fields %}{% do fields.update({field.name: 'field_values[' ~ field.position ~ ']'}) %}{% endfor -%}
    {%- for column in target.columns -%}
        {%- set value = column.expected if column.expected.isidentifier() else layout_sql(column.expected, forms) -%}
        {%- if column.type == 'time' -%}
            {%- set text = 'cast((' ~ value ~ ') * 1000 as text)' -%}
        {%- elif column.type == 'float' -%}
            {%- set text = 'cast(' ~ forms.expected_float.format(value, column.decimals) ~ ' as text)' -%}
        {%- elif column.type in ('boolean', 'json') -%}
            {%- set text = forms['served_' ~ column.type].format(value) -%}
        {%- else -%}
            {%- set text = fields.get(value) or 'cast(' ~ value ~ ' as text)' -%}
        {%- endif -%}
        {%- do columns.append(dict(column, text=text)) -%}
    {%- endfor %}
    union all -- {{ target.source }} in {{ target.table | replace('\n', ' ') }}
    select
        source, {{ target.id }}, ledger_sequence, tx_hash, op_index, event_index, contract_id,
        {% if target.write_filter %}case when {{ layout_sql(target.write_filter, forms) }} then {% endif -%}
        {{ row_text(columns, forms) }}{{ ' end' if target.write_filter }}
    from (
        select decoded.*
        {%- for field in target.fields %},
            {{ forms.get('number_' ~ field.type, '{0}').format(fields[field.name]) }} as "{{ field.name }}"
        {%- endfor %}
        from decoded
        where source = '{{ target.source }}' and row_kind = '{{ target.row_kind }}' and problem is null
    ) as {{ target.row_kind }}_rows
{%- endfor %}
{%- endmacro %}
