"""Opens the lake that a run is told of, whatever its kind."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from stellar_completeness.chain.networks import passphrase_of
from stellar_completeness.engines.duckdb_text import path_list
from stellar_completeness.engines.introspection import Ask, check_row_policies, find_tables
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import LAST_LEDGER
from stellar_completeness.layouts.sql.dialects import Dialect
from stellar_completeness.settings.hidden import hide, reveal
from stellar_completeness.settings.variables import Settings
from stellar_completeness.staging.relations import NEEDS, Need

if TYPE_CHECKING:
    from stellar_completeness.staging.stores import Ledgers

STELLARINDEX_TABLES = (
    *("ledgers", "transactions", "operations", "operation_results"),
    *("contract_events", "ledger_entry_changes"),
)
OFFERED: dict[str, tuple[Need, ...]] = {
    "parquet": NEEDS,
    "ledgers": NEEDS,
    "stellarindex": ("trades", "calls", "changed_keys", "events"),
    "ingest_log": ("events",),
}
Piece = tuple[int, int, str]


@dataclass
class Lake:
    name: str
    format: str
    passphrase: str | None = None
    is_remote: bool = False
    # For a lake that SQL stages: each table's relation and columns.
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    # For one that Python stages: what it says of its own end.
    witnesses: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_staged_in_sql(self) -> bool:
        return self.format in ("stellarindex", "ingest_log")


# The pieces of the files that the plan listed, which are the files that the run reads.
_pieces: list[Piece] = []


def open_lake(settings: Settings, dialect: Dialect, ask: Ask) -> Lake:
    if dialect.name != "duckdb":
        return _in_database(settings, dialect, ask)
    folder = Path(settings.lake).resolve()
    is_export = (
        "://" not in settings.lake and not (folder / "lake.json").exists() and _files_of(folder, "ledgers")
    )
    lake = _exported(folder) if is_export else _in_files(settings)
    if (sampled := settings.sampled_ledgers) is not None:
        _pieces[:] = [(it, it, key) for low, high, key in _pieces for it in sampled if low <= it <= high]
    if settings.lake_format not in (None, lake.format):
        raise UserError(f"The lake {lake.name} is of the format {lake.format}, not {settings.lake_format}.")
    return lake


def list_lake_pieces(range_size: pa.Array, first: pa.Array, last: pa.Array) -> pa.Array:
    """The stored pieces between two ledgers, cut into ranges. A key changes whenever its piece may have."""
    columns = (column.to_pylist() for column in (range_size, first, last))
    listings = [
        [
            (start, max(low, start), min(high, start + size - 1), key)
            for low, high, key in _pieces
            for start in range(max(low, lowest) // size * size, min(high, highest) + 1, size)
        ]
        for size, lowest, highest in zip(*columns, strict=True)
    ]
    numbers = dict.fromkeys(("range_start", "first_ledger", "last_ledger"), pa.int64())
    return pa.array(listings, pa.list_(pa.struct({**numbers, "change_key": pa.string()})))


def _in_database(settings: Settings, dialect: Dialect, ask: Ask) -> Lake:
    if settings.lake_format == "parquet" or "/" in settings.lake:
        raise UserError(
            "Files, buckets and RPC are judged on DuckDB, which can read served tables in this database by "
            "their URL. Here, `lake` names the schema that holds a lake's tables."
        )
    found = find_tables(
        dialect, ask, settings.lake, [*STELLARINDEX_TABLES, "ledger_ingest_log", "soroban_events"]
    )
    has_only_log = dialect.name == "postgres" and "ledgers" not in found and "ledger_ingest_log" in found
    lake_format = settings.lake_format or ("ingest_log" if has_only_log else "stellarindex")
    found = {
        name: table
        for name, table in found.items()
        if (name in STELLARINDEX_TABLES) == (lake_format != "ingest_log")
    }
    check_row_policies(dialect, ask, [table.relation for table in found.values()])
    tables = {
        name: {"relation": it.relation, "columns": [*map(str.lower, it.types)]} for name, it in found.items()
    }
    return Lake(settings.lake, lake_format, tables=tables)


def _in_files(settings: Settings) -> Lake:
    from stellar_completeness.staging.handover import open_for_run

    is_url = "://" in settings.lake
    name = hide("lake", settings.lake) if is_url else str(Path(settings.lake).resolve())
    passphrase = settings.network and passphrase_of(settings.network)
    ledgers = open_for_run(reveal("lake", name) if is_url else name, passphrase, settings)
    _pieces[:] = ledgers.pieces()
    witnesses: list[dict[str, Any]] = [{"witness": "load", "last_ledger": ledgers.loaded_to}]
    if not isinstance(settings.to_ledger, int):
        last = ledgers.last_ledger(settings.from_ledger)
        end = {"last_ledger": last, "closed_at": last and ledgers.closed_at(last)}
        witnesses += [
            {"witness": "lake", **end},
            *([{"witness": "newest", **end}] if ledgers.is_remote else []),
        ]
    if since := settings.since_time:
        witnesses.append({"witness": "since", "first_ledger": _last_before(ledgers, since, settings)})
    return Lake(name, ledgers.format, ledgers.passphrase, ledgers.is_remote, witnesses=witnesses)


def _last_before(ledgers: "Ledgers", time: int, settings: Settings) -> int | None:
    """A window that follows the chain moves by whole ranges, so it seldom needs a search."""
    if settings.is_following and (first := settings.from_ledger):
        range_last = first - first % settings.range_size + settings.range_size - 1
        if range_last > (ledgers.last_ledger(first) or 0) or (ledgers.closed_at(range_last) or 0) >= time:
            return first - 1
    return ledgers.last_closed_before(time)


def _exported(folder: Path) -> Lake:
    """StellarIndex's tables as Parquet files."""
    lake, pieces = Lake(str(folder), "stellarindex"), []
    for table in STELLARINDEX_TABLES:
        described = {file: _describe(file) for file in _files_of(folder, table)}
        if described:
            files = path_list(described).replace("', '", "',\n    '")
            lake.tables[table] = {
                "relation": f"read_parquet({files}, hive_partitioning = false, union_by_name = true)",
                "columns": sorted(set.intersection(*(columns for _, columns in described.values()))),
            }
            pieces += [piece for piece, _ in described.values()]
    _pieces[:] = pieces
    return lake


def _files_of(folder: Path, table: str) -> list[Path]:
    files, seen = [file for file in [folder / f"{table}.parquet"] if file.is_file()], set()
    for parent, folders, names in os.walk(folder / table, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
        else:
            seen.add(real)
            files += [Path(parent, name) for name in names if name.endswith(".parquet")]
    return sorted(files)


def _describe(file: Path) -> tuple[Piece, set[str]]:
    """The ledgers come from the file's own statistics, not its name. An edit cannot keep its ctime."""
    status = file.stat()
    try:
        metadata = pq.read_metadata(file)
    except pa.ArrowInvalid as error:
        raise UserError(f"{file} is not a whole Parquet file. Export its ledgers again.") from error
    paths = [metadata.schema.column(index).path.lower() for index in range(metadata.num_columns)]
    bounds = []
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        if group.num_rows:
            known = group.column(paths.index("ledger_seq")).statistics if "ledger_seq" in paths else None
            bounds += [int(known.min), int(known.max)] if known and known.has_min_max else [0, LAST_LEDGER]
    key = f"{file}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return (min(bounds, default=0), max(bounds, default=0), key), {path.partition(".")[0] for path in paths}
