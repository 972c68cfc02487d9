{# Reads of the served side that are not row comparisons: its extent, its census and its registries. #}

{% macro served_relation(table) %}
    {{ return(plan().served.get('found', {}).get(table, {}).get('relation')) }}
{% endmacro %}


{% macro served_witnesses() -%}
    {%- set columns = {'witness': 'text', 'target_id': 'bigint', 'first_ledger': 'bigint', 'last_ledger': 'bigint', 'unplaceable_count': 'bigint'} -%}
    {%- if not plan().served -%}
        {{ return(literal_rows(columns, [])) }}
    {%- endif -%}
    {%- set layout = plan().layout -%}
    {%- set query -%}
    {{ literal_rows(columns, []) }}
    {%- for target in plan().targets %}
    {%- set rows = served_from(target) ~ ' where ' ~ served_sql(target.filter or 'true') %}
    {%- set ledger = served_column(target.ledger) %}
    union all -- {{ target.source }} in {{ target.table | replace('\n', ' ') }}
    select 'served', {{ target.id }}, null,
        (select cast({{ served_ledger(target, 'max(' ~ ledger ~ ')') }} as bigint) from {{ rows }}),
        (select cast(count(*) as bigint) from {{ rows }} and ({{ ledger }} is null or {{ ledger }} < 1))
    {%- endfor %}
    {%- if layout.cursor and served_relation(layout.cursor.table) %}
    union all
    select 'cursor', 0, null, cast(max({{ served_sql(layout.cursor.ledger) }}) as bigint), 0
    from {{ served_relation(layout.cursor.table) }} where {{ served_sql(layout.cursor.filter or 'true') }}
    {%- endif %}
    {%- if served_relation(layout.ingest_log) %}
    union all
    select 'census', 0, cast(min(ledger_seq) as bigint), cast(max(ledger_seq) as bigint), 0
    from {{ served_relation(layout.ingest_log) }}
    {%- endif %}
    {%- endset -%}
    {{ ask_served(query, columns) }}
{%- endmacro %}


{% macro served_ingest_log() -%}
    {%- set query -%}
    select
        cast(ledger_seq as bigint) as ledger_sequence,
        {{ served_text(plan().layout.ingest_log, {'served': 'ledger_hash', 'type': 'hex'}) }} as ledger_hash,
        cast(soroban_event_count as bigint) as event_count
    from {{ served_relation(plan().layout.ingest_log) }} as served
    where {{ in_batch('ledger_seq') }}
    {%- endset -%}
    {{ ask_served(query, {'ledger_sequence': 'bigint', 'ledger_hash': 'text', 'event_count': 'bigint'}) }}
{%- endmacro %}


{% macro served_registrations() -%}
    {%- set columns = {'source': 'text', 'contract_id': 'text', 'token_0': 'text', 'token_1': 'text'} -%}
    {%- set query -%}
    {{ literal_rows(columns, []) }}
    {%- for table, registry in (plan().layout.registries if execute else {}).items() if served_relation(table) %}
    union all
    select {% for name in columns %}cast({{ served_sql(registry[name] or 'null') }} as text){{ ', ' if not loop.last }}{% endfor %}
    from {{ served_relation(table) }}
    {%- endfor %}
    {%- endset -%}
    {{ ask_served(query, columns) }}
{%- endmacro %}


{# The columns that the layout lists as not compared, and those of the table that it does not mention. #}
{% macro uncompared_columns(target) %}
    {% set expressions = [target.ledger, target.filter or ''] + target.columns | map(attribute='served') | list %}
    {% set read = modules.re.findall('\\w+', expressions | join(' ') | lower) %}
    {% set unread = plan().served.found[target.table].storage | reject('in', read) | list %}
    {{ return((target.not_compared + unread) | unique | sort) }}
{% endmacro %}
