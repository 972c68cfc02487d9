-- One row per target: one source's share of one served table, as the layout declares it.

-- depends_on: {{ ref('completeness_run') }}
{%- set rows = [] %}
{%- for target in plan().targets %}
    {%- do rows.append(dict(
        target,
        target_id=target.id,
        served_table=target.table,
        served_filter=target.filter,
        has_key=target.columns | selectattr('is_key') | list | length > 0,
        compared_columns=target.columns | map(attribute='name') | join(', '),
        uncompared_columns=uncompared_columns(target) | join(', '),
    )) %}
{%- endfor %}

{{ literal_rows({
    'target_id': 'bigint',
    'source': 'text',
    'entry': 'text',
    'served_table': 'text',
    'row_kind': 'text',
    'has_key': 'boolean',
    'compared_columns': 'text',
    'uncompared_columns': 'text',
    'served_filter': 'text',
    'write_filter': 'text',
}, rows) }}
