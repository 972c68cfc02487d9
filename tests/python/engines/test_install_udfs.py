"""`install-udfs`, as the docs run it."""

import subprocess
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from usage.running import cli

SPELL_JSON = """select stellar_udfs.stellar_convert('canonical_json', '{"b":1,"a":2}')"""


def flags(name, values):
    return [word for value in values for word in (name, value)]


@pytest.mark.postgres
def test_only_granted_roles_can_call_and_a_failed_install_keeps_the_old_functions(postgres):
    postgres.execute("create database fresh")
    install = ("install-udfs", postgres.url("fresh"), *flags("--python-path", postgres.python_path()))

    assert cli(*install, "--grant", "verifier").exit_code == 0
    failed = cli(*install, "--grant", "misspelt")

    assert (failed.exit_code, 'role "misspelt" does not exist' in failed.stderr) == (2, True)
    assert postgres.execute("set role verifier", SPELL_JSON, database="fresh") == [('{"a": 2, "b": 1}',)]
    with pytest.raises(Exception, match="permission denied for function"):
        postgres.execute("set role reader", SPELL_JSON, database="fresh")


@pytest.mark.postgres
def test_a_role_that_cannot_install_is_told_the_other_way(postgres):
    result = cli("install-udfs", postgres.url("served", "reader"))

    assert result.exit_code == 2
    assert "needs a superuser" in result.stderr
    assert "give this database as --served" in result.stderr


@pytest.mark.postgres
def test_a_server_that_cannot_find_the_package_says_so(postgres):
    result = cli("install-udfs", postgres.url("served"), "--python-path", postgres.folder / "nothing")

    assert result.exit_code == 2
    assert "--python-path" in result.stderr


def test_clickhouse_gets_a_declaration_and_a_script_that_runs_it(tmp_path):
    config, scripts = tmp_path / "it's config", tmp_path / "user scripts"

    result = cli("install-udfs", "--clickhouse-dir", config, "--scripts-dir", scripts)

    assert result.exit_code == 0
    (declarations,) = config.glob("*_function.xml")
    command = ElementTree.parse(declarations).findtext("function[name='stellar_convert']/command")
    script, *arguments = command.split()
    request, block = (
        pa.BufferOutputStream(),
        pa.table({"conversion": ["canonical_json"], "given": ['{"b":1,"a":2}']}),
    )
    with pa.ipc.new_stream(request, block.schema) as writer:
        writer.write(block)
    reply = subprocess.check_output([scripts / script, *arguments], input=request.getvalue().to_pybytes())
    assert pa.ipc.open_stream(reply).read_all().to_pylist() == [{"result": '{"a": 2, "b": 1}'}]
