"""A digest of all the code whose results are kept between runs."""

import ast
import hashlib
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from stellar_completeness.decoders.catalogue import plugin_files

PACKAGE = Path(__file__).parents[1]
_PACKAGED = PACKAGE / "dbt_project"
PROJECT = _PACKAGED if _PACKAGED.is_dir() else PACKAGE.parents[1]


def fingerprint(plugins: Sequence[str] = ()) -> str:
    """It changes with this package, its dbt project, stellar-sdk, a plug-in, or a module that one imports."""
    pending, found = plugin_files(plugins), {}
    while pending:
        if (file := pending.pop()) not in found:
            found[file] = file.read_bytes()
            is_installed = "site-packages" in file.parts
            pending += _imported(file, found[file], not is_installed) if file.suffix == ".py" else ()
    return _digest([_own_code(), *(found[file] for file in sorted(found))]).hex()[:32]


@cache
def _own_code() -> bytes:
    files = [*PACKAGE.rglob("*.py"), *PROJECT.glob("models/*/*.sql"), *PROJECT.glob("macros/*/*.sql")]
    return _digest([version("stellar-sdk").encode(), *(file.read_bytes() for file in sorted(files))])


def _imported(file: Path, text: bytes, is_followed: bool) -> Iterator[Path]:
    """Every file of each package that the code names, even inside a function. A library's own are not followed."""
    names = set()
    for node in ast.walk(ast.parse(text)) if is_followed else ():
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module or "")
    if file.with_name("__init__.py").exists():
        yield from file.parent.glob("*.py")
    for name in {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {PACKAGE.name}:
        if spec := find_spec(name):
            folders = spec.submodule_search_locations or ()
            yield from (inner for folder in folders for inner in Path(folder).rglob("*.py"))
            yield from [Path(spec.origin)] if spec.has_location and spec.origin else ()


def _digest(parts: Sequence[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()
