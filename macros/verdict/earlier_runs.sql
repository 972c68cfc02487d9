{# A history table as earlier runs left it, or none. #}
{% macro earlier(name) %}
    {{ return(load_cached_relation(beside(name)) if execute else none) }}
{% endmacro %}

{% macro earlier_verdicts() -%}
    {%- set columns = {
        'run_number': 'bigint', 'source': 'text', 'status': 'text', 'is_selected': 'boolean', 'network': 'text', 'served': 'text',
        'genesis_ledger': 'bigint', 'watermark_ledger': 'bigint', 'lake_watermark_ledger': 'bigint',
    } -%}
    {{ 'select * from ' ~ this if earlier('snapshot_history') else no_rows(columns) }}
{%- endmacro %}

{# A select of the findings that were open after the latest published run. History of format 1 has no `row_key`. #}
{% macro open_findings(snapshots, findings, carried, is_current=false) -%}
    {%- set columns = dict({'run_id': 'text', 'found_in_run': 'bigint', 'finding_number': 'bigint'}, **finding_columns()) -%}
    {%- do columns.update({'pinned_ledger': 'bigint', 'fault_count': 'bigint', 'accepted_reason': 'text', 'accepted_until': 'text'}) -%}
    {%- if not (snapshots and findings) -%}
        {{ return(no_rows(columns)) }}
    {%- endif -%}
    {%- set latest = 'run_number = (select max(runs.run_number) from ' ~ snapshots ~ ' as runs)' -%}
    {%- set derived = {
        'found_in_run': 'verdicts.run_number',
        'pinned_ledger': 'greatest(coalesce(findings.first_ledger, 0), verdicts.genesis_ledger)',
        'row_key': 'findings.row_key' if is_current or 'row_key' in columns_of(findings) else 'cast(null as text)',
    } -%}
    select
        {%- for name in columns %}
        {{ derived.get(name, 'findings.' ~ name) }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ findings }} as findings
    inner join {{ snapshots }} as verdicts on findings.run_id = verdicts.run_id and findings.source = verdicts.source
    where verdicts.{{ latest }}
    {%- if carried %}
    union all
    select
        {{ columns | join(',\n        ') }}
    from {{ carried }}
    where run_id in (
        select verdicts.run_id from {{ snapshots }} as verdicts
        where verdicts.{{ latest }}
    )
    {%- endif %}
{%- endmacro %}

{# Values as one number to add up, in the same way on every engine. #}
{% macro reading(values) -%}
    {% set joined %}concat(
            {%- for value in values %}
            coalesce(cast({{ value }} as text), ''){{ ", ' '," if not loop.last }}
            {%- endfor %}
        ){% endset %}{{ form('row_hash', joined) }}
{%- endmacro %}
