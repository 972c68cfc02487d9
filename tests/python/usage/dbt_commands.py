"""Plain dbt commands in this process, which spares each of them dbt's start and its parsing."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from usage.running import ROOT

LONGEST_LINE = 200


@dataclass
class Dbt:
    """`folder` holds profiles.yml, and gets all that dbt writes."""

    folder: Path
    target: str
    project: Path = ROOT
    manifest: object = field(default=None, init=False)

    def __call__(self, command, *flags, **variables):
        """By name, the message of each node that did not succeed."""
        self.manifest = self.manifest or self.invoke("parse").result
        outcome = self.invoke(*command.split(), *flags, "--vars", json.dumps(variables, default=str))
        if outcome.exception:
            return {"dbt": str(outcome.exception)}
        results = outcome.result.results if command in ("run", "test", "build") else ()
        return {it.node.name: it.message for it in results if it.status in ("error", "fail")}

    def invoke(self, *arguments):
        places = {"project-dir": self.project, "profiles-dir": self.folder, "target": self.target}
        places |= {"target-path": self.folder / "target", "log-path": self.folder / "logs"}
        options = [f"--{name}={value}" for name, value in places.items()]
        try:
            return dbtRunner(self.manifest).invoke(
                [*arguments, *options, "--log-level=none", "--log-level-file=none"]
            )
        finally:
            DuckDBConnectionManager.close_all_connections()


def compiled_sql(folder):
    """By name, the SQL of each model and data test."""
    compiled = folder / "target/compiled/stellar_completeness"
    return {
        path.stem: path.read_text()
        for part in ("models", "tests")
        for path in (compiled / part).rglob("*.sql")
    }


def long_lines(folder):
    texts = compiled_sql(folder)
    assert "snapshot_history" in texts
    return [
        f"{name}: {line}"
        for name, sql in texts.items()
        for line in sql.splitlines()
        if len(line) > LONGEST_LINE
    ]
