"""Which files make up each table of a folder. The files that are listed here are the files that are read."""

import hashlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from urllib.parse import unquote

from stellar_completeness.errors import UserError

FORMATS = {
    **dict.fromkeys(("csv", "tsv"), "CSV"),
    **dict.fromkeys(("jsonl", "ndjson", "json"), "JSON"),
    "parquet": "Parquet",
}
ENDING = re.compile(rf"(?:\.(?:snappy|gz|gzip|zstd))?\.(parquet)$|\.({'|'.join(FORMATS)})(?:\.gz|\.zst)?$")
READABLE = "CSV, TSV or JSON lines (plain, .gz or .zst), or Parquet"
# What stellar-etl calls each export, and the table of Hubble that it fills.
HUBBLE_TABLES = {
    **{name: f"history_{name}" for name in ("ledgers", "transactions", "operations", "effects", "trades")},
    "assets": "history_assets",
    "contract_events": "history_contract_events",
    "token_transfer": "token_transfers_raw",
}
EXPORT = re.compile(r"(?:\d+-\d+-|exported_)([a-z_]+)(\.txt(?:\.gz|\.zst)?$)?")
NO_PARTITION = ("__HIVE_DEFAULT_PARTITION__", "NULL")
CLOCK_STEP_SECONDS = 0.02
SQLITE = b"SQLite format 3\0"

_held_open: dict[Path, FileIO] = {}


@dataclass(frozen=True)
class Part:
    path: Path
    format: str
    # From the folders named `key=value` between the table's own folder and this file.
    partition: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    place: Path
    format: str | None  # of a file that is a whole database
    change_key: str
    tables: dict[str, list[Part]] = field(default_factory=dict)
    # Why each other table cannot be read. That is an error only for a run that needs it.
    unreadable: dict[str, str] = field(default_factory=dict)


def survey(place: Path, as_one_table: bool) -> Contents:
    try:
        # A database's log is beside the file itself, and not beside a link to it.
        if place.is_file() and (header := database_header(file := place.resolve())):
            database = "SQLite" if header.startswith(SQLITE) else "DuckDB"
            return Contents(file, database, _change_key([file], _logs(file)))
        is_one_table = as_one_table or not place.is_dir()
        tables, unreadable = _list_tables([place] if is_one_table else _visible_entries(place))
        if is_one_table and unreadable:
            raise UserError(*unreadable.values())
        files = [part.path for parts in tables.values() for part in parts]
        return Contents(place, None, _change_key(files, unreadable), tables, unreadable)
    except OSError as error:
        raise UserError(_cannot_read(error)) from None


def _cannot_read(error: OSError) -> str:
    return f"{error.filename} cannot be read: {error.strerror}."


def database_header(file: Path) -> bytes:
    """The first bytes of a database file, or none for any other file.

    Closing a file drops every lock that the process has on it, a running read's too. So it is kept open.
    """
    held = _held_open.pop(file, None)
    if not held or not os.path.samestat(os.fstat(held.fileno()), file.stat()):
        held = file.open("rb", buffering=0)
    held.seek(0)
    start = held.read(20)
    if start.startswith(SQLITE) or (start[8:12] == b"DUCK" and b"\0" in start):
        _held_open[file] = held
        return start
    held.close()
    return b""


def _logs(database: Path) -> list[tuple[int, int]]:
    """A reader may touch a write-ahead log, but only a writer changes its length or its contents."""
    logs = []
    for ending in ("-wal", ".wal"):
        with suppress(FileNotFoundError):
            logs.append(Path(f"{database}{ending}").stat())
    _wait_for_a_later_time(logs)
    return [(log.st_size, log.st_mtime_ns) for log in logs if log.st_size]


def _change_key(files: list[Path], other: object) -> str:
    statuses = [file.stat() for file in files]
    _wait_for_a_later_time(statuses)
    stamps = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
    return hashlib.sha256(repr((files, stamps, other)).encode()).hexdigest()[:32]


def _wait_for_a_later_time(statuses: list[os.stat_result]) -> None:
    """File times move in steps. A write that follows our read must not fall in the step that was seen."""
    if any(abs(time.time() - status.st_mtime) < CLOCK_STEP_SECONDS for status in statuses):
        time.sleep(CLOCK_STEP_SECONDS)


def _list_tables(entries: list[Path]) -> tuple[dict[str, list[Part]], dict[str, str]]:
    named = defaultdict(list)
    for entry in entries:
        named[_table_name(entry)].append(entry)
    tables, unreadable = {}, {}
    for name, found in named.items():
        try:
            if parts := _parts_of(name, found):
                tables[name] = parts
        except UserError as error:
            unreadable[name] = str(error)
        except OSError as error:
            unreadable[name] = _cannot_read(error)
    return tables, unreadable


def _visible_entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not _is_hidden(entry))


def _is_hidden(entry: Path) -> bool:
    name = entry.name.lower()
    is_marker = name.startswith("_") and not _format(entry) and entry.is_file()
    return is_marker or name.startswith((".", "~$")) or name in ("thumbs.db", "desktop.ini", "__macosx")


def _format(file: Path) -> str | None:
    if ending := ENDING.search(file.name.lower()):
        return FORMATS[ending[1] or ending[2]]
    export = EXPORT.fullmatch(file.name.lower())
    return "JSON" if export and export[2] else None


def _table_name(entry: Path) -> str:
    name = entry.name.lower()
    if ENDING.search(name):
        name = ENDING.sub("", name)
    elif not entry.is_dir():
        name = name.partition(".")[0]
    export = EXPORT.fullmatch(name)
    if export and (name[0].isdigit() or entry.is_dir() or _format(entry) != "CSV"):
        return HUBBLE_TABLES.get(export[1], export[1] if name[0].isdigit() else name)
    return name


def _parts_of(name: str, entries: list[Path]) -> list[Part]:
    parts = [part for entry in entries for part in _walk(entry, {}, set())]
    if len(entries) > 1 and not all(re.match(r"\d+-\d+-", entry.name) for entry in entries):
        raise UserError(f"Served table {name} is there twice: {entries[0]} and {entries[-1]}. Keep one.")
    if other := next((part for part in parts if part.format != parts[0].format), None):
        raise UserError(
            f"Served table {name} has both {parts[0].format} and {other.format} files: "
            f"{parts[0].path} and {other.path}. Keep one kind."
        )
    return parts


def _walk(entry: Path, partition: dict[str, str | None], seen: set[tuple[int, int]]) -> Iterator[Part]:
    status = entry.stat()
    if entry.is_dir():
        if (status.st_dev, status.st_ino) in seen:
            raise UserError(f"{entry} leads to {entry.resolve()}, which is already part of its table.")
        seen.add((status.st_dev, status.st_ino))
        for child in _visible_entries(entry):
            key, _, value = child.name.partition("=")
            is_partition = "=" in child.name and child.is_dir()
            added = {unquote(key): None if value in NO_PARTITION else unquote(value)} if is_partition else {}
            yield from _walk(child, partition | added, seen)
    elif entry.is_file() and (kind := _format(entry)):
        yield Part(entry, kind, partition)
    else:
        raise UserError(f"{entry} cannot be read as a served table. Move it away, or save it as {READABLE}.")
