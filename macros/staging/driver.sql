{# The driver. Its model's SQL says what is left to do. It stages each batch once, runs every check over it, and
   notes the batch's spans as kept only after that. It then asks again, since a pool that is announced late can
   outdate an earlier batch. #}
{% materialization staging, default %}
    {% do start_model() %}
    {% do require_whole_run() %}
    {% set kept = run_state().kept %}
    {% set counts = namespace(staged=0, reused=none, is_done=false) %}
    {% for _ in range(20) if not counts.is_done %}
        {% do drop_stray_digests(kept) if plan().targets %}
        {% set work = planned_work(sql) %}
        {% set counts.staged, counts.is_done = counts.staged + work.staged_count, not work.staged_count %}
        {% set counts.reused = work.reused_count if counts.reused is none else counts.reused %}
        {% do drop_facts(kept, work.drops) %}
        {% call each_batch(work, 'Reading ledgers') %}
            {% for name in checks_in_order() %}
                {% do refill_batch_view() if name == 'expected_digests' %}
                {% do write_sql('insert into ' ~ kept[name].relation ~ '\n' ~ kept[name].sql) %}
            {% endfor %}
        {% endcall %}
    {% endfor %}
    {% do stop('The contracts of a source kept changing while its ledgers were read.') if not counts.is_done %}
    {% do require_declared_network(kept.shapes.relation) if plan().lake.is_staged_in_sql %}
    {% do write_sql(form('create_table', this, "select '" ~ invocation_id ~ "' as run_id, cast("
        ~ counts.staged ~ ' as bigint) as staged_count, cast(' ~ counts.reused ~ ' as bigint) as reused_count')) %}
    {{ return(finish_model('table', 'STAGED ' ~ counts.staged ~ ' REUSED ' ~ counts.reused)) }}
{% endmaterialization %}

{# The rows of a few ledgers, staged a second time. #}
{% materialization second_look, default %}
    {% do start_model() %}
    {% set work = planned_work(ledgers_to_look_at()) %}
    {% do create_lasting_table(this, no_rows(expected_columns())) %}
    {% call each_batch(work, 'Reading the ledgers that differ') %}
        {% do refill_batch_view() %}
        {% do write_sql('insert into ' ~ this ~ '\n' ~ sql) %}
        {% do keep_staged() if plan().look_at is number %}
    {% endcall %}
    {{ return(finish_model('table')) }}
{% endmaterialization %}

{% macro ledgers_to_look_at() -%}
    {%- set detailed = '(select distinct ledger_sequence from ' ~ ref('int_completeness__differing_ledgers') ~ ' where is_detailed) as detailed' -%}
    {%- set densities %}
                select range_start, max({{ form('integer_division') }}(weight, last_ledger - first_ledger + 1)) as density
                from {{ ref('int_completeness__lake_pieces') }}
                group by range_start
            {% endset -%}
    {{ plan_batches(
        no_rows({'line': 'text'}),
        "select concat(ledger_sequence, ' ', ledger_sequence, ' ', coalesce(density, 1)) as line\n            from " ~ detailed
            ~ '\n            left join (' ~ densities ~ ') as densities\n            on ledger_sequence - ledger_sequence % ' ~ plan().range_size ~ ' = range_start',
        no_rows({'line': 'text'}),
        is_second_look=true,
    ) }}
{%- endmacro %}

{# Announcements come before decoding, so that a pool's first events are decoded. #}
{% macro checks_in_order() %}
    {% set of_events = ['shapes', 'announcements', 'pool_sightings'] if 'events' in plan().needs else [] %}
    {{ return(['headers', 'ledger_faults'] + of_events + (['expected_digests'] if plan().targets else []) + ['kept_parts']) }}
{% endmacro %}

{% macro planned_work(query) %}
    {{ return(fromjson(run_query(query)[0][0])) }}
{% endmacro %}

{# The call of the UDF that plans batches, over three selects of one text `line`. #}
{% macro plan_batches(cuts, pieces, kept, is_second_look=false) -%}
    {%- set request = {
        'engine': target.type, 'is_streamed': not plan().lake.is_staged_in_sql, 'is_second_look': is_second_look,
        'needs': plan().needs, 'has_hash_proof': plan().has_hash_proof, 'range_size': plan().range_size, 'batch_rows': plan().batch_rows,
    } -%}
select
    {{ form('udf', 'plan_batches') }}(
        {{ text_literal(tojson(request) | replace(', "', ',\n        "')) if execute }},
        run.passphrase,
        run.first_whole_ledger,
        (select {{ form('joined_text', 'contract_id', ',') }} from ({{ factories() }}) as factories),
        {%- for lines in (cuts, pieces, kept) %}
        (select {{ form('joined_text', 'line', ';') }} from (
            {{ lines }}
        ) as lines){{ ',' if not loop.last }}
        {%- endfor %}
    ) as work
from {{ ref('int_completeness__run') }} as run
{%- endmacro %}

{# The notes of kept spans go first, so that they never vouch for facts that are gone. Those of `lake` go before the
   others, so that a run which dies here leaves the whole span to be dropped by the next. #}
{% macro drop_facts(kept, drops) %}
    {% for drop in drops | selectattr('part', 'eq', 'lake') | list + drops | rejectattr('part', 'eq', 'lake') | list %}
        {% set of_part = ' and part = ' ~ text_literal(drop.part) if drop.part else '' %}
        {% do delete_rows(kept.kept_parts.relation, in_runs(drop.runs, 'span_last', 'span_first') ~ of_part) %}
    {% endfor %}
    {% for drop in drops %}
        {% for name, facts in kept.items() if name != 'kept_parts' and (drop.part is none or (drop.part == 'lake') != (name == 'expected_digests')) %}
            {% set of_part = ' and part = ' ~ text_literal(drop.part) if drop.part and drop.part != 'lake' else '' %}
            {% do delete_rows(facts.relation, in_runs(drop.runs, 'span_first') ~ of_part) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{# Digests count only under a note of the very span that was staged. Others are left where a span was cut anew while
   their part was not asked for, or where a run died. #}
{% macro drop_stray_digests(kept) %}
    {% set notes, digests = kept.kept_parts.relation, kept.expected_digests.relation %}
    {% set strays %}
        select part, concat('(', {{ form('joined_text', 'cast(span_first as text)', ',') }}, ')') as spans
        from (select distinct part, span_first from {{ digests }}) as held
        left join (
            select part as noted_part, span_first as noted_first from {{ notes }}
            where (span_first, span_last) in (select span_first, span_last from {{ notes }} where part = 'lake')
        ) as noted on part = noted_part and span_first = noted_first
        where noted_part is null
        group by part
    {% endset %}
    {% for part, spans in run_query(strays).rows %}
        {% for relation in (notes, digests) %}
            {% do delete_rows(relation, 'part = ' ~ text_literal(part) ~ ' and span_first in ' ~ spans) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{% macro in_runs(runs, high, low=none) -%}
    ({% for first, last in runs %}({{ high }} >= {{ first }} and {{ low or high }} <= {{ last }}){{ ' or ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# Stages each batch, and then runs the caller's block. Jinja's `range` stops at 100,000, hence the two loops. #}
{% macro each_batch(work, activity) %}
    {% set state = namespace(number=0, is_done=not work.staged_count, started=now_in_seconds(), shown=now_in_seconds()) %}
    {% set keeps_join_order = target.type == 'duckdb' and not plan().lake.is_staged_in_sql and not state.is_done %}
    {#- DuckDB takes each relation that Python stages for a single row, and would build its hash tables from them. #}
    {% do write_sql("set disabled_optimizers = 'join_order,build_side_probe_side,cte_filter_pusher'") if keeps_join_order %}
    {% for _ in range(0 if state.is_done else 100000) %}
        {% for _ in range(100000) %}
            {% set batch = (work.batches[state.number:state.number + 1] or [{}])[0] if plan().lake.is_staged_in_sql
                else planned_work("select stellar_next_batch('')") %}
            {% set state.number, state.is_done = state.number + 1, not batch %}
            {% if state.is_done %}{% break %}{% endif %}
            {% do run_state().update({'batch_of': model.name}) %}
            {% do refill('int_completeness__batch', batch.select) %}
            {% do copy_batch(batch) if plan().lake.is_staged_in_sql %}
            {{ caller() }}
            {% do adapter.commit() %}
            {% do run_state().pop('batch_of') %}
            {% if now_in_seconds() - state.shown > 5 and batch.progress < 1 %}
                {% set state.shown = now_in_seconds() %}
                {% set left = modules.datetime.timedelta(seconds=((state.shown - state.started) * (1 / batch.progress - 1)) | int) %}
                {% do log(activity ~ ': at ' ~ batch.runs[-1][1] ~ ', ' ~ (100 * batch.progress) | int ~ '% done, about ' ~ left ~ ' left', info=true) %}
            {% endif %}
        {% endfor %}
        {% if state.is_done %}{% break %}{% endif %}
    {% endfor %}
    {% do write_sql('reset disabled_optimizers') if keeps_join_order %}
{% endmacro %}

{% macro now_in_seconds() %}{{ return(modules.datetime.datetime.now().timestamp()) }}{% endmacro %}

{# Leaves the batch in DuckDB's file, for an auditor to query. A server's copy of it stays anyway. #}
{% macro keep_staged() %}
    {% set names = lake_copies().items() | selectattr('1.is_read') | map('first') if plan().lake.is_staged_in_sql else streamed_relations() %}
    {% for name in names if target.type == 'duckdb' %}
        {% do write_sql(form('create_table', beside(name), 'select * from temp.' ~ name)) %}
    {% endfor %}
{% endmacro %}

{% macro streamed_relations() %}
    {{ return(['stellar_staged_ledgers', 'stellar_staged_transactions', 'stellar_staged_operations', 'stellar_staged_events',
        'stellar_staged_changed_keys', 'stellar_staged_census', 'stellar_staged_hashes']) }}
{% endmacro %}
