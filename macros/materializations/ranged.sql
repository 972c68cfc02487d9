{# A model that is built batch by batch, each batch being a run of ledger ranges. This one mechanism keeps
   memory flat, resumes a stopped run, and reuses the ranges whose inputs have not changed.

   The model names its ranges with for_ranges(), and limits every table that it reads with in_batch(). As
   compiled, the SQL covers all ledgers and runs as it stands; a batch changes only what comments mark. #}

{% macro last_possible_ledger() %}{{ return(2147483646) }}{% endmacro %}
{% macro batch_first() %}{{ return('/* batch first */ 0') }}{% endmacro %}
{% macro batch_last() %}{{ return('/* batch last */ ' ~ last_possible_ledger()) }}{% endmacro %}

{% macro in_batch(ledger) %}
    {{ return(ledger ~ ' between ' ~ batch_first() ~ ' and ' ~ batch_last()) }}
{% endmacro %}

{% macro bounded(query, first, last) %}
    {{ return(query | replace(batch_first(), first) | replace(batch_last(), last)) }}
{% endmacro %}

{% macro batch_sql(query, first, last) %}
    {{ return(bounded(without_needless_copy_removal(query, first, last), first, last)) }}
{% endmacro %}

{% macro range_start(ledger) %}
    {{ return(ledger ~ ' - ' ~ ledger ~ ' % ' ~ plan().range_size) }}
{% endmacro %}


{# `ranges` selects (range_start, first_ledger, last_ledger, weight, range_key). With `reuse`, the model has a
   `range_start` column, and a range's rows are kept for as long as its key and the model's SQL stay the same.
   A model that seldom has a range to build lists its `columns`, which saves planning its SQL for nothing. Its
   batches weigh `scale` times `batch_rows`. #}
{% macro for_ranges(ranges, reuse, columns=none, scale=1) %}
    {% do run_state().update({model.unique_id: {'ranges': ranges, 'reuse': reuse, 'columns': columns, 'scale': scale}}) %}
    {{ return('') }}
{% endmacro %}


{# The lake's ranges between two columns of completeness_run. A null bound gives no ranges. #}
{% macro ranges_between(first, last, ranges=none) %}
    select
        ranges.range_start as range_start,
        greatest(ranges.range_start, run.{{ first }}) as first_ledger,
        least(ranges.range_end, run.{{ last }}) as last_ledger,
        ranges.weight as weight,
        ranges.range_key as range_key
    from {{ ranges or ref('ledger_ranges') }} as ranges
    cross join {{ ref('completeness_run') }} as run
    where ranges.range_end >= run.{{ first }} and ranges.range_start <= run.{{ last }} and run.{{ first }} <= run.{{ last }}
{% endmacro %}


{% materialization ranged, default %}
    {% do start_model() %}
    {% set declared = run_state()[model.unique_id] %}
    {% set built = this.incorporate(path={'identifier': this.identifier ~ '__ranges'}) %}
    {% set keyed_ranges %}
        select range_start, first_ledger, last_ledger, weight,
            concat('{{ local_md5(sql ~ plan().decoder_fingerprint) }}', ':', first_ledger, ':', last_ledger, ':', range_key) as build_key
        from ({{ declared.ranges }}) as declared
    {% endset %}
    {% set can_reuse = declared.reuse and not flags.FULL_REFRESH
        and load_cached_relation(this) is not none and load_cached_relation(built) is not none %}
    {% set spans = run_query(range_spans(keyed_ranges, built if can_reuse, declared.reuse, declared.scale * plan().batch_rows)).rows %}
    {% set reused = spans | selectattr('is_reused') | list %}
    {% set batches = spans | rejectattr('is_reused') | list %}

    {# The record of built ranges goes first and comes back last, so that it never vouches for partial rows. #}
    {% if reused %}
        {% set others %}not ({% for span in reused -%}
            range_start between {{ span.first_start }} and {{ span.last_ledger }}{{ ' or ' if not loop.last }}
        {%- endfor %}){% endset %}
        {% do delete_rows(built, others) %}
        {% do delete_rows(this, others) %}
    {% elif declared.reuse %}
        {% do write_sql(form('drop_table', built)) %}
    {% endif %}

    {% if not spans %}
        {% do create_table(this, literal_rows(declared.columns, []) if declared.columns else batch_sql(sql, 1, 0)) %}
    {% endif %}

    {% for batch in batches %}
        {% set store = create_table if loop.first and not reused else insert_rows %}
        {% do store(this, batch_sql(sql, batch.first_ledger, batch.last_ledger)) %}
        {% if declared.reuse %}
            {% do store(built, 'select range_start, build_key from (' ~ keyed_ranges ~ ') as keyed where range_start between '
                ~ batch.first_start ~ ' and ' ~ batch.last_ledger) %}
        {% endif %}
        {% do adapter.commit() if not loop.last %}
        {% if loop.length > 1 %}
            {% do log(this.identifier ~ ': batch ' ~ loop.index ~ ' of ' ~ loop.length, info=true) %}
        {% endif %}
    {% endfor %}

    {% set counts = {'built': batches | sum('range_count'), 'reused': reused | sum('range_count')} %}
    {% do run_state().setdefault('range_counts', {}).update({this.identifier: counts}) if declared.reuse %}
    {{ return(finish_model('BUILT ' ~ counts.built ~ ' REUSED ' ~ counts.reused)) }}
{% endmaterialization %}


{# Groups ranges into spans: runs that can be reused, and batches to build. #}
{% macro range_spans(keyed_ranges, built, needs_adjacent_ranges, batch_weight) %}
    with marked as (
        select
            keyed.range_start as range_start,
            keyed.first_ledger as first_ledger,
            keyed.last_ledger as last_ledger,
            keyed.weight as weight,
            {{ 'case when built.build_key is null then 0 else 1 end' if built else '0' }} as is_reused
        from ({{ keyed_ranges }}) as keyed
        {% if built %}
        left join {{ built }} as built on keyed.range_start = built.range_start and keyed.build_key = built.build_key
        {% endif %}
    ),

    numbered as (
        select
            marked.*,
            {% if needs_adjacent_ranges -%}
            range_start - {{ plan().range_size }} * row_number() over (partition by is_reused order by range_start)
            {%- else %}0{% endif %} as stretch,
            (1 - is_reused) * {{ form('integer_division') }}(
                sum(weight) over (partition by is_reused order by range_start) - weight, {{ batch_weight }}
            ) as batch
        from marked
    )

    select
        is_reused,
        min(range_start) as first_start,
        min(numbered.first_ledger) as first_ledger,
        max(numbered.last_ledger) as last_ledger,
        count(*) as range_count
    from numbered
    group by is_reused, stretch, batch
    order by first_start
{% endmacro %}
