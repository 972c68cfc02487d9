-- One row per String key whose contract data an operation changed.

{% set entry_changes = staged(source('lake', 'ledger_entry_changes'), 'changed_keys') -%}
{% if plan().lake.is_staged_in_sql -%}
-- A contract-data LedgerKey is 40 bytes, the key's ScVal, and 4 more. An entry starts with 4 bytes that say when it
-- was last written, which change even if its value does not.
with changes as (
    select
        ledger_sequence,
        tx_hash,
        op_index,
        change_type,
        {{ form('from_base64', 'key_xdr') }} as ledger_key,
        {{ form('inner_bytes', form('from_base64', 'entry_xdr'), 4, 0) }} as entry_value
    from {{ entry_changes }}
    where change_type <> 'removed'
)

select
    ledger_sequence,
    tx_hash,
    op_index,
    cast(null as text) as contract_id,
    {{ form('inner_bytes', 'ledger_key', 40, 4) }} as key_xdr
from changes
where {{ form('xdr_type', form('inner_bytes', 'ledger_key', 40, 4)) }} = 14
group by ledger_sequence, tx_hash, op_index, ledger_key
having count(distinct entry_value) > 1 or count(*) filter (where change_type = 'created') > 0
{%- else -%}
select * from {{ entry_changes }}
{%- endif %}
