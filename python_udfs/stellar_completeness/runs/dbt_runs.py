"""Runs the packaged dbt project in this process, writing only to a work folder."""

import re
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest
from dbt_common.invocation import get_invocation_id

from stellar_completeness.decoders.fingerprint import PROJECT
from stellar_completeness.engines.store import Store
from stellar_completeness.errors import UserError

# Vars are read only while models run, so one parsed project serves every run on a schema.
_parsed: dict[tuple[Any, ...], Manifest] = {}


def run_dbt(
    command: list[str],
    variables: dict[str, Any],
    store: Store,
    workdir: Path,
    on_print: Callable[[str], None],
    duckdb_settings: dict[str, Any] | None = None,
) -> str:
    """Run a dbt command and give its invocation id. A failed test or side check does not fail a build."""
    output = store.profile()
    if duckdb_settings and output["type"] == "duckdb":
        output["settings"] = duckdb_settings
    profile = {"stellar_completeness": {"target": "verify", "outputs": {"verify": output}}}
    (workdir / "profiles.yml").write_text(yaml.safe_dump(profile))
    options = [
        *("--project-dir", str(PROJECT), "--profiles-dir", str(workdir), "--target", "verify"),
        *("--target-path", str(workdir / "target"), "--log-path", str(workdir / "logs")),
        *("--log-level", "none", "--log-level-file", "none", "--no-write-json", "--no-use-colors"),
        "--no-send-anonymous-usage-stats",
    ]

    logged: list[str] = []

    def relay(event: Any) -> None:
        # dbt's own log file would format every debug line before it drops it.
        if event.info.level != "debug":
            logged.append(f"{datetime.now(UTC):%F %T} {event.info.msg}\n")
        if event.info.name == "JinjaLogInfo":
            print(event.data.msg, file=sys.stderr)
        elif event.info.name == "PrintEvent":
            on_print(event.data.msg)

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
        (workdir / "logs").mkdir(exist_ok=True)
        (workdir / "logs" / "dbt.log").write_text("".join(logged))
    failed = [result for result in results if result.status == "error"]
    for result in failed:
        if "--select" in command or "beside_verdict" not in result.node.tags:
            raise UserError(_cause(result.message))
    for result in failed:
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
