-- One row per child contract that a source's factory announced, anywhere in the lake up to the tip.

{{ config(materialized='ranged') }}
{%- set factories -%}
    select distinct listed.source as source, listed.role as role, listed.contract_id as contract_id
    from {{ ref('listed_contracts') }} as listed
    inner join ({{ factory_roles() }}) as roles on listed.source = roles.source and listed.role = roles.role
    where (listed.source, listed.contract_id) not in (
        select source, contract_id from {{ ref('listed_contracts') }} where is_excluded
    )
{%- endset %}
{%- set ranges -%}
    select range_start, first_ledger, last_ledger, weight, concat(range_key, ':', coalesce(factory_key, 0)) as range_key
    from ({{ ranges_between('first_factory_ledger', 'tip_ledger') }}) as ranges
    cross join (
        select {{ form('digest', form('row_hash', 'concat(source, role, contract_id)')) }} as factory_key
        from ({{ factories }}) as factories
    ) as gate
{%- endset %}
{{- for_ranges(ranges, reuse=true) }}
-- depends_on: {{ ref('copied_ledgers') }}

{% if judges('events') -%}
with factories as (
    {{ factories }}
),

factory_events as (
    select
        factories.source as source,
        factories.role as role,
        events.ledger_sequence as ledger_sequence,
        {{ each_xdr_bytes('events.topics_xdr') }} as topics_xdr,
        {{ xdr_bytes('events.data_xdr') }} as data_xdr
    from ({{ lake('events') }}) as events
    inner join factories on events.contract_id = factories.contract_id
),

decoded as (
    {{ udf_rows('decode_events', 'factory_events', ['source', 'ledger_sequence'], ['source', 'role', 'topics_xdr', 'data_xdr']) }}
)

select
    {{ range_start('ledger_sequence') }} as range_start,
    source,
    field_values[1] as contract_id,
    field_values[2] as role,
    field_values[3] as tokens,
    ledger_sequence
from decoded
where row_kind = 'announcement' and problem is null
{%- else -%}
-- No source in this run reads events.
{{ literal_rows({
    'range_start': 'bigint', 'source': 'text', 'contract_id': 'text', 'role': 'text', 'tokens': 'text',
    'ledger_sequence': 'bigint',
}, []) }}
{%- endif %}
