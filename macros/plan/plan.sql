{# The plan of this run: its settings, sources, layout and inputs. The UDF `plan_run` makes it, so that the
   catalogue and the layouts are defined once, in the package that holds the decoders. #}

{% macro plan() %}
    {% if not execute %}
        {{ return({'lake': {}, 'served': {}, 'network': {}}) }}
    {% endif %}
    {% set state = run_state() %}
    {% if 'plan' not in state %}
        {% set given = settings() %}
        {% do check_server() %}
        {% do given.update({'lake_format': given.lake_format or usual_lake_format(given.lake | string)}) %}
        {% set request = {'engine': target.type, 'schema': target.schema, 'version': project_version(), 'settings': given} %}
        {% set made = fromjson(run_query('select ' ~ form('udf', 'plan_run') ~ '(' ~ text_literal(tojson(request)) ~ ')')[0][0]) %}
        {% do stop(made.error) if made.error %}
        {% for side in (made.lake, made.served) if side.name and not side.url and target.type != 'duckdb' %}
            {% set database = target.database ~ '.' if target.type == 'postgres' else '' %}
            {% do side.update({'shown_name': target.host ~ ':' ~ target.port ~ '/' ~ database ~ side.name}) %}
        {% endfor %}
        {% do state.update({'plan': made}) %}
        {% do open_lake(made.lake) if made.lake.name %}
        {% do open_served(made.served, made.targets) %}
    {% endif %}
    {{ return(state.plan) }}
{% endmacro %}


{# The release that these models belong to. The UDFs must be of the same one. #}
{% macro project_version() %}{{ return('0.1.0') }}{% endmacro %}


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
    {% do run_state().update({'error': message}) %}
    {% do exceptions.raise_compiler_error('No verdict: ' ~ message) %}
{% endmacro %}
