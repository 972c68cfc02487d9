"""The project under plain dbt, in a copy of the checkout."""

import json
import re
import shutil
import subprocess
import sys

import duckdb
import pytest

from usage.running import ROOT, code_blocks
from usage.test_installs import DBT, run

pytestmark = pytest.mark.xdist_group("plain_dbt")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The project, after a build of the damaged fixtures. It fails, and still publishes."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("macros", "models", "seeds"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("python"))
    for name in ("dbt_project.yml", "profiles.yml", ".dbtignore"):
        shutil.copy(ROOT / name, folder)
    printed = run(DBT, "build", "--quiet", "--vars", "{damaged: true}", cwd=folder, status=1)
    (folder / "printed.txt").write_text(printed)
    return folder


def test_the_damaged_fixtures_print_what_the_readme_shows(project):
    printed = (project / "printed.txt").read_text().splitlines()
    (shown,) = (block for block in code_blocks("README.md", "text") if "missing_row" in block)

    assert [line for line in shown.splitlines() if line not in printed] == []


def test_an_auditor_can_run_the_compiled_sql_as_it_stands(project):
    (script,) = code_blocks("docs/auditing.md", "python")

    assert re.search(r"sdex.*640000\d\d", run(sys.executable, "-c", script, cwd=project))


def test_each_compiled_model_opens_with_what_its_rows_prove(project):
    models = list((project / "target/compiled/stellar_completeness/models").glob("*/*.sql"))

    assert len(models) == len(list((ROOT / "models").glob("*/*.sql")))
    assert [model.name for model in models if not re.match(r"-- [A-Z]", model.read_text())] == []


def test_every_model_and_published_column_is_described(project):
    nodes = json.loads((project / "target/manifest.json").read_text())["nodes"].values()
    models = {node["name"]: node for node in nodes if node["resource_type"] in ("model", "seed")}
    with duckdb.connect(project / "demo.duckdb", read_only=True) as database:
        columns = database.sql(
            "select table_name, column_name from duckdb_columns() where schema_name = 'completeness'"
            " and (table_name like 'completeness_%' or table_name like '%_history')"
            " and table_name <> 'completeness_run'"
        ).fetchall()

    assert [name for name, model in models.items() if not model["description"]] == []
    assert ("completeness_snapshots", "watermark_ledger") in columns
    assert [(table, column) for table, column in columns if column not in models[table]["columns"]] == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "local"], "Name the lake"),
        (["--select", "snapshot_history"], "A verdict needs every model above it"),
    ],
    ids=["the fixtures are read on the demo target only", "a partial build gives no verdict"],
)
def test_no_verdict_comes_from_fixtures_or_leftovers(project, flags, message):
    command = [DBT, "build", "--quiet", "--vars", "{damaged: true}", "--target-path", "other", *flags]
    done = subprocess.run(command, cwd=project, text=True, capture_output=True)

    assert done.returncode != 0
    assert message in done.stdout
    assert "watermark" not in done.stdout
