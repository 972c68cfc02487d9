{# Before anything is scanned, finds each table that the run reads and checks its columns. A missing table or
   column is never read as empty: it ends the run with no verdict. #}

{% macro open_lake(lake) %}
    {% do open_files(lake.schema, lake.files) if lake.files %}
    {% set tables = stellar_completeness[lake.format ~ '_tables']() %}
    {% for name, table in tables.items() %}{% do table.setdefault('table', name) %}{% endfor %}
    {% set found = find_tables(tables.values() | map(attribute='table'), lake.schema, none) %}
    {% do lake.update({'found': found, 'tables': {}}) %}
    {% for name, table in tables.items() if table.is_read %}
        {% if table.table not in found %}
            {% do stop('The lake ' ~ lake.name ~ ' has no table ' ~ table.table ~ ' that this user may read. Its format was taken to be '
                ~ lake.format ~ '; if that is wrong, set --lake-format.') %}
        {% endif %}
        {% do require_columns('Lake table ' ~ table.table, found[table.table], [table.ledger] + table.key + table.columns + ([table.version] if table.version else [])) %}
        {% do lake.tables.update({name: dict(table, relation=found[table.table].relation)}) %}
    {% endfor %}
    {% do check_tables(lake.tables.values() | map(attribute='relation') | list) %}
{% endmacro %}


{% macro open_served(served, targets) %}
    {% if not served %}
        {{ return(none) }}
    {% endif %}
    {% do open_files(served.schema, served.files) if 'files' in served %}
    {% set found = find_tables(served.tables.keys(), served.schema, served) %}
    {% for node in graph.nodes.values() if node.name in served_models() and node.resource_type != 'test' %}
        {% for table in find_tables([node.alias], node.schema, served).values() %}
            {% do found.update({node.name: table}) %}
        {% endfor %}
    {% endfor %}
    {% set absent = [] %}
    {% for name, table in served.tables.items() %}
        {% if name in found %}
            {% do require_columns('Served table ' ~ name, found[name], table.columns) %}
        {% elif table.sources %}
            {% do absent.append(name ~ ' (for ' ~ table.sources | join(', ') ~ ')') %}
        {% endif %}
    {% endfor %}
    {% if absent %}
        {% do stop(served.name ~ ' has no table ' ~ absent[:5] | join(', ') ~ (' and ' ~ (absent | length - 5) ~ ' more' if absent[5:] else '')
            ~ '. Add what is absent (an empty table will do), or choose sources with --source.') %}
    {% endif %}
    {% do served.update({'found': found}) %}
    {% do check_tables(found.values() | map(attribute='relation') | list) if found and not served.url %}
{% endmacro %}


{# For each of the names (`table` or `schema.table`) that exists: its quoted relation, and what each column stores. #}
{% macro find_tables(names, default_schema, served) %}
    {% set engine = served.engine if served else target.type %}
    {% set wanted = {} %}
    {% set literals = [] %}
    {% for name in names %}
        {% set schema_name, _, table_name = name.lower().rpartition('.') if not (served and 'files' in served) else ('', '', name.lower()) %}
        {% do wanted.update({(schema_name or default_schema.lower(), table_name): name}) %}
        {% do literals.append((default__text_literal if served.url else text_literal)(table_name)) %}
    {% endfor %}
    {% set listing = list_columns(literals or ["''"], engine) %}
    {% if served %}
        {% set listing = ask_served(listing, {'table_schema': 'text', 'table_name': 'text', 'column_name': 'text', 'data_type': 'text'}) %}
    {% endif %}
    {% set found, storages = {}, {} %}
    {% for schema_name, table_name, column_name, data_type in run_query(listing).rows %}
        {% set name = wanted.get((schema_name.lower(), table_name.lower())) %}
        {% if name %}
            {% do found.update({name: {'relation': quoted_table(schema_name, table_name, engine), 'storage': {}}}) if name not in found %}
            {% do storages.update({data_type: storage_of(data_type)}) if data_type not in storages %}
            {% do found[name].storage.update({column_name.lower(): storages[data_type]}) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{% macro require_columns(subject, table, columns) %}
    {% set absent = columns | reject('in', table.storage) | list %}
    {% if absent %}
        {% do stop(subject ~ ' has no column ' ~ absent | join(', ') ~ '. It has: ' ~ table.storage | join(', ') ~ '.') %}
    {% endif %}
{% endmacro %}


{# Runs a select where the served tables are. If that is another engine's Postgres, the select travels as text,
   and `parameter`, an SQL expression, is bound to its $1. `columns` maps its output to text or bigint. #}
{% macro ask_served(query, columns, parameter="''") -%}
    {%- if not plan().served.url -%}
        {{ query }}
    {%- else -%}
    {%- set quote = '$postgres' ~ (local_md5(query) if '$postgres$' in query else '') ~ '$' -%}
    with request as (
        select
            {{ text_literal(plan().served.url) }} as url,
            {{ quote }}{{ query }}
            {{ quote }} as statement_text,
            {{ parameter }} as parameter_text
    ),

    reply as (
        {{ udf_rows('query_postgres', 'request', [], ['url', 'statement_text', 'parameter_text']) }}
    )

    select
        {%- for name, type in columns.items() %}
        cast(cells[{{ loop.index }}] as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from reply
    {%- endif -%}
{%- endmacro %}


{# Whether any judged source reads "events", "trades" or "calls". #}
{% macro judges(family) %}
    {{ return(execute and plan().judged.values() | selectattr('reads', 'equalto', family) | list | length > 0) }}
{% endmacro %}

{% macro judges_with(property) %}
    {{ return(execute and plan().judged.values() | selectattr(property) | list | length > 0) }}
{% endmacro %}
