"""The three ways to install, each outside the checkout, on this environment's dependencies."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from usage.running import DEMO, FIXTURES, ROOT

pytestmark = pytest.mark.xdist_group("installs")
DBT = Path(sysconfig.get_path("scripts"), "dbt")
SDEX = [*map(str, DEMO), "--source", "sdex", "--no-hash-proof"]


def run(*command, cwd=None, env=None, status=0):
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), text=True, capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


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


def test_the_wheel_reaches_a_verdict_and_writes_nothing_to_its_read_only_folder(repository, tmp_path):
    site = tmp_path / "site"
    pip("wheel", repository, "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("*.whl"), "--target", site)
    run("chmod", "-R", "a-w", site)
    before = listing(site)
    try:
        printed = installed_verify(site, tmp_path, *SDEX, "--served", FIXTURES / "damaged", status=1)
    finally:
        run("chmod", "-R", "u+w", site)

    assert "sdex missing_row at ledger 64000007" in printed
    assert listing(site) == before
    assert not list(site.rglob("fixtures"))


def test_an_install_from_git_reaches_a_verdict(repository, tmp_path):
    pip("install", f"git+{repository.as_uri()}", "--target", tmp_path / "site")

    assert "lake ok" in installed_verify(tmp_path / "site", tmp_path, *SDEX, status=0)


def test_another_dbt_project_is_gated_on_its_own_model(repository, tmp_path):
    project = shutil.copytree(ROOT / "examples/indexer", tmp_path / "indexer")
    (project / "packages.yml").write_text(f"packages: [{{git: '{repository.as_uri()}', revision: main}}]")
    shutil.copytree(FIXTURES / "lake", project / "lake")
    shutil.copy(FIXTURES / "served/trades.csv", project)
    run(DBT, "deps", cwd=project)

    assert "sdex             complete" in run(DBT, "build", cwd=project)

    shutil.copy(FIXTURES / "damaged/trades.csv", project)
    assert "sdex missing_row at ledger 64000007" in run(DBT, "build", cwd=project, status=1)
    assert "FAIL 1 every_selected_source_passes" in run(DBT, "test", cwd=project, status=1)
