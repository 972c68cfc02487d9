{# The plan of this run: its settings, its inputs, and the SQL of its layout. The UDF `plan_run` makes it, so
   that sources and layouts are defined once, beside the decoders. Making it changes nothing. #}
{% macro plan() %}
    {% if not execute or model.resource_type == 'unit_test' %}
        {{ return({'lake': {}, 'served': {}, 'controls': {}, 'selects': {}, 'needs': [], 'targets': []}) }}
    {% endif %}
    {% set state = run_state() %}
    {% if 'plan' not in state %}
        {% do require_udfs() %}
        {% set request = plan_request() %}
        {% for _ in range(1000) %}
            {% set answer = fromjson(run_query('select ' ~ form('udf', 'plan_run') ~ '(' ~ text_literal(tojson(request)) ~ ')')[0][0]) %}
            {% do stop(answer.error) if answer.error %}
            {% do request.answers.update({answer.select: run_query(answer.select).rows | map('list') | list}) if answer.select %}
            {% for name in answer.vars %}{% do request.vars.update({name: toyaml(var(name))}) %}{% endfor %}
            {% if answer.plan %}{% do state.update(answer) %}{% break %}{% endif %}
        {% endfor %}
    {% endif %}
    {{ return(state.plan) }}
{% endmacro %}

{# A select of constants: one of the tables of what this run was told. #}
{% macro told(name) %}
    {{ return(plan().selects.get(name, '') | indent(4)) }}
{% endmacro %}

{% macro plan_request() %}
    {% set is_own_project = project_name == 'stellar_completeness' %}
    {% set declared = adapter.config.vars.to_dict() %}
    {% set is_running = flags.WHICH in ('build', 'run', 'test', 'retry', 'run-operation') %}
    {% set is_side_check = selected_resources | reject('in', side_checks()) | list == [] and selected_resources %}
    {{ return({
        'version': project_version(),
        'versions': {'dbt-core': dbt_version, 'engine': target.type, 'engine_release': run_query('select version()')[0][0]},
        'engine': target.type,
        'schema': target.schema,
        'address': '' if target.type == 'duckdb' else target.host ~ ':' ~ target.port ~ '/' ~ (target.database ~ '.' if target.type == 'postgres' else ''),
        'purpose': 'compile' if not is_running else 'side_check' if is_side_check else 'verdict',
        'var_names': {
            'project': declared | reject('eq', 'stellar_completeness') | list,
            'package': declared.get('stellar_completeness', {}) | list,
            'command': adapter.config.cli_vars | list,
        },
        'vars': {},
        'is_own_project': is_own_project,
        'fixtures': adapter.config.project_root ~ '/seeds/fixtures' if is_own_project and target.name == 'demo' and target.type == 'duckdb' else none,
        'models': served_relations(),
        'answers': {},
    }) }}
{% endmacro %}

{% macro side_checks() %}
    {{ return(['model.stellar_completeness.completeness_feeds', 'model.stellar_completeness.hubble_cross_check']) }}
{% endmacro %}

{# The first model of a run makes the plan, so it waits for the served models. Every other one waits for it. #}
{% macro after_plan() %}
    {% if model.name != 'int_completeness__secret' %}
        {% do ref('int_completeness__secret') %}
    {% elif not execute %}
        {% for package, name in served_models().values() %}{% do ref(package, name) %}{% endfor %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{# The package and the name of each `model` in a layout that is given as vars. One of another package is `package.name`. #}
{% macro served_models() %}
    {% set nested, models = var('completeness', none), {} %}
    {% set is_nested = nested is mapping and 'layout' in nested and 'layout' not in adapter.config.cli_vars %}
    {% set layout = nested.layout if is_nested else var('layout', none) %}
    {% set tables = layout.tables if layout is mapping and layout.tables is mapping else {} %}
    {% for given in tables.values() | select('mapping') | map(attribute='model') | select('string') %}
        {% do models.update({given: [given.rpartition('.')[0] or project_name, given.rpartition('.')[2]]}) %}
    {% endfor %}
    {{ return(models) }}
{% endmacro %}

{% macro served_relations() %}
    {% set relations = {} %}
    {% for given, wanted in served_models().items() %}
        {% for node in graph.nodes.values() if [node.package_name, node.name] == wanted and node.resource_type != 'test' %}
            {% do relations.update({given: node.schema ~ '.' ~ node.alias}) %}
        {% endfor %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}

{# The release that these models belong to. The UDFs must be of the same one. #}
{% macro project_version() %}{{ return('0.2.0') }}{% endmacro %}

{# A mapping that lasts for one dbt invocation. #}
{% macro run_state() %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% if graph.get('stellar_completeness', {}).get('invocation_id') != invocation_id %}
        {% do graph.update({'stellar_completeness': {'invocation_id': invocation_id}}) %}
    {% endif %}
    {{ return(graph.stellar_completeness) }}
{% endmacro %}

{# Ends the run with no verdict. #}
{% macro stop(message) %}
    {% do exceptions.raise_compiler_error('No verdict: ' ~ message) %}
{% endmacro %}
