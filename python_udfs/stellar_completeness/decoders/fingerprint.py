"""A digest of all the code whose results are kept between runs."""

import ast
import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from stellar_completeness.decoders.catalogue import plugin_files

PACKAGE = Path(__file__).parents[1]
_PACKAGED = PACKAGE / "dbt_project"
PROJECT = _PACKAGED if _PACKAGED.is_dir() else PACKAGE.parents[1]


def fingerprint(plugins: Sequence[str] = ()) -> str:
    """It changes with this package, its dbt project, stellar-sdk, a plug-in, or a module that one imports."""
    own = {file: file.read_bytes() for file in plugin_files(plugins)}
    own = {beside: _as_loaded(beside) for file in own for beside in _package_of(file)} | own
    pending, found = [module for text in own.values() for module in _imported(text)], dict(own)
    while pending:
        if (file := pending.pop()) not in found:
            found[file] = _as_loaded(file)
            is_followed = file.suffix == ".py" and "site-packages" not in file.parts
            pending += _imported(found[file]) if is_followed else ()
    return _digest([_own_code(), *(found[file] for file in sorted(found))]).hex()[:32]


@cache
def _own_code() -> bytes:
    files = [*PACKAGE.rglob("*.py"), *PROJECT.glob("models/*/*.sql"), *PROJECT.glob("macros/*/*.sql")]
    return _digest([version("stellar-sdk").encode(), *(file.read_bytes() for file in sorted(files))])


@cache
def _as_loaded(file: Path) -> bytes:
    """A process goes on running the module that it imported, so what it keeps must not pass for an edit's."""
    return file.read_bytes()


def _package_of(file: Path) -> Iterator[Path]:
    packages = list(takewhile(lambda folder: (folder / "__init__.py").exists(), file.parents))
    return packages[-1].rglob("*.py") if packages else iter(())


def _imported(text: bytes) -> Iterator[Path]:
    """Every file of each package that the code names, even inside a function."""
    names = set()
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module or "")
    for name in {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {PACKAGE.name}:
        if spec := find_spec(name):
            folders = spec.submodule_search_locations or ()
            yield from (inner for folder in folders for inner in Path(folder).rglob("*.py"))
            yield from [Path(spec.origin)] if spec.has_location and spec.origin else ()


def _digest(parts: Sequence[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()
