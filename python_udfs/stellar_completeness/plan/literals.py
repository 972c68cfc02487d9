"""Names, text and paths, written so that DuckDB takes them as they are."""

import glob
from collections.abc import Iterable
from pathlib import Path


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal_glob(path: Path) -> str:
    return glob.escape(str(path))


def path_list(paths: Iterable[Path]) -> str:
    return "[" + ", ".join(text(literal_glob(path)) for path in paths) + "]"
