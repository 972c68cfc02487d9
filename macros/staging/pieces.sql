{# A select of (range_start, first_ledger, last_ledger, weight, change_key): what the lake stores between the run's
   bounds, range by range. A key changes whenever the rows may have. #}
{% macro lake_pieces(run) -%}
{%- set ledgers = lake_copies().stellar_lake_ledgers if plan().lake.is_staged_in_sql else none -%}
{%- set listed -%}
    {{ udf_rows(
        'list_lake_pieces',
        '(select range_size, first_ledger as lowest, last_ledger as highest from ' ~ run ~ ') as bounds',
        [], ['range_size', 'lowest', 'highest'], ['range_start', 'first_ledger', 'last_ledger', 'change_key'],
    ) }}
{%- endset -%}
{%- if not ledgers -%}
select listed.*, cast(0 as bigint) as weight from (
    {{ listed }}
) as listed
{%- else -%}
with held as (
    select
        cast({{ ledgers.ledger }} - {{ ledgers.ledger }} % {{ plan().range_size }} as bigint) as range_start,
        cast(min({{ ledgers.ledger }}) as bigint) as first_ledger,
        cast(max({{ ledgers.ledger }}) as bigint) as last_ledger,
        cast(count(*) + coalesce(sum({{ ledgers.weight }}), 0) as bigint) as weight
    from {{ lake_table(ledgers) }}
    where {{ ledgers.ledger }} between (select first_ledger from {{ run }}) and (select last_ledger from {{ run }})
    group by 1
),

stored as (
    {{ listed if target.type == 'duckdb' else clickhouse_parts() if target.type == 'clickhouse' else unknown_pieces() }}
)

select
    held.range_start as range_start,
    held.first_ledger as first_ledger,
    held.last_ledger as last_ledger,
    -- A range that no known piece covers is never reused.
    coalesce(
        cast({{ form('digest', form('row_hash', 'stored.change_key')) }} as text),
        '{{ invocation_id }}'
    ) as change_key,
    held.weight as weight
from held
left join stored
    on
        {#- Older releases of ClickHouse need an equality in an outer join. #}
        {{ 'held.range_start = stored.range_start' if target.type == 'duckdb' else '0 * held.first_ledger = 0 * stored.first_ledger' }}
        and held.first_ledger <= stored.last_ledger and held.last_ledger >= stored.first_ledger
group by held.range_start, held.first_ledger, held.last_ledger, held.weight
{%- endif -%}
{%- endmacro %}

{% macro unknown_pieces() -%}
    -- Nothing says whether these tables have changed.
    select cast(0 as bigint) as first_ledger, cast(4294967295 as bigint) as last_ledger, '{{ invocation_id }}' as change_key
{%- endmacro %}

{# A MergeTree's rows live in parts that never change, so a part's checksum stands for its rows, and its primary
   index says which ledgers they are in. A part that cannot be placed counts for every ledger. Any other kind of
   table, a Distributed one included, gives no such knowledge. #}
{% macro clickhouse_parts() -%}
    {%- set lake = plan().lake -%}
    {%- set in_lake = 'database = ' ~ text_literal(lake.name) -%}
    {%- set indexed = run_query(
        'select name from system.tables where ' ~ in_lake ~ " and engine like '%MergeTree' and match(primary_key, '^[(]?ledger_seq[)]?(,|$)')"
    ).rows | map('first') | list -%}
    {%- if lake.tables | reject('in', indexed) | list or not lake.tables -%}
        {{ return(unknown_pieces()) }}
    {%- endif -%}
    {%- for name in lake.tables %}
    select
        toInt64(coalesce(bounds.lowest, 0)) as first_ledger,
        toInt64(coalesce(bounds.highest, 4294967295)) as last_ledger,
        concat('{{ name }} ', parts.name, ' ', parts.hash_of_all_files) as change_key
    from (
        select name, hash_of_all_files from system.parts where {{ in_lake }} and table = '{{ name }}' and active and rows > 0
    ) as parts
    left join (
        -- A part's last row is in the index only if the part ends with an empty mark.
        select part_name, min(ledger_seq) as lowest, max(ledger_seq) filter (where rows_in_granule = 0) as highest
        from mergeTreeIndex({{ text_literal(lake.name) }}, '{{ name }}')
        group by part_name
    ) as bounds on parts.name = bounds.part_name
    union all
    {%- endfor %}
    -- A column can be renamed, dropped or given a default before any part changes.
    select toInt64(0), toInt64(4294967295), concat(toString(uuid), create_table_query)
    from system.tables
    where {{ in_lake }} and name in ('{{ lake.tables | join("', '") }}')
{%- endmacro %}

{# A select of (witness, first_ledger, last_ledger, closed_at): where the lake ends, and the last ledger that closed
   before the window of --since. Python says so for the lakes that it stages. #}
{% macro lake_witnesses(lake_source) -%}
{%- if plan().lake.is_staged_in_sql -%}
    {%- set ledgers = lake_copies()[lake_source.identifier] -%}
    select
        'lake' as witness,
        cast(null as bigint) as first_ledger,
        cast(max({{ ledgers.ledger }}) as bigint) as last_ledger,
        cast(max({{ ledgers.closed_at }}) as bigint) as closed_at
    from {{ lake_table(ledgers) }}
    where {{ ledgers.ledger }} = (select max({{ ledgers.ledger }}) from {{ lake_table(ledgers) }})
    {%- if plan().since_time %}
    union all
    select 'since', cast(max({{ ledgers.ledger }}) as bigint), null, null
    from {{ lake_table(ledgers) }}
    where {{ ledgers.ledger }} < coalesce(
        (select min({{ ledgers.ledger }}) from {{ lake_table(ledgers) }} where {{ ledgers.closed_at }} >= {{ plan().since_time }}),
        4294967296
    )
    {%- endif %}
{%- else -%}
    {{ told('lake_witnesses') }}
{%- endif -%}
{%- endmacro %}
