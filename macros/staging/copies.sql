{# A lake in a database, or an export of one, is staged in SQL. Each batch of each table that the run needs is
   copied once, to a table named here. Nothing else reads the lake's rows. #}
{% macro lake_copies() %}
    {% if 'copies' not in run_state() %}
        {% do run_state().update({'copies': stellarindex_copies(ingest_log_copies() if plan().lake.format == 'ingest_log' else {})}) %}
    {% endif %}
    {{ return(run_state().copies) }}
{% endmacro %}

{# `columns` gives each column of the copy its type and its SQL, and `reads` the lake's columns that this needs.
   XDR that no decoder reads is left out. #}
{% macro stellarindex_copies(replacements) %}
    {% set needs = plan().needs %}
    {% set has_operations = ('trades' in needs or 'calls' in needs or plan().reads_classic_events or plan().reads_transaction_order) and not replacements %}
    {% set shared = {'ledger': 'ledger_seq', 'version': 'ingested_at'} %}
    {% set operation = {'tx_hash': ('text', 'tx_hash'), 'op_index': ('bigint', 'op_index')} %}
    {#- The large tables are joined on a number that stands for the hash. #}
    {% set numbered = {'tx_key': ('bigint', form('quick_hash', 'tx_hash')), 'op_index': ('bigint', 'op_index')} %}
    {% set copies = {
        'stellar_lake_ledgers': dict(shared, table='ledgers', is_read=true, key=[],
            reads=['ledger_hash', 'prev_hash', 'close_time', 'tx_count', 'op_count', 'soroban_event_count', 'classic_trade_effect_count'],
            closed_at=form('epoch_seconds', 'close_time') ~ ' * 1000', weight='op_count + soroban_event_count', columns={
            'ledger_hash': ('text', "nullif(ledger_hash, '')"),
            'previous_hash': ('text', "nullif(prev_hash, '')"),
            'closed_at': ('bigint', form('epoch_seconds', 'close_time') ~ ' * 1000'),
            'transaction_count': ('bigint', 'tx_count'),
            'operation_count': ('bigint', 'op_count'),
            'event_count': ('bigint', 'soroban_event_count'),
            'trade_count': ('bigint', 'classic_trade_effect_count'),
        }),
        'stellar_lake_transactions': dict(shared, table='transactions', counted='transactions', is_read=has_operations, key=['tx_index'],
            reads=['tx_index', 'tx_hash', 'successful'], columns={
            'tx_index': ('bigint', 'tx_index'),
            'tx_hash': ('text', 'tx_hash'),
            'tx_key': numbered.tx_key,
            'is_successful': ('boolean', 'cast(successful as integer) = 1'),
        }),
        'stellar_lake_operations': dict(shared, table='operations', counted='operations', is_read=has_operations, key=['tx_index', 'op_index'],
            reads=['tx_index', 'tx_hash', 'op_index', 'op_type', 'source_account', 'body_xdr'], columns=dict(numbered,
            tx_index=('bigint', 'tx_index'),
            operation_type=('text', 'op_type'),
            operation_source=('text', 'source_account' if 'trades' in needs else 'null'),
            body_xdr=('text', "case when op_type = 'OperationTypeInvokeHostFunction' then body_xdr end" if 'calls' in needs else 'null'),
        )),
        'stellar_lake_operation_results': dict(shared, table='operation_results', counted='results', is_read=has_operations, key=['tx_key', 'op_index'],
            reads=['tx_hash', 'op_index', 'result_xdr'], columns=dict(numbered,
            result_xdr=('text', 'result_xdr' if 'trades' in needs else 'null'),
        )),
        'stellar_lake_contract_events': dict(shared, table='contract_events', counted='events', is_read='events' in needs, key=['tx_hash', 'op_index', 'event_index'],
            reads=['tx_hash', 'op_index', 'event_index', 'contract_id', 'topics_xdr', 'data_xdr'], columns=dict(operation,
            event_index=('bigint', 'event_index'),
            contract_id=('text', 'contract_id'),
            topics_xdr=('no_byte_arrays', form('each_item', 'topics_xdr', form('from_base64', 'item'))),
            data_xdr=('null_bytes', form('from_base64', 'data_xdr')),
        )),
        'stellar_lake_ledger_entry_changes': dict(shared, table='ledger_entry_changes', key=['tx_hash', 'op_index', 'change_index'],
            is_read=plan().reads_changed_keys, condition="entry_type = 'contract_data' and op_index >= 0",
            reads=['tx_hash', 'op_index', 'change_index', 'change_type', 'entry_type', 'key_xdr', 'entry_xdr'], columns=dict(operation,
            change_index=('bigint', 'change_index'),
            change_type=('text', 'change_type'),
            key_xdr=('text', 'key_xdr'),
            entry_xdr=('text', 'entry_xdr'),
        )),
    } %}
    {% for name, changes in replacements.items() %}
        {% do copies[name].update(dict(changes, columns=dict(copies[name].columns, **changes.columns))) %}
    {% endfor %}
    {{ return(copies) }}
{% endmacro %}

{# StellarIndex's Postgres alone: its census as the chain, and its raw table of events. Older rows have only their
   first four topics, a column each. An event that has lost a topic is not copied, which the census then shows. #}
{% macro ingest_log_copies() %}
    {% set topics = 'case when cardinality(topics_xdr) > 0 then topics_xdr else (array[topic_0_xdr, topic_1_xdr, topic_2_xdr, topic_3_xdr])[1:topic_count] end' %}
    {% set closed_at = form('epoch_seconds', 'ledger_close_time') ~ ' * 1000' %}
    {{ return({
        'stellar_lake_ledgers': {
            'table': 'ledger_ingest_log', 'version': none, 'closed_at': closed_at, 'weight': 'soroban_event_count',
            'reads': ['ledger_hash', 'prev_ledger_hash', 'ledger_close_time', 'soroban_event_count'],
            'columns': dict(
                {}.fromkeys(['transaction_count', 'operation_count', 'trade_count'], ('bigint', 'null')),
                ledger_hash=('text', "nullif(encode(ledger_hash, 'hex'), '')"),
                previous_hash=('text', "nullif(encode(prev_ledger_hash, 'hex'), '')"),
                closed_at=('bigint', closed_at),
            ),
        },
        'stellar_lake_contract_events': {
            'table': 'soroban_events', 'ledger': 'ledger', 'version': none, 'condition': 'cardinality(' ~ topics ~ ') = topic_count',
            'reads': ['tx_hash', 'op_index', 'event_index', 'contract_id', 'topic_count', 'topics_xdr', 'topic_0_xdr', 'topic_1_xdr',
                'topic_2_xdr', 'topic_3_xdr', 'body_xdr'],
            'columns': {'tx_hash': ('text', "encode(tx_hash, 'hex')"), 'topics_xdr': ('no_byte_arrays', topics), 'data_xdr': ('null_bytes', 'body_xdr')},
        },
    }) }}
{% endmacro %}

{# A table of the lake itself. An absent table or column is never read as empty. #}
{% macro lake_table(copy) %}
    {% set found = plan().lake.tables.get(copy.table) %}
    {% if plan().purpose == 'compile' and not found %}
        {{ return('lake.' ~ copy.table) }}
    {% elif not found %}
        {% do stop('The lake ' ~ plan().lake.name ~ ' has no table ' ~ copy.table ~ ' that this user may read. Its format was taken to be '
            ~ plan().lake.format ~ '; if that is wrong, set --lake-format.') %}
    {% endif %}
    {% set absent = ([copy.ledger, copy.version] + copy.reads) | select | reject('in', found.columns) | list %}
    {% if absent %}
        {% do stop('Lake table ' ~ copy.table ~ ' has no column ' ~ absent | join(', ') ~ '. It has: ' ~ found.columns | join(', ') ~ '.') %}
    {% endif %}
    {{ return(found.relation) }}
{% endmacro %}

{% macro copy_select(copy, condition) -%}
    select
        cast({{ copy.ledger if condition else 'null' }} as bigint) as ledger_sequence,
        {%- for name, (type, value) in copy.columns.items() %}
        {%- if type.endswith('_bytes') or type.endswith('_arrays') %}
        {{ value if condition else form(type) }} as {{ name }},
        {%- else %}
        cast({{ value if condition else 'null' }} as {{ type }}) as {{ name }},
        {%- endif %}
        {%- endfor %}
        {{ copy.version if condition and copy.version else 'cast(null as timestamp with time zone)' if target.type != 'clickhouse' else 'toDateTime(0)' }} as version,
        false as is_conflicting
    {{ 'from ' ~ lake_table(copy) if condition }}
    where {{ condition or 'false' }}{{ ' and ' ~ copy.condition if condition and copy.condition }}
{%- endmacro %}

{% macro create_empty_copies() %}
    {% for name, copy in (lake_copies() if plan().lake.is_staged_in_sql else {}).items() %}
        {% do lake_table(copy) if copy.is_read %}
        {% do write_sql(form('create_table', beside(name), copy_select(copy, none))) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}

{# Below the run's first whole ledger, only the ledgers in which a factory emitted an event are copied whole. #}
{% macro copy_batch(batch) %}
    {% set events = lake_copies().stellar_lake_contract_events %}
    {% set in_batch = '{0} between ' ~ batch.runs[0][0] ~ ' and ' ~ batch.runs[-1][1] ~ (' and ' ~ in_runs(batch.runs, '{0}') if batch.runs[1:] else '') %}
    {% set chosen = run_query(
        'select distinct ' ~ events.ledger ~ ' from ' ~ lake_table(events) ~ ' where ' ~ in_batch.format(events.ledger)
        ~ ' and ' ~ form('among_texts', 'contract_id', text_literal(batch.factories | join(',')))
    ).rows | map('first') | list if batch.is_sparse and batch.factories and events.is_read else [] %}
    {% for name, copy in lake_copies().items() if copy.is_read %}
        {% set condition = in_batch if not (batch.is_sparse and copy.key) else '{0} in (' ~ chosen | join(', ') ~ ')' if chosen else 'false' %}
        {% do refill_copy(name, copy_select(copy, condition.format(copy.ledger))) %}
        {% do remove_copies(name, copy) %}
    {% endfor %}
{% endmacro %}

{# Keeps the latest version of each row. Where the latest versions disagree, all of them stay, as conflicting. #}
{% macro remove_copies(name, copy) %}
    {% set key = (['ledger_sequence'] + copy.key) | join(', ') %}
    {% set columns = (['ledger_sequence'] + copy.columns | list + ['version']) | join(', ') %}
    {% if run_query('select count(*) - count(distinct ' ~ form('key_hash', key) ~ ') from ' ~ copied(name))[0][0] %}
        {% set latest %}
            with copied as (
                select ledger_sequence from {{ copied(name) }} group by {{ key }} having count(*) > 1
            )

            select * from {{ copied(name) }} where ledger_sequence not in (select ledger_sequence from copied)
            union all
            select {{ columns }}, cast(count(*) over (partition by {{ key }}) > 1 as boolean) as is_conflicting
            from (
                select distinct {{ columns }}
                from (
                    select {{ columns }}, rank() over (partition by {{ key }} order by version desc) as version_rank
                    from {{ copied(name) }}
                    where ledger_sequence in (select ledger_sequence from copied)
                ) as versions
                where version_rank = 1
            ) as latest_versions
        {% endset %}
        {% do write_sql(form('create_table', beside('stellar_latest'), none_of(latest))) if target.type == 'postgres' %}
        {% do refill_copy('stellar_latest', latest) %}
        {% do refill_copy(name, 'select * from ' ~ copied('stellar_latest')) %}
    {% endif %}
{% endmacro %}

{# What a staging model reads for one of the lake's tables: the copy, or the relation that Python has staged. #}
{% macro staged(lake_source, streamed=none) %}
    {% do ref('int_completeness__batch') %}
    {% if not execute or model.resource_type == 'unit_test' %}
        {{ return(lake_source) }}
    {% endif %}
    {{ return(copied(lake_source.identifier if plan().lake.is_staged_in_sql else 'stellar_staged_' ~ streamed)) }}
{% endmacro %}

{# On DuckDB a copy is a temporary table, which hides the empty one of the same name. #}
{% macro refill_copy(name, query) %}
    {% do write_sql('create or replace temporary table ' ~ name ~ ' as\n' ~ query) if target.type == 'duckdb' else refill(name, query) %}
{% endmacro %}

{% macro copied(name) %}
    {{ return(name if target.type == 'duckdb' else beside(name)) }}
{% endmacro %}
