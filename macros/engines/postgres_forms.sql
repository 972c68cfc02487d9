{# Postgres's spelling of the forms in sql_forms.sql. The `served_` forms also run in a Postgres that has nothing
   installed, on behalf of another engine. #}

{% macro postgres__sql_forms() %}
    {% set float_bits = "cast(cast('x' || encode(float8send(cast(VALUE as double precision)), 'hex') as bit(64)) as bigint)" %}
    {% set microseconds = 'cast(cast(extract(epoch from VALUE) * 1000000 as bigint) as text)' %}
    {# Hex is ASCII. Under a locale, `lower` and `ltrim` would take a fifth of the time that a row's digest does. #}
    {% set lowered = 'lower(cast({0} as text) collate "C") collate "default"' %}
    {{ return({
        'hex': "encode({0}, 'hex')",
        'from_base64': "decode({0}, 'base64')",
        'no_bytes': "cast('' as bytea)",
        'first_bytes': 'substring({0}, 1, {1})',
        'inner_bytes': 'substring({0}, {1} + 1, greatest(length({0}) - {1} - {2}, 0))',
        'xdr_type': "coalesce(cast(cast('x' || lpad(nullif(encode(substring({0}, 1, 4), 'hex'), ''), 16, '0') as bit(64)) as bigint), -1)",
        'no_byte_arrays': 'cast(array[] as bytea[])',
        'array_size': 'cardinality({0})',
        'each_item': 'array(select {1} from unnest({0}) with ordinality as items (item, place) order by place)',
        'joined_bytes': "(select coalesce(string_agg(item, '' order by place), '') from unnest({0}) with ordinality as items (item, place))",
        'ordered_array': 'array_agg({0} order by {1})',
        'integer_division': 'div',
        'fraction': 'cast({0} as double precision) / ({1})',
        'epoch_seconds': 'cast(extract(epoch from {0}) as bigint)',
        'row_hash': "cast(cast('x' || substr(md5({0}), 1, 15) as bit(60)) as bigint)",
        'any_of': 'exists ({1}) and {0} = any(array({1}))',
        'udf': 'stellar_udfs.stellar_{0}',

        'number_integer': 'cast({0} as numeric)',
        'number_wide_integer': 'cast({0} as numeric)',
        'number_time': 'cast({0} as numeric)',

        'expected_float': float_bits.replace('VALUE', "nullif(concat({0}, 'e-{1}'), 'e-{1}')"),
        'shown_time': "case when {0} ~ '^[0-9]{{1,17}}$' then to_char(timestamp 'epoch' + cast({0} || ' microseconds' as interval), 'YYYY-MM-DD HH24:MI:SS.US') end",
        'shown_float': '(select cast(case when bits = 0 then 0 when bits >> 52 & 2047 between 1 and 2046'
            ~ ' then sign(bits) * (1 + (bits & 4503599627370495) / 2 ^ 52) * 2 ^ ((bits >> 52 & 2047) - 1023) end as text)'
            ~ ' from cast({0} as bigint) as bits)',

        'served_json': 'cast(cast({0} as jsonb) as text)',
        'served_integer_from_decimal': 'cast(trim_scale({0}) as text)',
        'served_hex': 'case when ascii(cast({0} as text)) in (88, 92, 120) then ltrim(' ~ lowered ~ ", '\\x') else " ~ lowered ~ ' end',
        'served_hex_from_bytes': "encode({0}, 'hex')",
        'served_time': microseconds.replace('VALUE', 'cast({0} as timestamptz)'),
        'served_time_from_time': microseconds.replace('VALUE', '{0}'),
        'served_float': 'cast(' ~ float_bits.replace('VALUE', '{0}') ~ ' as text)',
        'served_text_from_text': 'cast({0} as text)',
        'served_text_from_bytes': "translate(encode({0}, 'base64'), chr(10), '')",

        'clock': 'cast(extract(epoch from clock_timestamp()) * 1000000 as bigint)',
        'create_lease_table': 'create table if not exists {0} (run_id text, written_at bigint, is_release boolean)',
        'leased_write': "select pg_advisory_xact_lock_shared(hashtext('{0}'), hashtext('{1}')); " ~ postgres_write_settings(),
        'other_writes': "select count(*) from pg_locks where locktype = 'advisory' and objsubid = 2"
            ~ ' and database = (select oid from pg_database where datname = current_database())'
            ~ " and classid = cast(hashtext('{0}') as oid) and objid <> cast(hashtext('{1}') as oid)",
    }) }}
{% endmacro %}


{# With row_security off, a policy that would hide rows is an error. Postgres cannot estimate the size of a UDF's
   result, and a wrong guess makes a nested loop quadratic. The rest fix how values are written as text. #}
{% macro postgres_write_settings() -%}
    set local row_security = off; set local enable_nestloop = off; set local jit = off; set local work_mem = '128MB';
    set local timezone = 'UTC'; set local bytea_output = 'hex'; set local extra_float_digits = 3;
{% endmacro %}


{# PL/Python costs far more per call than per row, so rows go to it in numbered batches. #}
{% macro postgres__udf_rows(udf, relation, keep, arguments) -%}
    select * from (
        with udf_inputs as materialized (
            select row_number() over () as input_number, {{ (keep + arguments) | unique | join(', ') }}
            from {{ relation }} as given
        ),

        udf_outputs as materialized (
            select (unnested.udf_row).*
            from (
                select {{ form('udf', udf) }}(array_agg(
                    cast(row(input_number, {{ arguments | join(', ') }}) as {{ form('udf', udf) }}_input)
                )) as udf_row
                from udf_inputs
                group by input_number / 2048
                offset 0
            ) as unnested
        )

        select
            {%- for column in keep %}
            udf_inputs.{{ column }},
            {%- endfor %}
            {%- for column in plan().udfs[udf].columns %}
            udf_outputs.{{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from udf_outputs
        inner join udf_inputs on udf_outputs.input_number = udf_inputs.input_number
    ) as udf_rows
{%- endmacro %}
