{# ClickHouse's spelling of the forms in sql_forms.sql. Text and bytes are one type there, so a served hash is
   taken for bytes if it is 32 of them and not printable.
   No type holds both i256 and u256, so a u256 from 2^255 up is held at the largest Int256, where it would wrap. #}

{% macro clickhouse__sql_forms() %}
    {{ return({
        'from_base64': 'base64Decode({0})',
        'no_bytes': "''",
        'first_bytes': 'substring({0}, 1, {1})',
        'inner_bytes': 'substring({0}, {1} + 1, greatest(length({0}) - {1} - {2}, 0))',
        'xdr_type': "coalesce(toInt64(reinterpretAsUInt32(reverse(nullif(substring({0}, 1, 4), '')))), -1)",
        'no_byte_arrays': 'cast([] as Array(String))',
        'array_size': 'length({0})',
        'each_item': 'arrayMap(item -> {1}, {0})',
        'joined_by_commas': "arrayStringConcat({0}, ',')",
        'joined_bytes': 'arrayStringConcat({0})',
        'ordered_array': 'arrayMap(pair -> pair.2, arraySort(groupArray(({1}, {0}))))',
        'ordered_text': "nullif(arrayStringConcat(arrayMap(pair -> pair.2, arraySort(groupArray(({2}, {0})))), '{1}'), '')",
        'split_part': "if({0} is null, null, splitByString({1}, coalesce({0}, ''))[{2}])",
        'character': 'char({0})',
        'or_empty': "coalesce({0}, '')",
        'integer_division': 'intDiv',
        'epoch_seconds': 'toInt64(toUnixTimestamp({0}))',
        'now': "now64(6, 'UTC')",
        'row_hash': 'toInt64(bitShiftRight(halfMD5({0}), 4))',
        'digest': 'toInt64(sum(toUInt64({0})) % 1152921504606846976)',
        'read_at_each_use': '',
        'drop_table': 'drop table if exists {0}',

        'number_integer': 'toInt256OrNull({0})',
        'number_wide_integer': "if(match({0}, '^[0-9]') and coalesce(toInt256OrNull({0}), -1) < 0, toInt256('" ~ (2 ** 255 - 1) ~ "'), toInt256OrNull({0}))",
        'number_time': 'toInt128OrNull({0})',

        'expected_float': "reinterpretAsInt64(toFloat64(concat({0}, 'e-{1}')))",
        'shown_time': "toString(fromUnixTimestamp64Micro(toInt64OrNull({0}), 'UTC'))",
        'shown_float': 'toString(reinterpretAsFloat64(toInt64OrNull({0})))',

        'served_integer': "replaceRegexpOne(toString({0}), '[.]0*$', '')",
        'served_hex': "if(length({0}) = 32 and not match({0}, '^[[:print:]]*$'), lower(hex({0})),"
            ~ " replaceRegexpOne(lower(toString({0})), '^[\\\\\\\\x]+', ''))",
        'served_time': "toString(toUnixTimestamp64Micro(parseDateTime64BestEffort(toString({0}), 6, 'UTC')))",
        'served_time_from_time': 'toString(toUnixTimestamp64Micro(toDateTime64({0}, 6)))',
        'served_float': 'toString(reinterpretAsInt64(toFloat64({0})))',
        'served_array': "replaceRegexpAll(toString({0}), '[][{{}}\"'' ]', '')",
        'served_array_from_array': "arrayStringConcat({0}, ',')",

        'clock': 'toUnixTimestamp64Micro(now64(6))',
        'create_lease_table': 'create table if not exists {0} (run_id text, written_at bigint, is_release boolean) engine = MergeTree order by written_at',
        'leased_write': '/* a write to {0} by {1} */ ',
        'other_writes': "select count(*) from system.processes where position(query, '/* a write to {0} by ') > 0 and position(query, '{1}') = 0",
    }) }}
{% endmacro %}


{% macro clickhouse__text_literal(value) %}
    {{ return("'" ~ value | replace('\\', '\\\\') | replace("'", "''") ~ "'") }}
{% endmacro %}


{% macro clickhouse__udf_rows(udf, relation, keep, arguments) -%}
    select
        {%- for column in keep %}
        {{ column }},
        {%- endfor %}
        {%- for column in plan().udfs[udf].columns %}
        tupleElement(udf_row, '{{ column }}') as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    array join stellar_{{ udf }}({{ arguments | join(', ') }}) as udf_row
{%- endmacro %}
