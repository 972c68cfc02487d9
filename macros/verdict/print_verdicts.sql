{# Ends a build that published a verdict by printing it, with the first findings. #}

{% macro print_verdicts(results, finding_limit=10) %}
    {% set built = {} %}
    {% for result in results if execute and result.status == 'success' and result.node.package_name == 'stellar_completeness'
        and result.message != 'NOT ASKED FOR' %}
        {% do built.update({result.node.name: result.node.relation_name}) %}
    {% endfor %}
    {% do export_results(built) if execute %}
    {% if 'completeness_snapshots' in built and 'completeness_findings' in built %}
        {% set sources = run_query('select * from ' ~ built.completeness_snapshots ~ ' order by source').rows %}
        {% set findings = run_query('select * from ' ~ built.completeness_findings ~ ' order by accepted_reason is not null, finding_number limit ' ~ finding_limit).rows %}
        {% do print(verdict_text(sources, findings)) %}
    {% endif %}
    {% do print_checks(built) %}
{% endmacro %}


{# Text from outside, with no control characters for a terminal to obey. #}
{% macro printable(text) %}
    {{ return(modules.re.sub('[\\x00-\\x1f\\x7f-\\x9f]', '?', text)) }}
{% endmacro %}


{% macro verdict_text(sources, findings) -%}
{%- set run = sources[0] -%}
{%- set shown = sources | selectattr('is_selected') | rejectattr('status', 'equalto', 'not_applicable') | list -%}
{%- set line = '%-16s %-11s %10s %10s %9s %9s  %s' %}
Lake {{ run.lake }} ({{ run.network }}), {{ 'served ' ~ run.served if run.served else 'no served side' }}
Tip {{ run.tip_ledger }} (from: {{ run.tip_source }})
{%- set ranges = run_state().get('range_counts', {}).values() | list %}
Reused {{ ranges | sum('reused') }} of {{ ranges | sum('reused') + ranges | sum('built') }} per-range results from earlier runs
{{- '; read the served side afresh' if run.served }}

{{ line | format('source', 'status', 'genesis', 'watermark', 'coverage', 'rows', 'evidence') }}
{%- for row in shown %}
{{ line | format(
    row.source,
    'lake ok' if row.lake_complete and not run.served else row.status,
    row.genesis_ledger,
    row.watermark_ledger if run.served else row.lake_watermark_ledger,
    '%.2f%%' | format((row.coverage_pct * 10000) | int / 100) if run.served else '-',
    row.expected_row_count if run.served else '-',
    row.evidence or '-',
) }}
{%- endfor %}
{%- for row in shown if row.has_moved_back %}
{%- set axis = 'watermark' if row.watermark_ledger < row.previous_watermark_ledger else 'lake_watermark' %}
{{ '\n' if loop.first }}{{ row.source }}: its {{ axis | replace('_', ' ') }} MOVED BACK from {{ row['previous_' ~ axis ~ '_ledger'] }} to {{ row[axis ~ '_ledger'] }}.
{%- endfor %}
{%- for row in shown if row.is_passing and row.finding_count %}
{{ '\n' if loop.first }}{{ row.source }}: incomplete, but passes, since each of its findings is accepted.
{%- endfor %}
{%- for entry in plan().accepted_findings if entry.is_expired %}
{{ '\n' if loop.first }}{{ entry.source }}: the acceptance of {{ entry.kind }} at {{ entry.first_ledger }}..{{ entry.last_ledger }} expired on {{ entry.expires }}.
{%- endfor %}
{%- for row in shown if not row.is_passing %}
{{ '\n' if loop.first }}{{ row.source }}: {{ row.detail }}
{{- ' Its evidence is below the required level.' if row.complete or (row.lake_complete and not run.served) }}
{%- endfor %}
{%- for detail, rows in sources | reject('in', shown) | groupby('detail') %}
{{ '\n' if loop.first }}{{ rows[0].status }}: {{ rows | map(attribute='source') | join(', ') if rows | length < 5 else rows | length ~ ' sources' }}. {{ detail }}
{%- endfor %}
{%- if findings %}

Findings ({{ findings | length }} of {{ sources | sum('finding_count') }}):
{%- for row in findings %}
  {{ row.source }} {{ row.kind }}
    {%- if row.first_ledger is not none %} at ledger {{ row.first_ledger }}{{ '..' ~ row.last_ledger if row.last_ledger != row.first_ledger }}{% endif -%}
    : {{ row.detail }}
    {%- set facts = [] %}
    {%- for label, value in [
        ('tx', row.tx_hash), ('operation', row.op_index), ('event', row.event_index), ('contract', row.contract_id),
        ('expected', row.expected), ('found', row.served),
    ] if value is not none %}{% do facts.append(label ~ ' ' ~ value) %}{% endfor %}
    {{- '\n    ' ~ printable(facts | join(', ')) if facts }}
    {{- '\n    accepted until ' ~ row.accepted_until ~ ': ' ~ printable(row.accepted_reason) if row.accepted_reason }}
{%- endfor %}
{%- endif %}
{% endmacro %}
