"""profiles.example.yml, as it stands, under plain dbt."""

import json
import os
import shutil
import subprocess

import yaml

from engines.sites import ON_EVERY_ENGINE, SHARING_SITES
from faults.stage import FIRST
from servers.clickhouse import PASSWORD as CLICKHOUSE_PASSWORD
from servers.postgres import PASSWORD as POSTGRES_PASSWORD
from stellar_completeness.engines.clickhouse_store import SETTINGS
from stellar_completeness.settings.urls import parse_url
from usage.running import ROOT
from usage.test_installs import DBT

pytestmark = SHARING_SITES
EXAMPLE = ROOT / "profiles.example.yml"


def test_it_gives_clickhouse_the_settings_that_verify_does():
    outputs = yaml.safe_load(EXAMPLE.read_text())["stellar_completeness"]["outputs"]

    assert outputs["clickhouse"]["custom_settings"] == SETTINGS


@ON_EVERY_ENGINE
def test_a_build_prints_the_verdict_fails_on_the_finding_and_keeps_no_password(site, tmp_path):
    target, environment = site.store.profile()["type"], {}
    variables = {"lake": site.settings["lake"], "served": site.settings["served"]}
    if target != "duckdb":
        url = parse_url(site.settings["lake"])
        prefix = {"postgres": "PG", "clickhouse": "CLICKHOUSE_"}[target]
        password = os.environ[f"{prefix}PASSWORD"]
        place = {"HOST": url.host, "PORT": str(url.port), "USER": url.user, "DATABASE": url.database}
        environment = {f"{prefix}{name}": value for name, value in place.items()}
        environment[f"DBT_ENV_SECRET_{prefix}PASSWORD"] = password
        variables |= dict.fromkeys(["lake", "served"] if target == "postgres" else ["lake"], site.schema)
    shutil.copy(EXAMPLE, tmp_path / "profiles.yml")
    variables |= {"sources": ["rozo", "sdex"], "from_ledger": FIRST}
    folders = ["--project-dir", ROOT, "--profiles-dir", tmp_path]
    folders += ["--target-path", tmp_path / "target", "--log-path", tmp_path / "logs"]

    done = subprocess.run(
        [DBT, "build", "--target", target, "--vars", json.dumps(variables), *folders],
        cwd=tmp_path,
        env=os.environ | environment,
        text=True,
        capture_output=True,
    )

    assert done.returncode == 1, done.stdout + done.stderr
    assert "ERROR=1 SKIP=0" in done.stdout, done.stdout
    assert "FAIL 1 every_selected_source_passes" in done.stdout
    assert f"rozo changed_row at ledger {FIRST}" in done.stdout
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {"dbt.log", "manifest.json", "run_results.json"} <= {path.name for path in files}
    for text in (done.stdout.encode(), *(path.read_bytes() for path in files)):
        assert POSTGRES_PASSWORD.encode() not in text
        assert CLICKHOUSE_PASSWORD.encode() not in text
