"""Opens a CSV file with DuckDB's reader, every cell as text."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from stellar_completeness.engines.duckdb_text import identifier, literal_glob, text
from stellar_completeness.errors import UserError

MOST_TITLE_LINES = 10
# A buffer just above DuckDB's longest line. Its default takes longer to allocate than a small file to read.
OPTIONS = "comment = '', quote = '\"', buffer_size = 2100000"


@dataclass(frozen=True)
class CsvFile:
    reader: str
    delimiter: str
    cells: dict[str, str]  # by name in snake case, the SQL that gives the column
    whole_numbers: set[str]  # the columns that start with nothing else


def open_csv(connection: duckdb.DuckDBPyConnection, file: Path, wanted: Collection[str]) -> CsvFile:
    """The header is the first line that names a wanted column."""
    if not file.stat().st_size:
        raise UserError(f"{file} is empty. A table with no rows still needs its header row.")
    path, mistake = text(literal_glob(file)), None
    for skip in ("", *(f", skip = {count}" for count in range(1, MOST_TITLE_LINES + 1))):
        try:
            ((delimiter, escape, skipped, columns),) = connection.execute(
                f"select Delimiter, Escape, SkipRows, Columns from sniff_csv({path}, {OPTIONS}{skip},"
                " header = true, sample_size = 2048, auto_type_candidates = ['bigint', 'varchar'])"
            ).fetchall()
        except duckdb.Error as error:
            mistake = (
                mistake
                or f"{file} cannot be read as UTF-8 CSV with one kind of line end. {reader_complaint(error)}"
            )
            continue
        names = [re.sub(r"[\s-]+", "_", column["name"].strip().lower()) for column in columns]
        if any(name in wanted for name in names):
            escape = escape.replace("(empty)", '"')
            options = f"{path}, {OPTIONS}, skip = {skipped}, escape = {text(escape)}"
            return _opened(connection, file, options, delimiter, names, columns)
        header = ", ".join(column["name"] for column in columns)[:200]
        mistake = mistake or (
            f"{file} needs a header row that names its columns, and as many cells in every other row "
            f"(a line of spaces has one). The header was taken to be {header!r}."
        )
    raise UserError(mistake)


def _opened(
    connection: duckdb.DuckDBPyConnection,
    file: Path,
    options: str,
    delimiter: str,
    names: list[str],
    columns: list[Any],
) -> CsvFile:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{file} has more than one column named {repeated[0]}.")
    named = dict(zip(names, columns, strict=True))
    types = ", ".join(f"{text(column['name'])}: 'varchar'" for column in columns)
    reader = f"read_csv({options}, auto_detect = false, columns = {{{types}}}"
    # Free text is compared as it stands, so a space after each of the header's separators is part of it.
    (header,) = connection.execute(
        f"from {reader}, delim = {text(delimiter)}, header = false, ignore_errors = true) limit 1"
    ).fetchall()
    is_spaced = all(name and name.startswith(" ") for name in header[1:])
    return CsvFile(
        reader=f"{reader}, delim = {text(delimiter + ' ' * is_spaced)}, header = true)",
        delimiter=delimiter,
        cells={name: identifier(column["name"]) for name, column in named.items()},
        whole_numbers={name for name, column in named.items() if column["type"] == "BIGINT"},
    )


def reader_complaint(error: duckdb.Error) -> str:
    """DuckDB's words, up to its advice on options that our users do not set."""
    lines = re.split(r"\n(?:Possible|The search space|\s+file = )", str(error))[0].splitlines()
    return " ".join(line for line in lines if line and not line.startswith("Original Line"))[:400]
