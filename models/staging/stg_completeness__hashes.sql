-- One row per thing that the chain commits to: the value `committed` to, and the one `recomputed` from the very bytes
-- that are staged. There are none if the proof is off, or the lake does not hold those bytes.

{% set hashes = staged(source('lake', 'ledgers'), 'hashes') -%}
{% if plan().lake.is_staged_in_sql -%}
select
    ledger_sequence,
    {{ form('null_bytes') }} as tx_hash,
    cast(null as text) as contract_id,
    cast(null as text) as subject,
    {{ form('null_bytes') }} as committed,
    {{ form('null_bytes') }} as recomputed,
    cast(null as text) as problem
from {{ hashes }}
where false
{%- else -%}
select * from {{ hashes }}
{%- endif %}
