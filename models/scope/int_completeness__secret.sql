-- One row: the key of the row hashes. Without it, anyone could choose wrong rows whose hashes add up to the right
-- sum. It is drawn here, so no compiled SQL, log, report or record holds it. `secret_name` tells secrets apart.

{{ config(materialized='secret') }}
{%- do after_plan() %}

select
    {{ form('udf', 'new_secret') }}('') as secret,
    '{{ invocation_id }}' as secret_name,
    '{{ plan().code_key }}' as code_key
