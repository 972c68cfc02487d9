-- One row per thing that a protocol's decoder finds in the staged events and calls, or per one that matched and did not
-- decode, which has a `problem`. The model `expected_rows` gives each of `field_values` its name and type.

{{ config(materialized='batch_view') }}
{%- set staged = staged_relations('events', 'operations', 'changed_keys') %}
{%- set families = plan().families | rejectattr('udf') | list %}

with {{ sources_to_decode() }},

owned as materialized (
    select
        {%- for name in [
            'source', 'family', 'decoder', 'default_role', 'reads_changed_keys', 'reads_fee_events', 'takes_all_contracts',
            'takes_contract_events_only', 'passphrase', 'first_ledger', 'last_ledger',
        ] %}
        sources.{{ name }} as {{ name }},
        {%- endfor %}
        gate.contract_id as contract_id,
        gate.role as role,
        gate.tokens as tokens
    from sources
    inner join {{ ref('int_completeness__owned_contracts') }} as gate on sources.source = gate.source
    where not sources.takes_all_contracts
)
{%- for family in families %},

{{ stellar_completeness['decoded_' ~ family.name](family, staged) }}
{%- endfor %}

{{ no_decoded_rows() }}
{%- for family in families %}
union all
select * from decoded_{{ family.name }}
{%- endfor %}
