{# The select lists of faults and findings. Each branch of a union names what it knows; the rest is null. #}

{% macro select_list(columns, given) -%}
    {%- for name, type in columns.items() -%}
        {%- set value = given.get(name, 'null') -%}
        {{ 'cast(' ~ value ~ ' as ' ~ type ~ ')' if type == 'bigint' or value == 'null' else value }} as {{ name }}
        {{- ',\n    ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{% macro lake_fault() -%}
    {{ select_list({
        'kind': 'text', 'first_ledger': 'bigint', 'last_ledger': 'bigint', 'affects': 'text', 'target': 'text',
        'tx_hash': 'text', 'contract_id': 'text', 'expected': 'text', 'served': 'text', 'detail': 'text',
    }, dict({'affects': "'all'"}, **kwargs)) }}
{%- endmacro %}

{% macro finding_columns() %}
    {{ return({
        'source': 'text', 'claim': 'text', 'kind': 'text', 'first_ledger': 'bigint', 'last_ledger': 'bigint',
        'target': 'text', 'tx_hash': 'text', 'op_index': 'bigint', 'event_index': 'bigint', 'contract_id': 'text',
        'column_name': 'text', 'expected': 'text', 'served': 'text', 'detail': 'text', 'row_key': 'text',
    }) }}
{% endmacro %}

{# The columns in `copied` are taken as they are, from the relation `like` if one is named. #}
{% macro finding(like=none, copied=[]) -%}
    {%- set given = dict(kwargs) -%}
    {%- for name in copied %}{% do given.update({name: like ~ '.' ~ name if like else name}) %}{% endfor -%}
    {{ select_list(finding_columns(), given) }}
{%- endmacro %}

{% macro no_evidence(claim) -%}
    {{ finding(
        source='source',
        claim="'" ~ claim ~ "'",
        kind="'no_evidence'",
        first_ledger='genesis_ledger',
        last_ledger='tip_ledger',
        detail="'The whole history shows no activity of this source, so an empty table proves nothing.'",
    ) }}
{%- endmacro %}

{% macro expected_columns() %}
    {{ return({
        'source': 'text', 'part': 'text', 'ledger_sequence': 'bigint', 'tx_hash': 'text', 'op_index': 'bigint',
        'event_index': 'bigint', 'contract_id': 'text', 'is_stored': 'boolean', 'is_claimed': 'boolean', 'row_text': 'text',
    }) }}
{% endmacro %}
