"""Runs the packaged dbt project in this process, writing only to a work folder."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest
from dbt_common.invocation import get_invocation_id

from stellar_completeness.engines.store import Store
from stellar_completeness.errors import UserError

_PACKAGED = Path(__file__).parents[1] / "dbt_project"
PROJECT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]

# Vars are read only while models run, so one parsed project serves every run on a schema.
_parsed: dict[tuple[Any, ...], Manifest] = {}


def run_dbt(
    command: list[str],
    variables: dict[str, Any],
    store: Store,
    workdir: Path,
    on_print: Callable[[str], None],
) -> str:
    """Run a dbt command and give its invocation id. A failed test or side check does not fail a build."""
    output = store.profile()
    profile = {"stellar_completeness": {"target": "verify", "outputs": {"verify": output}}}
    (workdir / "profiles.yml").write_text(yaml.safe_dump(profile))
    options = [
        *("--project-dir", str(PROJECT), "--profiles-dir", str(workdir), "--target", "verify"),
        *("--target-path", str(workdir / "target"), "--log-path", str(workdir / "logs")),
        *("--log-level", "none", "--log-level-file", "info", "--no-write-json"),
        "--no-send-anonymous-usage-stats",
    ]

    operation_errors: list[str] = []  # the result of a failed run-operation has no message

    def relay(event: Any) -> None:
        if event.info.name == "JinjaLogInfo":
            print(event.data.msg, file=sys.stderr)
        elif event.info.name == "PrintEvent":
            on_print(event.data.msg)
        elif event.info.name.startswith("RunningOperation"):
            operation_errors.append(event.data.exc)

    place = (output["type"], output.get("dbname"), store.schema)
    try:
        if place not in _parsed:
            _parsed[place] = _checked(dbtRunner().invoke(["parse", *options]))
        arguments = [
            *command,
            *options,
            "--vars",
            yaml.safe_dump({"completeness": variables}, sort_keys=False),
        ]
        results = _checked(dbtRunner(_parsed[place], [relay]).invoke(arguments))
    finally:
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
    for result in results:
        if result.status != "error":
            continue
        if command[0] != "build" or "beside_verdict" not in result.node.tags:
            raise UserError(_cause(result.message or operation_errors[-1]))
        print(f"Warning: {result.node.name} was not built. {_cause(result.message)}", file=sys.stderr)
    return get_invocation_id()


def _checked(outcome: dbtRunnerResult) -> Any:
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if outcome.exception is not None:
        raise UserError(_cause(str(outcome.exception)))
    return outcome.result


def _cause(message: str) -> str:
    """Our own message if there is one, without the frames that dbt and the engine put around it."""
    if ours := re.search(r"(?:No verdict|UserError): (.*?)(?:\n\s*\n|\n\s*> in |$)", message, re.DOTALL):
        return ours[1]
    return re.split(r"\n\s*(?:LINE \d+:|> in |At:|compiled code at)", message)[0].strip()
