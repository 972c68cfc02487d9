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

{{ once('expected_targets') }}
{%- endif -%}
{%- endmacro %}


{# The text of a macro that two models need, written once per run. #}
{% macro once(name) %}
    {% do run_state().update({name: stellar_completeness[name]()}) if name not in run_state() %}
    {{ return(run_state()[name]) }}
{% endmacro %}


{# `decoded` is named once, whatever the number of targets: ClickHouse plans a CTE again at each mention. #}
{% macro expected_targets() -%}
{%- set forms = sql_forms() -%}
{%- set routes = [] -%}
{%- for target in plan().targets -%}
    {%- do routes.append({'route_source': target.source, 'route_kind': target.row_kind, 'route_target_id': target.id}) -%}
{%- endfor -%}
routes as (
    {{ literal_rows({'route_source': 'text', 'route_kind': 'text', 'route_target_id': 'bigint'}, routes) }}
),

expected_rows as (
    select
        source, coalesce(route_target_id, 0) as target_id, ledger_sequence, tx_hash, op_index, event_index, contract_id,
        case
        {%- for target in plan().targets %}
        when route_target_id = {{ target.id }} then -- {{ target.source }} in {{ target.table | replace('\n', ' ') }}
        {{ expected_text(target, forms) }}
        {%- endfor %}
        else problem
        end as row_text
    from decoded
    left join routes on decoded.source = routes.route_source and case when decoded.problem is null then decoded.row_kind end = routes.route_kind
    where problem is not null or route_target_id is not null
)
{%- endmacro %}


{% macro expected_text(target, forms) -%}
    {%- set columns, texts, values = [], {}, {} -%}
    {%- for field in target.fields -%}
        {%- do texts.update({field.name: 'field_values[' ~ field.position ~ ']'}) -%}
        {%- do values.update({field.name: forms.get('number_' ~ field.type, '{0}').format(texts[field.name])}) -%}
        {%- do values.update({field.name ~ '__text': texts[field.name]}) -%}
    {%- endfor -%}
    {%- for column in target.columns -%}
        {%- set value = values.get(column.expected, column.expected) if column.expected.isidentifier() else decoded_sql(column.expected, values, forms) -%}
        {%- if column.type == 'time' -%}
            {%- set text = 'cast((' ~ value ~ ') * 1000 as text)' -%}
        {%- elif column.type == 'float' -%}
            {%- set text = 'cast(' ~ forms.expected_float.format(value, column.decimals) ~ ' as text)' -%}
        {%- elif column.type in ('boolean', 'json') -%}
            {%- set text = forms['served_' ~ column.type].format(value) -%}
        {%- else -%}
            {%- set text = texts.get(column.expected) or 'cast(' ~ value ~ ' as text)' -%}
        {%- endif -%}
        {%- do columns.append(dict(column, text=text)) -%}
    {%- endfor -%}
    {% if target.write_filter %}case when {{ decoded_sql(target.write_filter, values, forms) }} then {% endif -%}
    {{ row_text(columns, forms) }}{{ ' end' if target.write_filter }}
{%- endmacro %}


{# A layout's SQL over decoded columns, with each column's value in place of its name. Text, types and the names
   of functions stay as they are. #}
{% macro decoded_sql(expression, values, forms) -%}
    {#- A field's own text is exact, even where the engine's widest number is not. -#}
    {%- set sql = namespace(text=layout_sql(expression, forms)) -%}
    {%- for name in values %}{% set sql.text = sql.text.replace('cast(' ~ name ~ ' as text)', name ~ '__text') %}{% endfor -%}
    {%- for piece in modules.re.split("(?i)('[^']*'|\\bas\\s+\\w+|\\w+\\s*\\(|\"\\w+\"|\\w+)", sql.text) -%}
        {{ values.get(piece.strip('"'), piece) }}
    {%- endfor -%}
{%- endmacro %}
