{# The served tables as the layout reads them, in the SQL of the engine that holds them. #}

{% macro served_forms() %}
    {{ return(sql_forms(plan().served.engine)) }}
{% endmacro %}

{% macro served_sql(expression) %}
    {{ return('(' ~ layout_sql(expression, served_forms()) ~ ')') }}
{% endmacro %}

{% macro served_column(expression) %}
    {{ return('served.' ~ expression if expression.isidentifier() else served_sql(expression)) }}
{% endmacro %}


{% macro served_from(target) -%}
    {{ served_relation(target.table) }} as served
    {%- for alias, join in target.joins.items() %}
    left join {{ served_relation(join.table) }} as {{ alias }} on {{ served_sql(join.on) }}
    {%- endfor %}
{%- endmacro %}


{# The ledger of a value of the target's ledger column, which may be an operation id. #}
{% macro served_ledger(target, value) %}
    {{ return(served_forms().integer_division ~ '(' ~ value ~ ', 4294967296)' if target.is_operation_id else value) }}
{% endmacro %}

{% macro served_in_batch(target) %}
    {% set ledger = served_column(target.ledger) %}
    {{ return(
        ledger ~ ' >= ' ~ batch_first() ~ ' * 4294967296 and ' ~ ledger ~ ' < (' ~ batch_last() ~ ' + 1) * 4294967296'
        if target.is_operation_id else in_batch(ledger)
    ) }}
{% endmacro %}


{# A served value in the text that the decoders give for its type. The form depends on how it is stored. #}
{% macro served_text(table, column, forms=none) %}
    {% set forms = forms or served_forms() %}
    {% set type = {'wide_integer': 'integer', 'string': 'text'}.get(column.type, column.type) %}
    {% set storage = plan().served.found[table].storage.get(column.served.lower()) %}
    {% if type == 'integer' and storage == 'float' %}
        {% do stop('Served column ' ~ table ~ '.' ~ column.served ~ ' is a float, which cannot hold every amount. '
            ~ 'Export it as an integer, or compare it with `type: float` in the layout.') %}
    {% endif %}
    {% set value = 'served.' ~ column.served if column.served.isidentifier() else served_sql(column.served) %}
    {{ return((forms.get('served_' ~ type ~ '_from_' ~ storage) or forms['served_' ~ type]).format(value)) }}
{% endmacro %}


{# What kind of value a column type of any of the engines stores. #}
{% macro storage_of(data_type) %}
    {% for storage, pattern in [
        ('array', '\\[\\]|array'),
        ('float', 'double|float|real'),
        ('integer', '\\bu?(tiny|small|big|huge)?int(eger|\\d+)?\\b|bignum|(decimal|numeric)\\(\\d+, ?0\\)'),
        ('decimal', 'decimal|numeric'),
        ('time', 'timestamp|datetime'),
        ('bytes', 'blob|bytea'),
        ('text', 'char|text|string'),
    ] if modules.re.search(pattern, data_type.lower()) %}
        {{ return(storage) }}
    {% endfor %}
    {{ return('other') }}
{% endmacro %}


{# Every target's rows in one batch. A CTE `gate` lists the contracts of the sources that are filtered by it. #}
{% macro served_rows() -%}
{%- set forms = served_forms() -%}
{%- for target in plan().targets %}
    {%- set columns = [] -%}
    {%- for column in target.columns %}{% do columns.append(dict(column, text=served_text(target.table, column, forms))) %}{% endfor -%}
    {%- set ledger = served_ledger(target, served_column(target.ledger)) %}
    {{ 'union all ' if not loop.first }}-- {{ target.source }} in {{ target.table | replace('\n', ' ') }}
    select
        cast({{ target.id }} as bigint) as target_id,
        cast({{ ledger }} as bigint) as ledger_sequence,
        {%- for name, type in [('tx_hash', 'hex'), ('op_index', 'integer'), ('event_index', 'integer'), ('contract_id', 'text')] %}
        {{ served_text(target.table, {'served': target.place[name], 'type': type}, forms) if name in target.place else 'cast(null as text)' }} as {{ name }},
        {%- endfor %}
        {{ row_text(columns, forms) }} as row_text
    from {{ served_from(target) }}
    where {{ served_in_batch(target) }} and {{ ledger }} >= {{ plan().judged[target.source].projected_from_ledger }}
        {%- if target.filter %}
        and {{ served_sql(target.filter) }}
        {%- endif %}
        {%- if target.gated_by %}
        and {{ served_column(target.gated_by) }} in (select gate.contract_id from gate where gate.source = '{{ target.source }}')
        {%- endif %}
{%- endfor %}
{%- endmacro %}


{# How many rows each served table holds in one batch, by the source that it names if it has such a column. #}
{% macro served_table_counts() -%}
{%- for target in plan().targets | unique(attribute='table', case_sensitive=true) %}
    {%- set source_column = plan().layout.source_columns.get(target.table) %}
    {{ 'union all' if not loop.first }}
    select
        cast({{ target.id }} as bigint) as target_id,
        cast({{ served_column(source_column) if source_column else 'null' }} as text) as served_source,
        cast(count(*) as bigint) as row_count
    from {{ served_relation(target.table) }} as served
    where {{ served_in_batch(target) }}
    {{- ' group by ' ~ served_column(source_column) if source_column }}
{%- endfor %}
{%- endmacro %}


{# The CTEs `expected` and `gate`. Another engine's Postgres gets their rows as the statement's parameter. #}
{% macro comparison_inputs(expected, gate) -%}
{%- if plan().served.url -%}
sent as (
    select string_to_array(line, ',') as cells from unnest(string_to_array($1, ';')) as lines (line)
),

expected as (
    select
        cast(cells[2] as bigint) as target_id,
        cast(cells[3] as bigint) as ledger_sequence,
        cast(cells[4] as bigint) as row_count,
        cast(cells[5] as bigint) as digest
    from sent where cells[1] = 'digest'
),

gate as (
    select cells[2] as source, cells[3] as contract_id from sent where cells[1] = 'contract'
)
{%- else -%}
expected as (
    {{ expected }}
),

gate as (
    {{ gate }}
)
{%- endif -%}
{%- endmacro %}


{% macro comparison_parameter(expected, gate) -%}
    (
        select coalesce({{ form('ordered_text', 'line', ';', 'line') }}, '')
        from (
            select concat('digest,', target_id, ',', ledger_sequence, ',', row_count, ',', digest) as line from ({{ expected }}) as expected
            union all
            select concat('contract,', source, ',', contract_id) as line from ({{ gate }}) as gate
        ) as lines
    )
{%- endmacro %}
