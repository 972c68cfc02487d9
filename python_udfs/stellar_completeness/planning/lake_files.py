"""A lake given as a folder of Parquet files: ours, or an export of StellarIndex's tables."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stellar_completeness.engines.duckdb_text import literal_glob, path_list, text
from stellar_completeness.errors import UserError
from stellar_completeness.lake.manifest import read_manifest
from stellar_completeness.lake.tables import SCHEMAS
from stellar_completeness.layouts.schema import LAST_LEDGER
from stellar_completeness.settings.host_limits import require_readable

STELLARINDEX_TABLES = (
    "ledgers",
    "transactions",
    "operations",
    "operation_results",
    "contract_events",
    "ledger_entry_changes",
)


def open_lake_folder(folder: Path) -> dict[str, Any]:
    """The lake's format, what its manifest says, and a view for each of its tables."""
    if (folder / "lake.json").is_file():
        manifest = read_manifest(folder)
        return {
            "format": "parquet",
            "passphrase": manifest.network_passphrase,
            "loaded_to": manifest.loaded_to,
            "files": {table: {"kind": "view", "select": _select_own(folder, table)} for table in SCHEMAS},
        }
    exported = {table: files for table in STELLARINDEX_TABLES if (files := _files_of(folder, table))}
    if "ledgers" not in exported:
        found = "holds neither lake.json nor ledgers.parquet" if folder.is_dir() else "is not a folder"
        raise UserError(f"--lake {folder} {found}. Make a lake with `stellar-completeness load`.")
    views = {
        table: {"kind": "view", "select": f"select * from read_parquet({path_list(files)})"}
        for table, files in exported.items()
    }
    return {"format": "stellarindex", "files": views}


def _select_own(folder: Path, table: str) -> str:
    # DuckDB guesses a table's size from its first file. The empty one for ledger 0 would have it hash the
    # larger side of every join.
    files = "*/*[!0-]*.parquet"
    if next((folder / table).glob(files), None):
        pattern = text(f"{literal_glob(folder / table)}/{files}")
        return f"select * from read_parquet({pattern}, hive_partitioning = true)"
    # Every file is gone, which is a hole like any other.
    columns = ", ".join(f"cast(null as {_type_name(field.type)}) as {field.name}" for field in SCHEMAS[table])
    return f"select {columns}, 0 as ledger_range where false"


def _type_name(kind: pa.DataType) -> str:
    return f"{kind.value_type}[]" if pa.types.is_list(kind) else str(kind)


def _files_of(folder: Path, table: str) -> list[Path]:
    return sorted([*folder.glob(f"{table}.parquet"), *(folder / table).rglob("*.parquet")])


def list_lake_files(folders: pa.Array) -> pa.Array:
    for folder in folders.to_pylist():
        require_readable(folder)
    tables = {*SCHEMAS, *STELLARINDEX_TABLES}
    listings = [
        [_describe(file) for table in tables for file in _files_of(Path(folder), table)]
        for folder in folders.to_pylist()
    ]
    kind = pa.struct({"first_ledger": pa.int64(), "last_ledger": pa.int64(), "change_key": pa.string()})
    return pa.array(listings, pa.list_(kind))


def _describe(file: Path) -> tuple[int, int, str]:
    """The ledgers come from the file's own statistics, not its name. An edit cannot keep its ctime."""
    status = file.stat()
    try:
        metadata = pq.read_metadata(file)
    except pa.ArrowInvalid as error:
        raise UserError(
            f"{file} is not a whole Parquet file. Delete it and load its ledgers again."
        ) from error
    bounds = []
    paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
    column = next(
        (index for index, path in enumerate(paths) if path in ("ledger_sequence", "ledger_seq")), None
    )
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        if group.num_rows:
            known = None if column is None else group.column(column).statistics
            bounds += [known.min, known.max] if known and known.has_min_max else [0, LAST_LEDGER]
    key = f"{file}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return min(bounds, default=0), max(bounds, default=0), key
