"""Plain dbt on every engine, with profiles.example.yml as it stands."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial

import duckdb
import pytest
import yaml

from engines.sites import LAST, ON_EVERY_ENGINE, SHARING_SITES
from faults.stage import FIRST
from servers.clickhouse import PASSWORD as CLICKHOUSE_PASSWORD
from servers.postgres import PASSWORD as POSTGRES_PASSWORD
from stellar_completeness.engines.clickhouse_store import SETTINGS
from stellar_completeness.settings.urls import parse_url
from usage.dbt_commands import Dbt, compiled_sql, long_lines
from usage.running import DBT, ROOT

pytestmark = SHARING_SITES
EXAMPLE = ROOT / "profiles.example.yml"
LUMENS = "CAS3J7GYLGXMF6TDJBBYYSE3HQ6BBSMLNUQ34T6TZMYMW2EVH34XOWMA"


@pytest.fixture(scope="module")
def projects():
    return {}


@pytest.fixture
def dbt(site, projects, tmp_path_factory, monkeypatch):
    target = site.store.profile()["type"]
    if target != "duckdb":
        url, prefix = (
            parse_url(site.settings["lake"]),
            {"postgres": "PG", "clickhouse": "CLICKHOUSE_"}[target],
        )
        for name, value in {
            "HOST": url.host,
            "PORT": url.port,
            "USER": url.user,
            "DATABASE": url.database,
        }.items():
            monkeypatch.setenv(f"{prefix}{name}", str(value))
        monkeypatch.setenv(f"DBT_ENV_SECRET_{prefix}PASSWORD", os.environ[f"{prefix}PASSWORD"])
    if target not in projects:
        projects[target] = Dbt(tmp_path_factory.mktemp("dbt"), target)
        shutil.copy(EXAMPLE, projects[target].folder / "profiles.yml")
    monkeypatch.chdir(projects[target].folder)
    return projects[target]


@pytest.fixture
def variables(site, dbt):
    on_server = {"duckdb": [], "postgres": ["lake", "served"], "clickhouse": ["lake"]}[dbt.target]
    places = {name: site.schema if name in on_server else site.settings[name] for name in ("lake", "served")}
    return places | {"from_ledger": FIRST}


@pytest.fixture
def execute(dbt, request):
    """Runs a statement in the database that runs the models."""

    def in_duckdb(statement):
        with duckdb.connect(dbt.folder / "verdicts.duckdb") as connection:
            return connection.execute(statement).fetchall()

    return in_duckdb if dbt.target == "duckdb" else request.getfixturevalue("on_lake")


def test_it_gives_clickhouse_the_settings_that_verify_does():
    outputs = yaml.safe_load(EXAMPLE.read_text())["stellar_completeness"]["outputs"]

    assert outputs["clickhouse"]["custom_settings"] == SETTINGS


def users_tables(dbt, execute):
    """Tables in schemas whose names could be taken for ours."""
    ours = "completeness" if dbt.target == "duckdb" else "stellar_completeness"
    schema, storage = ("database", "engine = Memory") if dbt.target == "clickhouse" else ("schema", "")
    owner = "authorization verifier" if dbt.target == "postgres" else ""
    for name in (f"{ours}_lake", f"{ours}_served"):
        execute(f"create {schema} if not exists {name} {owner}")
        execute(f"create table if not exists {name}.trades {storage} as select 7 as kept")
    return f"select * from {ours}_lake.trades union all select * from {ours}_served.trades"


@ON_EVERY_ENGINE
def test_83_compiling_needs_no_lake_changes_nothing_and_gives_short_lines(dbt, execute):
    listing = "select table_schema, table_name from information_schema.tables order by 1, 2"
    kept, before = users_tables(dbt, execute), execute(listing)
    absent = {
        "lake": "absent",
        "served": "absent",
        "registry": [{"source": "contract_events", "contract_id": LUMENS}],
    }

    for layout in ("stellarindex", "horizon", "hubble"):
        assert dbt("compile", **absent, layout=layout) == {}
        assert long_lines(dbt.folder) == []
        assert (
            "the rows that the chain implies" in compiled_sql(dbt.folder)["int_completeness__expected_rows"]
        )

    assert (execute(listing), execute(kept)) == (before, [(7,), (7,)])


@ON_EVERY_ENGINE
def test_a_build_prints_the_verdict_fails_on_the_finding_and_keeps_no_password(dbt, variables, execute):
    kept = users_tables(dbt, execute)
    command = [
        DBT,
        "build",
        "--threads",
        "4",
        "--target",
        dbt.target,
        "--project-dir",
        ROOT,
        "--profiles-dir",
        dbt.folder,
    ]
    command += ["--target-path", dbt.folder / "target", "--log-path", dbt.folder / "logs"]

    done = subprocess.run(
        [*command, "--vars", json.dumps(variables | {"sources": ["rozo", "sdex"]})],
        text=True,
        capture_output=True,
    )

    assert done.returncode == 1, done.stdout + done.stderr
    assert "ERROR=1 SKIP=0" in done.stdout, done.stdout
    assert "FAIL 1 every_selected_source_passes" in done.stdout
    assert f"rozo changed_row at ledger {FIRST}" in done.stdout
    assert "unit test" not in done.stdout
    assert (execute(kept), long_lines(dbt.folder)) == ([(7,), (7,)], [])
    files = [path for path in dbt.folder.rglob("*") if path.is_file()]
    assert {"dbt.log", "manifest.json", "run_results.json"} <= {path.name for path in files}
    for text in (done.stdout.encode(), *(path.read_bytes() for path in files)):
        assert POSTGRES_PASSWORD.encode() not in text
        assert CLICKHOUSE_PASSWORD.encode() not in text


@contextmanager
def without_the_last_trade(site, postgres):
    execute, trades = partial(postgres.execute, database=site.served_database), f"{site.schema}.trades"
    execute(f"update {trades} set source = 'lost' where ledger = {LAST}")
    try:
        yield
    finally:
        execute(f"update {trades} set source = 'sdex' where source = 'lost'")


@ON_EVERY_ENGINE
def test_67_a_later_test_vouches_only_for_the_data_that_the_run_read(site, dbt, variables, postgres):
    variables |= {"sources": ["sdex"]}
    is_current = ("test", "--select", "verdict_is_current")

    assert dbt("run", **variables) == {}
    assert [
        name for name, sql in compiled_sql(dbt.folder).items() if "rozo_events" in sql and "__" in name
    ] == []
    assert dbt("test", **variables) == {}
    for name in (
        ("int_completeness__findings", "int_completeness__verdicts") if dbt.target != "duckdb" else ()
    ):
        rows = site.store.query(compiled_sql(dbt.folder)[name])
        assert len(rows) == len(site.store.query(f"select * from stellar_completeness.{name}"))

    with without_the_last_trade(site, postgres):
        assert dbt(*is_current, **variables) == {
            "verdict_is_current": "Got 1 result, configured to fail if != 0"
        }
