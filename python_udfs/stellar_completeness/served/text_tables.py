"""A served table whose cells have no fixed type. The columns that are read are imported once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from stellar_completeness.engines.duckdb_text import identifier, text
from stellar_completeness.served.conversions import READINGS, converted, reading_of
from stellar_completeness.served.csv_files import CsvFile
from stellar_completeness.served.json_files import JsonFile
from stellar_completeness.served.tables import Kinds, Row, no_column, select_list, spelling
from stellar_completeness.served.text_files import TextFile

SAMPLE_ROWS = 2048
INSERT_BYTES = 2**25


@dataclass(frozen=True)
class TextPart:
    file: TextFile
    partition: Mapping[str, str | None]


class TextTable:
    def __init__(self, parts: Sequence[TextPart]) -> None:
        self._parts = parts
        self._json_files = [part.file for part in parts if isinstance(part.file, JsonFile)]
        self._first: dict[str, list[object]] | None = None
        self._keys: list[str] | None = None

    @property
    def has_optional_keys(self) -> bool:
        return bool(self._json_files)

    def columns(self, cursor: DuckDBPyConnection, wanted: Collection[str]) -> dict[str, str]:
        first = self._first_cells(wanted)
        names = [name for part in self._parts for name in (*(part.file.names(wanted) or ()), *part.partition)]
        if self._json_files and not {name.lower() for name in first}.issuperset(wanted):
            if self._keys is None:
                self._keys = [key for file in self._json_files for key in file.keys(cursor)]
            # With no rows, no key can be said to be absent.
            names += self._keys or wanted
        spelled: dict[str, str] = {}
        for name in (*first, *names):
            spelled.setdefault(name.lower(), name)
        return {name: READINGS[reading_of(None, first.get(name, []))][0] for name in spelled.values()}

    def types(self, cursor: DuckDBPyConnection, kinds: Kinds) -> dict[str, str]:
        for part in self._parts:
            self._supplied(part, kinds)
        return {name: READINGS[reading][0] for name, reading in self._readings(kinds).items()}

    def sample(self, cursor: DuckDBPyConnection, limit: int) -> list[Row]:
        rows = self._first_rows((), limit)
        empty = dict.fromkeys(name for row in rows for name in row)
        return [empty | row for row in rows]

    def select(self, cursor: DuckDBPyConnection, kinds: Kinds) -> str | None:
        if self._json_files and {"decimal", "json"}.intersection(kinds.values()):
            return None
        selects = []
        for part in self._parts:
            names, columns = self._conversion(part, kinds, has_udf=False)
            if not (cells := part.file.select(cursor, names)):
                return None
            selects.append(f"select {columns} from ({cells})")
        return "\nunion all\n".join(selects)

    def create(self, cursor: DuckDBPyConnection, name: str, kinds: Kinds) -> None:
        types = {column: READINGS[reading][0] for column, reading in self._readings(kinds).items()}
        empty = select_list(f"null::{sql_type} as {identifier(column)}" for column, sql_type in types.items())
        cursor.execute(f"create or replace table {name} as select {empty} limit 0")
        for part in self._parts:
            names, columns = self._conversion(part, kinds, has_udf=True)
            insert = f"insert into {name} select {columns} from"
            if isinstance(part.file, CsvFile) and (select := part.file.select(cursor, names)):
                # What DuckDB's reader refuses is read again, slowly. That copes with mixed line ends, blank
                # lines and long ones, and otherwise names the fault.
                try:
                    cursor.execute(f"{insert} ({select})")
                    continue
                except (duckdb.InvalidInputException, duckdb.IOException) as error:
                    if "UserError" in str(error):
                        raise
            for cells in _gathered(part.file, names):
                cursor.register("cells", cells.combine_chunks()).execute(f"{insert} cells")

    def _conversion(self, part: TextPart, kinds: Kinds, has_udf: bool) -> tuple[list[str], str]:
        """The columns to take from the file, and the select list over them."""
        supplied = self._supplied(part, kinds)
        names = [name for name in kinds if name not in supplied]
        delimiter, columns = part.file.delimiter(_lowered(names)), []
        for name, reading in self._readings(kinds).items():
            cell = text(supplied[name]) if name in supplied else f"cell_{names.index(name)}"
            place = f"{part.file.place}, column {name}"
            if reading not in (kinds[name], "time"):
                place += f" (read as {reading}, like its first rows)"
            sql = converted(cell, reading, delimiter, place, has_udf, is_inferred=kinds[name] is None)
            columns.append(f"{sql} as {identifier(name)}")
        return names, select_list(columns)

    def _supplied(self, part: TextPart, kinds: Kinds) -> dict[str, str | None]:
        """The values that its folders give to the columns that the file lacks."""
        in_folders = {name: key for name in kinds if (key := spelling(name, part.partition))}
        own = part.file.names(_lowered(kinds.keys() - in_folders))
        if own is None:
            own = list(next(part.file.rows(()), ())) if in_folders else []
        elif absent := [name for name in kinds if not spelling(name, own) and name not in in_folders]:
            raise no_column(part.file.place, absent[0], own)
        return {name: part.partition[key] for name, key in in_folders.items() if not spelling(name, own)}

    def _readings(self, kinds: Kinds) -> dict[str, str]:
        first = self._first_cells(_lowered(kinds))
        return {
            name: reading_of(kind, first.get(spelling(name, first) or "", [])) for name, kind in kinds.items()
        }

    def _first_cells(self, wanted: Collection[str]) -> dict[str, list[object]]:
        """Read once, so that the types that are promised are the types that are imported."""
        if self._first is None:
            in_folders = _lowered([key for part in self._parts for key in part.partition])
            rows = self._first_rows(set(wanted) - in_folders, SAMPLE_ROWS)
            rows += [dict(part.partition) for part in self._parts]
            names = dict.fromkeys(name for row in rows for name in row)
            self._first = {name: [row.get(name) for row in rows] for name in names}
        return self._first

    def _first_rows(self, wanted: Collection[str], limit: int) -> list[Row]:
        found: list[Row] = []
        for part in self._parts:
            with closing(part.file.rows(wanted)) as rows:
                for row in islice(rows, limit - len(found)):
                    found.append(row | {k: v for k, v in part.partition.items() if not spelling(k, row)})
        return found


def _lowered(names: Collection[str]) -> set[str]:
    return {name.lower() for name in names}


def _gathered(file: TextFile, names: Sequence[str]) -> Iterator[pa.Table]:
    """Its cells, in pieces that are worth a statement."""
    columns, batches, size = ["nothing", *(f"cell_{number}" for number in range(len(names)))], [], 0
    for arrays in file.batches(names):
        batches.append(pa.record_batch(arrays, columns))
        if (size := size + batches[-1].nbytes) > INSERT_BYTES:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
    if batches:
        yield pa.Table.from_batches(batches)
