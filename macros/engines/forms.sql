{# The expressions and statements that engines spell differently. The first list is DuckDB's, and the others
   give only what differs from it. #}
{% macro duckdb_forms() %}
    {{ return({
        'hex': 'lower(hex({0}))',
        'position': 'strpos({0}, {1})',
        'from_base64': 'from_base64({0})',
        'no_bytes': "cast('' as blob)",
        'null_bytes': 'cast(null as blob)',
        'literal_bytes': "unhex('{0}')",
        'first_bytes': '({0})[1:{1}]',
        'inner_bytes': '({0})[{1} + 1:-{2} - 1]',
        'xdr_type': "coalesce(try_cast('0x' || hex(({0})[1:4]) as bigint), -1)",
        'no_byte_arrays': 'cast([] as blob[])',
        'array_size': 'len({0})',
        'each_item': 'list_transform({0}, lambda item: {1})',
        'joined_by_commas': "array_to_string({0}, ',')",
        'joined_bytes': "list_reduce({0}, lambda head, item: head || item, cast('' as blob))",
        'ordered_array': 'list({0} order by {1})',
        'joined_text': "string_agg({0}, '{1}')",
        'ordered_text': "string_agg({0}, '{1}' order by {2})",
        'split_part': 'split_part({0}, {1}, {2})',
        'character': 'chr({0})',
        'integer_division': 'divide',
        'fraction': 'cast({0} as double) / ({1})',
        'epoch_seconds': 'cast(epoch({0}) as bigint)',
        'now': 'current_timestamp',
        'row_hash': "cast('0x' || substr(md5({0}), 1, 15) as bigint)",
        'quick_hash': 'cast(hash({0}) >> 4 as bigint)',
        'digest': 'cast(sum({0}) % 1152921504606846976 as bigint)',
        'key_hash': 'hash({0})',
        'nullable': '{0}',
        'udf': 'stellar_{0}',
        'row_json': 'cast(to_json({0}) as text)',
        'parameter': '${0}',
        'is_number': "regexp_matches({0}, '^-?[0-9]{{1,18}}$')",
        'each_listed': "unnest(string_split({0}, ','))",
        'among_numbers': "{0} in (select cast(unnest(string_split({1}, ',')) as bigint))",
        'among_texts': "{0} in (select unnest(string_split({1}, ',')))",
        'before_write': '',
        'create_table': 'create or replace table {0} as\n{1}',
        'create_absent_table': 'create table if not exists {0} as\n{1}',
        'create_view': 'create or replace view {0} as\n{1}',
        'refill': 'create or replace table {0} as\n{1}',
    }) }}
{% endmacro %}

{# With row_security off, a policy that would hide rows is an error. Postgres cannot estimate the size of a UDF's
   result, and a wrong guess makes a nested loop quadratic. The other settings fix how values are written as text. #}
{% macro postgres_forms() %}
    {{ return({
        'hex': "encode({0}, 'hex')",
        'from_base64': "decode({0}, 'base64')",
        'no_bytes': "cast('' as bytea)",
        'null_bytes': 'cast(null as bytea)',
        'literal_bytes': "decode('{0}', 'hex')",
        'first_bytes': 'substring({0}, 1, {1})',
        'inner_bytes': 'substring({0}, {1} + 1, greatest(length({0}) - {1} - {2}, 0))',
        'xdr_type': "coalesce(cast(cast('x' || lpad(nullif(\n        encode(substring({0}, 1, 4), 'hex'),\n        ''), 16, '0') as bit(64)) as bigint), -1)",
        'no_byte_arrays': 'cast(array[] as bytea[])',
        'array_size': 'cardinality({0})',
        'each_item': 'array(\n        select {1}\n        from unnest({0}) with ordinality as items (item, place) order by place)',
        'joined_bytes': "(select coalesce(string_agg(item, '' order by place), '')\n        from unnest({0}) with ordinality as items (item, place))",
        'ordered_array': 'array_agg({0} order by {1})',
        'integer_division': 'div',
        'fraction': 'cast({0} as double precision) / ({1})',
        'epoch_seconds': 'cast(extract(epoch from {0}) as bigint)',
        'row_hash': "cast(cast('x' || substr(md5({0}), 1, 15) as bit(60)) as bigint)",
        'quick_hash': '(hashtextextended({0}, 0) & 1152921504606846975)',
        'key_hash': 'row({0})',
        'udf': 'stellar_udfs.stellar_{0}',
        'is_number': "{0} ~ '^-?[0-9]{{1,18}}$'",
        'each_listed': "unnest(string_to_array({0}, ','))",
        'among_numbers': "{0} = any(cast(string_to_array({1}, ',') as bigint[]))",
        'among_texts': "{0} in (select unnest(string_to_array({1}, ',')))",
        'before_write': "select pg_advisory_xact_lock_shared(hashtext('{0}'), hashtext('{1}'));"
            ~ " set local row_security = off; set local enable_nestloop = off; set local jit = off; set local work_mem = '128MB';"
            ~ " set local timezone = 'UTC'; set local bytea_output = 'hex'; set local extra_float_digits = 3;\n",
        'create_table': 'drop table if exists {0}; create table {0} as\n{1};\nanalyze {0}',
        'refill': 'truncate {0}; insert into {0}\n{1};\nanalyze {0}',
        'clock': 'cast(extract(epoch from clock_timestamp()) * 1000000 as bigint)',
        'create_lease_table': 'create table if not exists {0} (run_id text, written_at bigint, is_release boolean)',
        'other_writes': "select count(*) from pg_locks where locktype = 'advisory' and objsubid = 2"
            ~ ' and database = (select oid from pg_database where datname = current_database())'
            ~ " and classid = cast(hashtext('{0}') as oid) and objid <> cast(hashtext('{1}') as oid)",
    }) }}
{% endmacro %}

{# Batches arrive in ledger order, so min-max indexes let a later batch skip the rest. #}
{% macro clickhouse_forms() %}
    {% set storage = 'engine = MergeTree order by tuple() settings add_minmax_index_for_numeric_columns = 1' %}
    {{ return({
        'position': 'position({0}, {1})',
        'from_base64': 'base64Decode({0})',
        'no_bytes': "''",
        'null_bytes': 'cast(null as Nullable(String))',
        'first_bytes': 'substring({0}, 1, {1})',
        'inner_bytes': 'substring({0}, {1} + 1, greatest(length({0}) - {1} - {2}, 0))',
        'xdr_type': "coalesce(toInt64(reinterpretAsUInt32(reverse(nullif(substring({0}, 1, 4), '')))), -1)",
        'no_byte_arrays': 'cast([] as Array(String))',
        'array_size': 'length({0})',
        'each_item': 'arrayMap(item -> {1}, {0})',
        'joined_by_commas': "arrayStringConcat({0}, ',')",
        'joined_bytes': 'arrayStringConcat({0})',
        'ordered_array': 'arrayMap(pair -> pair.2, arraySort(groupArray(({1}, {0}))))',
        'joined_text': "nullif(arrayStringConcat(groupArray({0}), '{1}'), '')",
        'ordered_text': "nullif(arrayStringConcat(arrayMap(pair -> pair.2, arraySort(groupArray((\n        {2}, {0}\n        )))), '{1}'), '')",
        'split_part': "if({0} is null, null,\n        splitByString({1}, coalesce({0}, ''))[{2}])",
        'character': 'char({0})',
        'integer_division': 'intDiv',
        'epoch_seconds': 'toInt64(toUnixTimestamp({0}))',
        'now': "now64(6, 'UTC')",
        'row_hash': 'toInt64(bitShiftRight(halfMD5({0}), 4))',
        'quick_hash': 'toInt64(bitShiftRight(cityHash64({0}), 4))',
        'digest': 'toInt64(sum(toUInt64({0})) % 1152921504606846976)',
        'key_hash': 'cityHash64({0})',
        'nullable': 'toNullable({0})',
        'parameter': '{{p{0}:String}}',
        'row_json': "formatRowNoNewline('JSONEachRow', {0}.*)",
        'is_number': "match({0}, '^-?[0-9]{{1,18}}$')",
        'each_listed': "arrayJoin(splitByChar(',', coalesce({0}, '')))",
        'among_numbers': "{0} in (select toInt64OrZero(arrayJoin(splitByChar(',', coalesce({1}, '')))))",
        'among_texts': "{0} in (select arrayJoin(splitByChar(',', coalesce({1}, ''))))",
        'before_write': '/* a write to {0} by {1} */ ',
        'create_table': 'create or replace table {0} ' ~ storage ~ ' as\n{1}',
        'create_absent_table': 'create table if not exists {0} ' ~ storage ~ ' as\n{1}',
        'refill': 'create or replace table {0} engine = Memory as\n{1}',
        'clock': 'toUnixTimestamp64Micro(now64(6))',
        'create_lease_table': 'create table if not exists {0} (run_id text, written_at bigint, is_release boolean) engine = MergeTree order by written_at',
        'other_writes': "select count(*) from system.processes where position(query, '/* a write to {0} by ') > 0 and position(query, '{1}') = 0",
    }) }}
{% endmacro %}

{% macro sql_forms(engine=none) %}
    {% set engine, known = engine or target.type, run_state().setdefault('forms', {}) %}
    {% if engine not in known %}
        {% set own = {'postgres': postgres_forms, 'clickhouse': clickhouse_forms}.get(engine) %}
        {% do known.update({engine: dict(duckdb_forms(), **(own() if own else {}))}) %}
    {% endif %}
    {{ return(known[engine]) }}
{% endmacro %}

{# One of the forms, filled in for the engine that runs the models. #}
{% macro form(name, first='', second='', third='') %}
    {{ return(sql_forms()[name].format(first, second, third) if execute else 'null') }}
{% endmacro %}

{# Text stays text, whatever quotes or backslashes it holds. #}
{% macro text_literal(value) %}
    {{ return("'" ~ (value | replace('\\', '\\\\') if target.type == 'clickhouse' else value) | replace("'", "''") ~ "'") }}
{% endmacro %}
