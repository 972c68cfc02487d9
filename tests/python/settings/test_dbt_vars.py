"""Which of a dbt project's vars are ours."""

import pytest
import yaml

from stellar_completeness.errors import UserError
from stellar_completeness.settings.dbt_vars import Question, settings_of

NESTED = {"lake": "lake", "from_ledger": 5}


def in_a_host(project=(), package=(), command=()):
    """The settings, and the names of the vars whose values were asked for."""
    scopes = {"project": dict(project), "package": dict(package), "command": dict(command)}
    request = {"var_names": {scope: list(given) for scope, given in scopes.items()}, "vars": {}}
    request |= {"is_own_project": False, "fixtures": None, "purpose": "verdict"}
    values = scopes["project"] | scopes["package"] | scopes["command"]
    try:
        return settings_of(request), []
    except Question as question:
        request["vars"] = {name: yaml.safe_dump(values[name]) for name in question.args[0]["vars"]}
    return settings_of(request), list(request["vars"])


def test_a_hosts_other_vars_are_never_asked_for():
    assert in_a_host({"lake": "lake", "api_key": "hunter2"}, command={"day": 1})[1] == ["lake"]

    settings, asked = in_a_host(
        {"completeness": NESTED | {"sources": None}, "sources": ["theirs"], "lakes": 1}
    )

    assert (settings.sources, asked) == ([], ["completeness"])


def test_the_command_line_outweighs_the_nested_vars():
    settings, _ = in_a_host({"completeness": NESTED}, command={"from_ledger": 7})

    assert (settings.lake, settings.from_ledger) == ("lake", 7)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"project": {"lake": "lake", "serverd": "x"}}, "Did you mean 'served'"),
        ({"project": {"lake": "lake", "sevred": "x"}}, "Did you mean 'served'"),
        ({"project": {"completeness": NESTED}, "command": {"to_leger": 9}}, "Did you mean 'to_ledger'"),
        ({"project": {"completeness": NESTED | {"serverd": "x"}}}, "Did you mean 'served'"),
        ({"package": {"lake": "lake", "tables": "x"}}, "There is no var 'tables'"),
        ({"project": {"completeness": NESTED, "served": "x"}}, "'served' stands outside `completeness`"),
        ({"project": {"api_key": "x"}}, "Name the lake"),
    ],
)
def test_68_a_var_that_may_be_meant_for_us_is_never_passed_over(given, message):
    with pytest.raises(UserError, match=message):
        in_a_host(**given)
