"""Writes the files that make ClickHouse run the UDFs as pools of Python processes."""

import hashlib
import json
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa

from stellar_completeness.decoders.fingerprint import fingerprint
from stellar_completeness.engines.hosting import Hosting, signature
from stellar_completeness.udfs import BOOLEAN, BYTES, INTEGER, TEXT, UDFS, Udf

# ClickHouse's default configuration loads *_function.xml from its configuration folder.
FUNCTIONS_FILE = "stellar_completeness_function.xml"
SCRIPT_FILE = "stellar_completeness_udf.sh"
CACHE_FOLDER = "stellar_completeness_cache"

SCALAR_TYPES = {TEXT: "String", BYTES: "String", INTEGER: "Int64", BOOLEAN: "Bool"}
POOL_SIZE = 8
# Each of these processes holds at most one connection to a live database.
SERVED_POOL_SIZE = 2
# Long enough for a first call, which compiles the kernel, and for a slow statement on Postgres.
TIMEOUT_SECONDS = 3600


def write_udfs(config_folder: Path, scripts_folder: Path, hosting: Hosting) -> list[Path]:
    script, functions = scripts_folder / SCRIPT_FILE, config_folder / FUNCTIONS_FILE
    worker = [sys.executable, "-P", "-m", "stellar_completeness.engines.clickhouse_worker"]
    # numba refuses to run with nowhere to keep compiled code, and ClickHouse's user has no home folder.
    environment = hosting.environment() | {"XDG_CACHE_HOME": str(scripts_folder.resolve() / CACHE_FOLDER)}
    script_text = f'#!/bin/sh\nexec {shlex.join([*worker, json.dumps(environment)])} "$@"\n'
    # ClickHouse starts a new pool when a declaration changes, so each names the script and code it is for.
    code_version = fingerprint([str(path) for path in hosting.plugins])
    revision = hashlib.sha256(f"{script_text}{code_version}".encode()).hexdigest()[:16]
    root = ElementTree.Element("functions")
    root.extend(_declaration(udf, revision) for udf in UDFS)
    ElementTree.indent(root)

    for folder in (scripts_folder, config_folder):
        folder.mkdir(parents=True, exist_ok=True)
    script.write_text(script_text)
    script.chmod(0o755)
    functions.write_text(ElementTree.tostring(root, encoding="unicode") + "\n")
    return [script, functions]


def _declaration(udf: Udf, revision: str) -> ElementTree.Element:
    function = _element(
        "function",
        type="executable_pool",
        name=udf.sql_name,
        return_name="result",
        return_type=_clickhouse_type(udf.returns),
        format="ArrowStream",
        command=f"{SCRIPT_FILE} {udf.name} {signature(udf)} {revision}",
        pool_size=SERVED_POOL_SIZE if udf.name == "query_served" else POOL_SIZE,
        max_command_execution_time=TIMEOUT_SECONDS,
        command_read_timeout=TIMEOUT_SECONDS * 1000,
        command_write_timeout=TIMEOUT_SECONDS * 1000,
        check_exit_code=1,
        stderr_reaction="log_last",
    )
    function.extend(
        _element("argument", name=name, type=_clickhouse_type(kind)) for name, kind in udf.arguments.items()
    )
    return function


def _element(tag: str, **children: object) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    for name, value in children.items():
        ElementTree.SubElement(element, name).text = str(value)
    return element


def _clickhouse_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"Array({_clickhouse_type(kind.value_type)})"
    if pa.types.is_struct(kind):
        return f"Tuple({', '.join(f'`{field.name}` {_clickhouse_type(field.type)}' for field in kind)})"
    return f"Nullable({SCALAR_TYPES[kind]})"
