{# The lake, whatever its format. Each format gives the same selects over one batch, with copies removed:

   ledgers       ledger_sequence, ledger_hash, previous_hash (both as stored), closed_at (ms)
   events        ledger_sequence, tx_hash, op_index, event_index, contract_id, topics_xdr, data_xdr (both as stored)
   trades        ledger_sequence, tx_hash, op_index, operation_source, result_xdr, problem
   calls         ledger_sequence, tx_hash, op_index, body_xdr, problem
   tx_indexes    ledger_sequence, tx_hash, tx_index
   changed_keys  ledger_sequence, tx_hash, op_index, contract_id (null if unknown), key_xdr
   census        ledger_sequence, has_classic_events, is_soroban_only, and counted_X, held_X per counted table X

   Trades and calls are operations of successful transactions. `only` is a select of the ledgers to keep. #}

{% macro lake(part, only=none) %}
    {% do ref('copied_ledgers') %}
    {{ return(stellar_completeness[plan().lake.format ~ '_' ~ part](only) | trim if execute else '') }}
{% endmacro %}


{# How the format stores hashes and XDR: `as_hex`, `as_bytes`, `head` (enough to tell an ScVal's type), and
   the first bytes of a Symbol and of a String. #}
{% macro stored() %}
    {{ return(stellar_completeness[plan().lake.format ~ '_encoding']() if execute else {}) }}
{% endmacro %}

{% macro binary_encoding() %}
    {{ return({
        'as_hex': form('hex', '{0}'),
        'as_bytes': '{0}',
        'head': form('first_bytes', '{0}', 4),
        'tag': form('first_bytes', '{0}', 4),
        'symbol': form('from_base64', "'AAAADw=='"),
        'string': form('from_base64', "'AAAADg=='"),
    }) }}
{% endmacro %}

{% macro hash_text(column) %}
    {{ return(stored().as_hex.format(column) if execute else 'null') }}
{% endmacro %}

{% macro xdr_bytes(column) %}
    {{ return(stored().as_bytes.format(column) if execute else 'null') }}
{% endmacro %}

{% macro each_xdr_bytes(array) %}
    {{ return(array if xdr_bytes('item') == 'item' else form('each_item', array, xdr_bytes('item'))) }}
{% endmacro %}


{# One batch of a lake table as it is stored, copies included. #}
{% macro stored_rows(name, only=none) -%}
    {%- set table = plan().lake.tables[name] -%}
    {{ table.relation }}
    where {{ in_batch(table.ledger) }}
    {%- if table.partition %} and {{ table.partition }} between {{ batch_first() }} - 99999 and {{ batch_last() }}{% endif %}
    {%- if only %} and {{ table.ledger }} in ({{ only }}){% endif %}
{%- endmacro %}


{# One batch of a lake table, with each row once, in its latest version. #}
{% macro lake_rows(name, only=none) -%}
    {%- set copies -%}
        select ledger_sequence from {{ ref('copied_ledgers') }} where lake_table = '{{ name }}' and {{ in_batch('ledger_sequence') }}
    {%- endset -%}
    {%- if execute -%}
    {%- set table = plan().lake.tables[name] -%}
    select {{ ([table.ledger] + table.key + table.columns) | join(', ') }}
    from {{ stored_rows(name, only) }}
    /* for copies */
        and {{ table.ledger }} not in ({{ copies }})
    union all
    {{ latest_rows(name, copies, only) }}
    /* end for copies */
    {%- do run_state().update({'copied_ledgers': ref('copied_ledgers')}) -%}
    {%- endif -%}
{%- endmacro %}


{# In a batch with no copies, the marked part of lake_rows() changes no row, and misleads the query planner. #}
{% macro without_needless_copy_removal(query, first, last) %}
    {% if '/* end for copies */' in query and not run_query(
        'select count(*) from ' ~ run_state().copied_ledgers ~ ' where ledger_sequence between ' ~ first ~ ' and ' ~ last
    )[0][0] %}
        {{ return(modules.re.sub('(?s)/\\* for copies \\*/.*?/\\* end for copies \\*/', '', query)) }}
    {% endif %}
    {{ return(query) }}
{% endmacro %}


{% macro latest_rows(name, ledgers, only=none) -%}
    {%- set table = plan().lake.tables[name] -%}
    {%- set columns = ([table.ledger] + table.key + table.columns) | join(', ') -%}
    select distinct {{ columns }}
    {%- if table.version %}
    from (
        select {{ columns }},
            rank() over (partition by {{ ([table.ledger] + table.key) | join(', ') }} order by {{ table.version }} desc) as version_rank
        from {{ stored_rows(name, only) }}
            and {{ table.ledger }} in ({{ ledgers }})
    ) as versions
    where version_rank = 1
    {%- else %}
    from {{ stored_rows(name, only) }}
        and {{ table.ledger }} in ({{ ledgers }})
    {%- endif %}
{%- endmacro %}
