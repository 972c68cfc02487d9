"""Disables each rule of the SQL in turn, in a copy of the project, and confirms that a unit test then fails.

Run it as: python tests/python/faults/disable_checks.py [RULE...]
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from dbt.cli.main import dbtRunner

ROOT = Path(__file__).resolve().parents[3]
RULES = yaml.safe_load(Path(__file__).with_name("disabled_checks.yml").read_text())


def model_path(project, model):
    (path,) = project.glob(f"models/*/*{model}.sql")
    return path


def dbt(*arguments):
    return dbtRunner().invoke([*arguments, "--log-level=none", "--log-level-file=none"])


def outcome_without(model, find, put):
    path = model_path(Path.cwd(), model)
    sql = path.read_text()
    path.write_text(sql.replace(find, put))
    statuses = {result.status for result in dbt("test", "-s", f"{path.stem},test_type:unit").result}
    path.write_text(sql)
    # SQL that no longer runs says nothing about the rule.
    return "does not run" if "error" in statuses else "caught" if "fail" in statuses else "no test fails"


def main(names):
    outcomes = []
    with TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns(".*v", ".git", "python*", "target", "*.duckdb")
        os.chdir(shutil.copytree(ROOT, Path(folder, "project"), ignore=ignored))
        assert dbt("build").success
        for name in names or RULES:
            outcomes.append(outcome_without(*RULES[name]))
            print(f"{name}: {outcomes[-1]}", flush=True)
    print(f"{outcomes.count('caught')} of {len(outcomes)} caught")
    return set(outcomes) != {"caught"}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
