{# Prints the checks beside the verdict that this run made. #}

{% macro print_checks(built) %}
    {% if 'completeness_feeds' in built %}
        {% set feeds = run_query('select * from ' ~ built.completeness_feeds ~ ' order by domain, feed').rows %}
        {% do print(feeds_text(feeds)) if feeds %}
    {% endif %}
    {% if 'hubble_cross_check' in built %}
        {% do print(hubble_text(run_query('select * from ' ~ built.hubble_cross_check ~ ' order by subject desc, first_ledger limit 11').rows)) %}
    {% endif %}
{% endmacro %}


{% macro feeds_text(feeds) -%}
{%- set line = '  %-8s %-16s %-6s %-7s %10s' -%}
Off-chain feeds, which are no part of the verdict:
{{ line | format('domain', 'feed', 'data', 'writer', 'age') }}
{%- for row in feeds %}
{{ line | format(
    row.domain, printable(row.feed), 'fresh' if row.is_fresh else 'stale',
    '-' if row.is_live is none else 'live' if row.is_live else 'silent',
    '-' if row.age_seconds is none else '%.1f h' | format(row.age_seconds / 3600),
) }}
{%- endfor %}
{% endmacro %}


{% macro hubble_text(rows) -%}
{%- set total = rows[0] -%}
Hubble cross-check of ledgers {{ total.first_ledger }}..{{ total.last_ledger }}, which is no part of the verdict:
  {{ total.served_trade_count }} trades served, {{ total.hubble_trade_count }} in Hubble; {{ total.differing_ledger_count }} ledger(s) differ.
{%- for row in rows[1:] %}
  {{ row.first_ledger }}: served {{ row.served_trade_count }} trades, sold {{ row.served_selling_stroops }}, bought {{ row.served_buying_stroops }}; Hubble {{ row.hubble_trade_count }}, {{ row.hubble_selling_stroops }}, {{ row.hubble_buying_stroops }}
{%- endfor %}
{% endmacro %}
