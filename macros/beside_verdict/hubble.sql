{% macro total_columns() %}
    {{ return({'ledger_sequence': 'bigint', 'trade_count': 'bigint', 'selling_stroops': 'text', 'buying_stroops': 'text'}) }}
{% endmacro %}


{# Opens the export of Hubble's totals, and gives its relation and the ledgers to compare. #}
{% macro open_hubble() %}
    {% set export = plan().hubble %}
    {% set name = 'totals' if export.file else export.name %}
    {% set schema_name = target.schema ~ '_hubble' if export.file else plan().served.schema %}
    {% do open_files(schema_name, {name: export.file}) if export.file %}
    {% set table = find_tables([name], schema_name, none).get(name) %}
    {% if not table %}
        {% do stop('There is no table ' ~ name ~ '. On a server, load the Hubble export into a table, and name it as SCHEMA.TABLE.') %}
    {% endif %}
    {% do require_columns('The Hubble export ' ~ export.name, table, export.columns) %}
    {% set held = run_query('select min(ledger_sequence), max(ledger_sequence) from ' ~ table.relation)[0] %}
    {% set first = plan().from_ledger or held[0] %}
    {% set last = plan().to_ledger if plan().to_ledger is number else held[1] %}
    {% if first is none or last is none or first > last %}
        {% do stop('The Hubble export ' ~ export.name ~ ' has no ledger in that range. Give the range with --from and --to.') %}
    {% endif %}
    {{ return({'relation': table.relation, 'first': first | int, 'last': last | int}) }}
{% endmacro %}


{# A select of total_columns() over the served SDEX trades, to run where they are. #}
{% macro served_trade_totals(first, last) -%}
    {%- set targets = plan().targets | selectattr('source', 'equalto', 'sdex') | list -%}
    {%- set amounts = {} -%}
    {%- for column in targets[0].columns if targets and column.type == 'integer' -%}
        {%- do amounts.update({column.expected: 'cast(' ~ served_text(targets[0].table, column) ~ ' as decimal(38, 0))'}) -%}
    {%- endfor -%}
    {%- if 'base_amount' not in amounts or 'quote_amount' not in amounts -%}
        {%- do stop('The Hubble cross-check needs the source sdex, in a layout that compares base_amount and quote_amount as integers.') -%}
    {%- endif -%}
    {%- set trades = targets[0] -%}
    select
        ledger_sequence,
        cast(count(*) as bigint) as trade_count,
        cast(sum(sold) as text) as selling_stroops,
        cast(sum(bought) as text) as buying_stroops
    from (
        select
            cast({{ served_ledger(trades, served_column(trades.ledger)) }} as bigint) as ledger_sequence,
            {{ amounts.base_amount }} as sold,
            {{ amounts.quote_amount }} as bought
        from {{ served_from(trades) }}
        where {{ bounded(served_in_batch(trades), first, last) }} and {{ served_sql(trades.filter or 'true') }}
    ) as served_trades
    -- Indexers disagree on whether a trade with a zero amount is one, so both sides leave them out.
    where coalesce(sold <> 0 and bought <> 0, true)
    group by ledger_sequence
{%- endmacro %}
