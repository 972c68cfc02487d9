{# Conditions under which a run gives no verdict, checked as soon as the model that shows them is built. #}

{% macro require_tip() %}
    {% if execute and run_query('select tip_ledger from ' ~ this)[0][0] is none %}
        {% do stop('The lake is empty, so it has no last ledger. Give the tip with --to LEDGER.' if plan().to_ledger == 'lake' else
            'Nothing but the lake itself says where the chain ends, so a lost tail would go unseen. '
            ~ 'Give the tip with --to LEDGER, or accept the last ledger of the lake with --to lake.') %}
    {% endif %}
{% endmacro %}


{% macro require_declared_network() %}
    {% if execute %}
        {% set foreign = plan().network.foreign_contracts %}
        {% for row in run_query('select distinct contract_id from ' ~ this ~ " where contract_id in ('" ~ foreign | join("', '") ~ "')") %}
            {% do stop('The lake holds lumen events of ' ~ foreign[row[0]] ~ ', but the network is ' ~ plan().network.name
                ~ '. Set --network ' ~ foreign[row[0]] ~ '.') %}
        {% endfor %}
    {% endif %}
{% endmacro %}
