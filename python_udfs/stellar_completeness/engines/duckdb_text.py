"""Reading files with DuckDB: names, text and paths are written so that it takes them as they are."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stellar_completeness.errors import UserError

NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False}


def text(value: str | None) -> str:
    return "null::varchar" if value is None else "'" + value.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal_glob(path: Path) -> str:
    name = str(path.absolute())
    if os.sep == "\\" or "\\" not in name:
        return glob.escape(name)
    # In a pattern, DuckDB takes a backslash for a slash. Only if nothing matches does it try the name itself.
    if glob.escape(name) != name and (others := glob.glob(name.replace("\\", "/"))):  # noqa: PTH207
        raise UserError(f"DuckDB would read {others[0]} in place of {name}. Rename one of them.")
    return name


def path_list(paths: Iterable[Path]) -> str:
    return "[" + ", ".join(text(literal_glob(path)) for path in paths) + "]"


def parquet_reader(paths: Iterable[Path]) -> str:
    """Reads these files alone. By default, any folder on their path named `key=value` would be a column."""
    return f"read_parquet({path_list(paths)}, hive_partitioning = false)"


def complaint(error: Exception) -> str:
    """DuckDB's words, without its error class, our SQL, or advice on options that our users do not set."""
    words = re.split(r"\n\s*(?:LINE \d|Possible|Candidate|Try |At:)", str(error))[0]
    return " ".join(re.sub(r"^[\w ]*Error: ", "", words).split())[:500]
