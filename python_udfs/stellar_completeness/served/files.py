"""Served tables given as a folder of CSV or Parquet files: the SQL with which DuckDB opens each."""

from collections.abc import Mapping
from pathlib import Path

import duckdb

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS, identifier, path_list, text
from stellar_completeness.errors import UserError
from stellar_completeness.served.cells import NULL_SPELLINGS
from stellar_completeness.served.csv_files import open_csv

TEXT_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".csv.zst")
SQL_TYPES = {
    "integer": "hugeint",
    "wide_integer": "bignum",
    "time": "timestamptz",
    "boolean": "boolean",
    "float": "double",
}
# DuckDB's own casts would round 1.5 and 1e3, so they get only the cells that pass these tests.
PLAINLY_SPELLED = {
    **dict.fromkeys(("integer", "wide_integer"), "ltrim({0}, '0123456789') = ''"),
    "time": "{0} like '____-__-_____:__:__%' and try_cast({0} as timestamptz) is not null",
}


def open_served_files(
    folder: Path, wanted: Mapping[str, Mapping[str, str | None]]
) -> dict[str, dict[str, str]]:
    """For each wanted table that is there, a view over Parquet or a table to import from CSV.

    `wanted` gives, per table, the words that the layout uses on it, with their type where it is known.
    """
    if not folder.is_dir():
        raise UserError(
            f"--served {folder} is not a folder. It should hold a file per table, such as trades.csv."
        )
    entries = sorted(folder.iterdir())
    opened = {}
    with duckdb.connect(config=NO_DOWNLOADS) as connection:
        for table, columns in wanted.items():
            files = _files_of(table, entries)
            if not files:
                continue
            if files[0].name.lower().endswith(".parquet"):
                opened[table] = {"kind": "view", "select": f"select * from read_parquet({path_list(files)})"}
            else:
                selects = (_select_csv(connection, file, columns) for file in files)
                opened[table] = {"kind": "table", "select": "\nunion all by name\n".join(selects)}
    return opened


def _files_of(table: str, entries: list[Path]) -> list[Path]:
    endings = (".parquet", *TEXT_ENDINGS)
    names = {table.lower() + ending for ending in ("", *endings)}
    found = [entry for entry in entries if entry.name.lower() in names]
    if len(found) > 1:
        raise UserError(f"Served table {table} is there twice: {found[0]} and {found[1]}. Keep one.")
    files = sorted(found[0].rglob("*")) if found and found[0].is_dir() else found
    files = [file for file in files if file.name.lower().endswith(endings) and not file.name.startswith(".")]
    if len({file.name.lower().endswith(".parquet") for file in files}) > 1:
        raise UserError(f"{found[0]} holds both CSV and Parquet files. Keep one kind.")
    return files


def _select_csv(connection: duckdb.DuckDBPyConnection, file: Path, wanted: Mapping[str, str | None]) -> str:
    """Every cell is read as text and then converted exactly, so no amount passes through a float."""
    opened = open_csv(connection, file, wanted)
    columns = []
    for name, cell in opened.cells.items():
        kind = wanted.get(name, "string") or ("integer" if name in opened.whole_numbers else "text")
        columns.append(
            f"{_converted(cell, kind, opened.delimiter, f'{file}, column {name}')} as {identifier(name)}"
        )
    is_filled = f"trim(concat({', '.join(opened.cells.values())})) <> ''"
    return f"select {', '.join(columns)}\nfrom {opened.reader}\nwhere {is_filled}"


def _converted(cell: str, kind: str, delimiter: str, place: str) -> str:
    if kind in ("string", "json"):
        return cell
    value = f"case when trim({cell}) not in ({', '.join(map(text, NULL_SPELLINGS))}) then trim({cell}) end"
    if kind in PLAINLY_SPELLED:
        other = f"stellar_read_cells('{kind}', {cell}, {text(delimiter)}, {text(place)})"
        value = (
            f"case when {cell} is null or {PLAINLY_SPELLED[kind].format(cell)} then {cell} else {other} end"
        )
    return f"cast({value} as {SQL_TYPES[kind]})" if kind in SQL_TYPES else value
