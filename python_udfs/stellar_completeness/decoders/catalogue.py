"""Finds every source: the built-in ones, installed entry points, and plug-in files."""

import csv
import hashlib
import importlib
import importlib.metadata
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from stellar_completeness.decoders import protocols
from stellar_completeness.decoders.source import Source
from stellar_completeness.errors import UserError

ENTRY_POINT_GROUP = "stellar_completeness.sources"
PLUGINS_VARIABLE = "STELLAR_COMPLETENESS_PLUGINS"


def load_catalogue(plugins: Sequence[str] = ()) -> dict[str, Source]:
    """Every source by name. A plug-in file is run again only when its text has changed."""
    catalogue = dict(built_in_sources())
    found = [*_installed_sources(), *((path, _file_sources(path, _read(path))) for path in plugins)]
    for origin, sources in found:
        for source in sources:
            if catalogue.setdefault(source.name, source) is not source:
                raise UserError(f"Plug-in {origin} defines the source {source.name}, which exists already.")
    return catalogue


def current_sources() -> tuple[Source, ...]:
    """The catalogue as a UDF sees it: with the plug-ins that the environment names at this call."""
    return tuple(load_catalogue(current_plugins()).values())


def current_plugins() -> list[str]:
    return [path for path in os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep) if path]


def plugin_files(plugins: Sequence[str]) -> list[Path]:
    """The files of every plug-in, installed ones too."""
    files = [Path(path) for path in plugins]
    for entry_point in _entry_points():
        with _reported(entry_point.value):
            module_file = importlib.import_module(entry_point.module).__file__
        files += [Path(module_file)] if module_file else []
    return files


@cache
def curated_contracts() -> list[dict[str, str]]:
    """The source, contract_id and role of each contract of a built-in protocol on pubnet."""
    with Path(__file__).with_name("curated_contracts.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@cache
def built_in_sources() -> dict[str, Source]:
    names = (module.name for module in pkgutil.iter_modules(protocols.__path__, f"{protocols.__name__}."))
    sources = [source for name in names for source in _sources_in(importlib.import_module(name))]
    return {source.name: source for source in sorted(sources, key=lambda source: source.name)}


def _sources_in(found: object) -> list[Source]:
    """The sources that an object is, lists, or (as a module) holds at its top level."""
    if isinstance(found, Source):
        return [found]
    values = list(vars(found).values()) if isinstance(found, ModuleType) else [found]
    members = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
    return [member for member in members if isinstance(member, Source)]


def _plugin_sources(origin: str, found: object) -> list[Source]:
    sources = [source for source in _sources_in(found) if source not in built_in_sources().values()]
    if not sources:
        raise UserError(f"Plug-in {origin} defines no source. Assign a Source(...) to a top-level name.")
    return sources


@cache
def _entry_points() -> list[importlib.metadata.EntryPoint]:
    return sorted(importlib.metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)


def _installed_sources() -> Iterator[tuple[str, list[Source]]]:
    for entry_point in _entry_points():
        with _reported(entry_point.value):
            found = entry_point.load()
        yield entry_point.value, _plugin_sources(entry_point.value, found)


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read plug-in {path}: {error.strerror}.") from error


@cache
def _file_sources(path: str, text: bytes) -> list[Source]:
    """Run the very text that is fingerprinted; an import could pick up stale bytecode instead."""
    module = ModuleType(f"stellar_completeness_plugin_{hashlib.sha256(text).hexdigest()[:16]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    with _reported(path):
        exec(compile(text, path, "exec"), vars(module))
    return _plugin_sources(path, module)


@contextmanager
def _reported(origin: str) -> Iterator[None]:
    """Turn whatever a plug-in raises while it loads into one message, with its line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == origin
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise UserError(f"Plug-in {origin}{place} failed to load: {type(error).__name__}: {error}") from error
