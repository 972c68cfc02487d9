{# Prints, as JSON, what the lake holds at one ledger, and each row that is expected or served there. Both sides
   are read afresh, through the gate of the last run: dbt run-operation explain_ledger --args '{ledger: N}' #}

{% macro explain_ledger(ledger) %}
    {% set ledger = ledger | int %}
    {% if not run_query('select count(*) from ' ~ ref('completeness_run') ~ ' where run_id in (select run_id from ' ~ ref('snapshot_history') ~ ')')[0][0] %}
        {% do stop('The last run did not finish, so its gate may be half built. Run `verify` again first.') %}
    {% endif %}
    {% set hex = {'data': form('hex', xdr_bytes('data_xdr')), 'topics': form('joined_by_commas', form('each_item', 'topics_xdr', form('hex', xdr_bytes('item'))))} %}
    {% set queries = {
        'headers': 'select ' ~ hash_text('ledger_hash') ~ ' as ledger_hash, ' ~ hash_text('previous_hash') ~ ' as previous_hash, closed_at from ('
            ~ lake('ledgers') ~ ') as headers',
    } %}
    {% if judges('events') %}
        {% do queries.update({'events': 'select tx_hash, op_index, event_index, contract_id, ' ~ hex.topics ~ ' as topics, '
            ~ hex.data ~ ' as data from (' ~ lake('events') ~ ') as events'}) %}
    {% endif %}
    {% if judges('trades') %}
        {% do queries.update({'trades': 'select tx_hash, op_index, ' ~ form('hex', 'result_xdr') ~ ' as result from (' ~ lake('trades') ~ ') as trades'}) %}
    {% endif %}
    {% if judges('calls') %}
        {% do queries.update({'calls': 'select tx_hash, op_index, ' ~ form('hex', 'body_xdr') ~ ' as body from (' ~ lake('calls') ~ ') as calls'}) %}
    {% endif %}
    {% if plan().targets %}
        {% set gate = 'select source, contract_id from ' ~ ref('source_contracts') %}
        {% set no_digests = literal_rows({'target_id': 'bigint', 'ledger_sequence': 'bigint', 'row_count': 'bigint', 'digest': 'bigint'}, []) %}
        {% do queries.update({
            'expected': 'with ' ~ expected_rows() ~ '\nselect source, target_id, tx_hash, op_index, event_index, row_text from expected_rows',
            'served': ask_served(
                'with ' ~ comparison_inputs(no_digests, gate) ~ '\nselect target_id, tx_hash, op_index, event_index, row_text from ('
                    ~ served_rows() ~ '\n) as served_rows',
                {'target_id': 'bigint', 'tx_hash': 'text', 'op_index': 'text', 'event_index': 'text', 'row_text': 'text'},
                comparison_parameter(no_digests, gate),
            ),
        }) %}
    {% endif %}

    {% set answer = {'targets': plan().targets} %}
    {% for name, query in queries.items() %}
        {% set table = run_query(bounded(query, ledger, ledger)) %}
        {% set rows = [] %}
        {% for row in table.rows %}
            {% set cells = {} %}
            {% for column, value in row.items() %}{% do cells.update({column: none if value is none else value | string}) %}{% endfor %}
            {% do rows.append(cells) %}
        {% endfor %}
        {% do answer.update({name: rows}) %}
    {% endfor %}
    {% do print(tojson(answer)) %}
    {% do release_lease() %}
{% endmacro %}
