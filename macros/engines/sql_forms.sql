{# The expressions that engines spell differently. An engine's own `<engine>__sql_forms` lists only those
   in which it differs from these, which are DuckDB's. #}

{% macro default__sql_forms() %}
    {{ return({
        'hex': 'lower(hex({0}))',
        'from_base64': 'from_base64({0})',
        'no_bytes': "cast('' as blob)",
        'first_bytes': '({0})[1:{1}]',
        'inner_bytes': '({0})[{1} + 1:-{2} - 1]',
        'xdr_type': "coalesce(try_cast('0x' || hex(({0})[1:4]) as bigint), -1)",
        'no_byte_arrays': 'cast([] as blob[])',
        'array_size': 'len({0})',
        'each_item': 'list_transform({0}, lambda item: {1})',
        'joined_by_commas': "array_to_string({0}, ',')",
        'joined_bytes': "list_reduce({0}, lambda head, item: head || item, cast('' as blob))",
        'ordered_array': 'list({0} order by {1})',
        'ordered_text': "string_agg({0}, '{1}' order by {2})",
        'split_part': 'split_part({0}, {1}, {2})',
        'character': 'chr({0})',
        'or_empty': '{0}',
        'integer_division': 'divide',
        'fraction': 'cast({0} as double) / ({1})',
        'epoch_seconds': 'cast(epoch({0}) as bigint)',
        'now': 'current_timestamp',
        'row_hash': "cast('0x' || substr(md5({0}), 1, 15) as bigint)",
        'digest': 'cast(sum({0}) % 1152921504606846976 as bigint)',
        'any_of': '{0} in ({1})',
        'udf': 'stellar_{0}',
        'leased_write': '',
        'read_once': 'materialized',
        'read_at_each_use': 'not materialized',
        'drop_table': 'drop table if exists {0} cascade',

        'number_integer': 'cast({0} as hugeint)',
        'number_wide_integer': 'cast({0} as bignum)',
        'number_time': 'cast({0} as hugeint)',

        'expected_float': "cast(cast(cast(concat({0}, 'e-{1}') as double) as bit) as bigint)",
        'shown_time': "strftime(make_timestamp(try_cast({0} as bigint)), '%Y-%m-%d %H:%M:%S.%f')",
        'shown_float': 'cast(cast(cast(try_cast({0} as bigint) as bit) as double) as text)',

        'served_json': 'stellar_canonical_json(cast({0} as text))',
        'served_integer': "regexp_replace(cast({0} as text), '[.]0*$', '')",
        'served_integer_from_integer': 'cast({0} as text)',
        'served_hex': "ltrim(lower(cast({0} as text)), '\\x')",
        'served_hex_from_bytes': 'lower(hex({0}))',
        'served_time': 'cast(epoch_us(cast({0} as timestamptz)) as text)',
        'served_time_from_time': 'cast(epoch_us({0}) as text)',
        'served_time_from_integer': 'cast(cast({0} as bigint) * 1000000 as text)',
        'served_boolean': 'cast(cast({0} as boolean) as text)',
        'served_float': 'cast(cast(cast(cast({0} as double) as bit) as bigint) as text)',
        'served_array': "translate(cast({0} as text), '{{}}[]\"'' ', '')",
        'served_array_from_array': "array_to_string({0}, ',')",
        'served_text': 'cast({0} as text)',
        'served_text_from_text': '{0}',
        'served_text_from_bytes': 'to_base64({0})',
    }) }}
{% endmacro %}


{% macro sql_forms(engine=none) %}
    {% set engine = engine or target.type %}
    {% set known = run_state().setdefault('sql_forms', {}) %}
    {% if engine not in known %}
        {% set forms = default__sql_forms() %}
        {% if engine ~ '__sql_forms' in stellar_completeness %}
            {% do forms.update(stellar_completeness[engine ~ '__sql_forms']()) %}
        {% endif %}
        {% do known.update({engine: forms}) %}
    {% endif %}
    {{ return(known[engine]) }}
{% endmacro %}


{# One of the forms, filled in for the engine that runs the models. #}
{% macro form(name, first='', second='', third='') %}
    {{ return(sql_forms()[name].format(first, second, third) if execute else 'null') }}
{% endmacro %}
