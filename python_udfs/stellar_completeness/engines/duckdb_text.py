"""Reading files with DuckDB: names, text and paths are written so that it takes them as they are."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import Any

NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False}


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal_glob(path: Path) -> str:
    return glob.escape(str(path))


def path_list(paths: Iterable[Path]) -> str:
    return "[" + ", ".join(text(literal_glob(path)) for path in paths) + "]"
