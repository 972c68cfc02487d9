"""A SQLite file that also shows each cell as it is stored, which a verdict has no need of."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from stellar_completeness.engines.duckdb_text import identifier
from stellar_completeness.served.files import ServedFiles
from stellar_completeness.served.listing import survey
from stellar_completeness.served.sides import FileSide
from stellar_completeness.served.sqlite_files import SqliteFile, SqliteTable, _as_text
from stellar_completeness.served.text_files import ROWS_AT_A_TIME
from stellar_completeness.served.text_tables import TextPart, TextTable

# Before a column's name, it names a twin whose cells start with a letter for their type.
AS_STORED = "as stored: "
_TAGS = {int: "i", float: "f", str: "t"}


class SqliteSide(FileSide):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.file = SqliteFile(path)
        self.files = _Files(self.file)


class _Files(ServedFiles):
    def __init__(self, file: SqliteFile) -> None:
        super().__init__(survey(file.path, False))
        self._tables = {it.name: TextTable([TextPart(_Table(file, it.name), {})]) for it in file.tables()}


class _Table(SqliteTable):
    def names(self, wanted: Collection[str]) -> list[str]:
        own = super().names(wanted)
        return [*own, *(AS_STORED + name for name in own)]

    def batches(self, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        columns = ", ".join(f"served.{identifier(name.removeprefix(AS_STORED))}" for name in names)
        with self.file.read(f"select null, {columns} from {identifier(self.name)} as served") as rows:
            while batch := rows.fetchmany(ROWS_AT_A_TIME):
                yield [
                    _as_text([*map(_tagged, cells)] if name.startswith(AS_STORED) else cells)
                    for name, cells in zip(["", *names], zip(*batch, strict=True), strict=True)
                ]


def _tagged(cell: object) -> str | None:
    if cell is None:
        return None
    return f"b{cell.hex()}" if isinstance(cell, bytes) else f"{_TAGS[type(cell)]}{cell}"
