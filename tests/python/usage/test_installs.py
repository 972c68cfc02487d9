"""The three ways to install, each outside the checkout, on this environment's dependencies."""

import re
import shutil
import sys

import duckdb
import pytest
import yaml

from usage.dbt_commands import Dbt
from usage.running import DBT, DEMO, FIXTURES, ROOT, run

pytestmark = pytest.mark.xdist_group("installs")
SDEX = [*map(str, DEMO), "--source", "sdex", "--no-hash-proof"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--quiet", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "all", cwd=folder
    )
    return folder


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation", "--no-index")


def installed_verify(site, cwd, *flags, status):
    environment = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(site.parent / "numba")}
    where = "from stellar_completeness.runs.dbt_runs import PROJECT; print(PROJECT)"
    assert run(sys.executable, "-c", where, cwd=cwd, env=environment).startswith(str(site))
    return run(site / "bin/stellar-completeness", "verify", *flags, cwd=cwd, env=environment, status=status)


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def site(repository, tmp_path_factory):
    """Where the wheel is installed."""
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", repository, "--wheel-dir", folder)
    pip("install", "--no-compile", *folder.glob("*.whl"), "--target", folder / "site")
    return folder / "site"


def test_the_wheel_reaches_a_verdict_and_writes_nothing_to_its_read_only_folder(site, tmp_path):
    run("chmod", "-R", "a-w", site)
    before = listing(site)
    try:
        printed = installed_verify(site, tmp_path, *SDEX, "--served", FIXTURES / "damaged", status=1)
    finally:
        run("chmod", "-R", "u+w", site)

    assert "sdex missing_row at ledger 64000007" in printed
    assert listing(site) == before
    packaged = site / "stellar_completeness/dbt_project"
    for folder, pattern in {"models": "**/*.*", "macros": "**/*.*", "tests": "*.sql"}.items():
        assert {path.name for path in (packaged / folder).glob("**/*.*")} == {
            path.name for path in (ROOT / folder).glob(pattern)
        }
    assert not list(site.rglob("fixtures"))


def test_an_install_from_git_holds_what_the_wheel_does(repository, site, tmp_path):
    pip("install", "--no-compile", f"git+{repository.as_uri()}", "--target", tmp_path)

    def contents(folder):
        files = (
            path for path in folder.glob("stellar_completeness/**/*.*") if "__pycache__" not in path.parts
        )
        return {path.relative_to(folder): path.read_bytes() for path in files}

    assert contents(tmp_path) == contents(site) != {}


@pytest.fixture(scope="module")
def host(repository, tmp_path_factory):
    """The example, with a var of its own, and with `fills` built after another model."""
    project = shutil.copytree(repository / "examples/indexer", tmp_path_factory.mktemp("host") / "indexer")
    (project / "packages.yml").write_text(f"packages: [{{git: '{repository.as_uri()}', revision: main}}]")
    declared = yaml.safe_load((project / "dbt_project.yml").read_text())
    declared["vars"] |= {"api_key": "hunter2", "network": "hunter2"}
    declared["vars"]["completeness"]["network"] = None
    (project / "dbt_project.yml").write_text(yaml.safe_dump(declared))
    (project / "models/earlier.sql").write_text("select 1 as one")
    with (project / "models/fills.sql").open("a") as fills:
        fills.write("-- depends_on: {{ ref('earlier') }}")
    shutil.copytree(FIXTURES / "lake", project / "lake")
    shutil.copy(FIXTURES / "served/trades.csv", project)
    run(DBT, "deps", cwd=project)
    return project, run(DBT, "build", "--no-use-colors", cwd=project)


def test_a_host_builds_on_several_threads_with_no_warning_no_unit_test_and_its_vars_unread(host):
    project, printed = host

    assert "4 threads" in printed
    assert re.search(r"sdex +complete", printed)
    assert re.findall(r"(?im)^.*(?:warn(?!=0)|deprecat|unit.test).*$", printed) == []
    assert "OK created sql table model main.volumes" in printed
    statements = (project / "logs/dbt.log").read_text()
    assert "stellar_plan_run" in statements
    assert "hunter2" not in statements


def test_67_a_host_that_loses_a_row_fails_the_gate_and_holds_back_its_next_model(host, monkeypatch):
    project, _ = host
    monkeypatch.chdir(project)
    dbt = Dbt(project, "ci", project)

    def volume():
        with duckdb.connect(project / "indexer.duckdb") as database:
            return database.execute(
                "select sum(fill_count), (select count(*) from fills) from volumes"
            ).fetchone()

    before, _ = volume()
    with duckdb.connect(project / "indexer.duckdb") as database:
        database.execute("update fills set ledger = 64000001")
    assert list(dbt("test", "--select", "verdict_is_current")) == ["verdict_is_current"]
    shutil.copy(FIXTURES / "damaged/trades.csv", project)

    assert dbt("run", "--select", "fills") == {}
    assert list(dbt("test")) == ["verdict_is_current"]
    assert list(dbt("build")) == ["every_selected_source_passes"]
    assert volume() == (before, before - 1)
