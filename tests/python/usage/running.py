"""Runs the product as its users do."""

import csv
import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path

from click.testing import CliRunner

from stellar_completeness.cli import main

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "seeds" / "fixtures"
DEMO = ("--lake", FIXTURES / "lake", "--from", 64_000_000)
DBT = Path(sysconfig.get_path("scripts"), "dbt")


def run(*command, cwd=None, env=None, status=0):
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), text=True, capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def verify_json(workdir, *arguments):
    """The exit status, the snapshots by source, and the findings."""
    result = cli("verify", *arguments, "--workdir", workdir, "--json")
    assert result.stdout, result.stderr
    printed = json.loads(result.stdout)
    assert list(printed) == ["sources", "findings"]
    return result.exit_code, {row["source"]: row for row in printed["sources"]}, printed["findings"]


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path.parent
