"""Disables each check of the SQL in turn, in a copy of the project, and confirms that a test then fails.

Run it as: python tests/python/faults/disable_checks.py [CHECK...]
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

ROOT = Path(__file__).resolve().parents[3]
PROJECT = [
    "dbt_project.yml",
    "pyproject.toml",
    "macros",
    "models",
    "python_udfs",
    "seeds",
    "tests",
    ".dbtignore",
]


def copy_project(folder):
    for name in PROJECT:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(ROOT / name, folder / name)


def outcome_without(check, folder):
    (path,) = (*folder.glob(f"models/**/{check['file']}"), *folder.glob(f"macros/**/{check['file']}"))
    sql = path.read_text()
    pattern = r"\s+".join(map(re.escape, check["find"].split()))
    disabled, count = re.subn(pattern, lambda _: check["put"], sql)
    if not count:
        return "the SQL to replace is not there"
    path.write_text(disabled)
    try:
        tests = subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "-xq",
                "--tb=line",
                check.get("in", "tests/python/faults"),
                "-k",
                check["tests"],
            ],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(folder / "python_udfs")},
            capture_output=True,
            text=True,
        )
    finally:
        path.write_text(sql)
    if tests.returncode == 0:
        return "no test fails"
    # SQL that no longer runs fails every test, which says nothing about the check.
    return (
        "caught" if re.search("AssertionError|assert |DID NOT RAISE", tests.stdout) else tests.stdout[-600:]
    )


def main(names):
    checks = yaml.safe_load(Path(__file__).with_name("disabled_checks.yml").read_text())
    outcomes = []
    with TemporaryDirectory() as folder:
        copy_project(Path(folder))
        for name in names or checks:
            outcomes.append(outcome_without(checks[name], Path(folder)))
            print(f"{name}: {outcomes[-1]}", flush=True)
    print(f"{outcomes.count('caught')} of {len(outcomes)} caught")
    return set(outcomes) != {"caught"}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
