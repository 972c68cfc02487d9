"""The operating manual's commands run, and dbt's own site leaves nothing undescribed."""

import json
import shlex
import subprocess

import pytest
import yaml

from operating.indexer import settings
from operating.serving import PROGRAM
from usage.running import ROOT, cli, code_blocks

pytestmark = pytest.mark.xdist_group("operating")


def test_the_manuals_session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds").symlink_to(ROOT / "seeds")
    (tmp_path / "accepted.csv").write_text(code_blocks("docs/operating.md", "csv")[0])
    commands = [shlex.split(line)[1:] for line in code_blocks("docs/operating.md", "sh")[0].splitlines()]
    commands[0] += ["--accepted-findings", "accepted.csv"]

    verified, explained, *_, repeated = results = [cli(*command) for command in commands]
    assert [result.exit_code for result in results] == [1, 0, 0, 0, 0]
    assert "accepted until 2099-06-30" in verified.stdout
    assert code_blocks("docs/operating.md", "text")[0] in explained.stdout
    assert "2 finding(s)" in repeated.stdout


def test_dbt_docs_describe_every_model_and_every_published_column(indexer, tmp_path):
    work = indexer.copy_of_work(tmp_path)
    profile = work / "profiles.yml"
    profile.write_text(profile.read_text().replace(str(indexer.work), str(work)))
    command = [PROGRAM.with_name("dbt"), "docs", "generate", "--project-dir", ROOT, "--profiles-dir", work]
    command += ["--target-path", work / "target", "--log-path", work / "logs"]
    subprocess.run([*command, "--vars", yaml.safe_dump(settings(**indexer.places))], check=True)

    manifest, catalog = (
        json.loads((work / "target" / f"{name}.json").read_text()) for name in ("manifest", "catalog")
    )
    assert (work / "target" / "index.html").exists()
    for key, node in manifest["nodes"].items():
        if node["resource_type"] in ("model", "seed"):
            assert node["description"] and key in catalog["nodes"], key
            described = {name for name, column in node["columns"].items() if column["description"]}
            if described or (node["name"].startswith("completeness_") and node["name"] != "completeness_run"):
                assert described == set(catalog["nodes"][key]["columns"]), key
