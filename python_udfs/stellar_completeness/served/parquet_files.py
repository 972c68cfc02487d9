"""A served table in Parquet files. Left alone, DuckDB would cast every part to the types of the first."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from stellar_completeness.engines.duckdb_text import identifier, parquet_reader, text
from stellar_completeness.errors import UserError
from stellar_completeness.served.listing import Part
from stellar_completeness.served.tables import (
    Kinds,
    Row,
    described,
    first_rows,
    no_column,
    select_list,
    spelling,
)

WIDEST_DECIMAL = 38
# The type of a column that its writer saw only nulls in.
UNTYPED = '"NULL"'
INTEGER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
DECIMAL = re.compile(r"DECIMAL\((\d+),(\d+)\)")


@dataclass(frozen=True)
class TypedPart:
    part: Part
    types: dict[str, str]


class ParquetTable:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._listed = parts
        self._typed: list[TypedPart] = []

    def columns(self, cursor: DuckDBPyConnection, wanted: Collection[str]) -> dict[str, str]:
        names: dict[str, str] = {}
        for each in self._parts(cursor):
            for name in (*each.types, *each.part.partition):
                names.setdefault(name.lower(), name)
        found = {name: self._types_of(cursor, name) for name in names.values()}
        return {name: _common_type(types) or next(iter(types)) for name, types in found.items()}

    def types(self, cursor: DuckDBPyConnection, kinds: Kinds) -> dict[str, str]:
        return {name: self._exact_type(cursor, name) for name in kinds}

    def sample(self, cursor: DuckDBPyConnection, limit: int) -> list[Row]:
        readable = {}
        for name in self.columns(cursor, ()):
            with suppress(UserError):
                readable[name] = self._exact_type(cursor, name)
        return first_rows(cursor, self.select(cursor, readable), limit)

    def select(self, cursor: DuckDBPyConnection, kinds: Kinds) -> str:
        types, alike = self.types(cursor, kinds), defaultdict(list)
        for each in self._parts(cursor):
            columns = []
            for name, sql_type in types.items():
                is_stored = spelling(name, each.types)
                value = each.part.partition.get(spelling(name, each.part.partition) or "")
                cell = identifier(name) if is_stored else text(value)
                columns.append(f"cast({cell} as {sql_type}) as {identifier(name)}")
            alike[select_list(columns), *each.types.items()].append(each.part.path)
        return "\nunion all\n".join(
            f"select {key[0]} from {parquet_reader(paths)}" for key, paths in alike.items()
        )

    def create(self, cursor: DuckDBPyConnection, name: str, kinds: Kinds) -> None:
        cursor.execute(f"create or replace view {name} as {self.select(cursor, kinds)}")

    def _exact_type(self, cursor: DuckDBPyConnection, name: str) -> str:
        for each in self._parts(cursor):
            if not spelling(name, (*each.types, *each.part.partition)):
                raise no_column(each.part.path, name, each.types)
        types = self._types_of(cursor, name)
        for sql_type, path in types.items():
            if (decimal := DECIMAL.fullmatch(sql_type)) and int(decimal[1]) > WIDEST_DECIMAL:
                raise UserError(
                    f"{path}, column {name}: a {sql_type} could be read only as a float. Export it as text."
                )
        if not (common := _common_type(types)):
            found = ", ".join(f"{sql_type} in {path}" for sql_type, path in types.items())
            raise UserError(f"Column {name} is {found}. Give it one type in every file of the table.")
        return common

    def _types_of(self, cursor: DuckDBPyConnection, name: str) -> dict[str, Path]:
        """Each type that the column has, with the first file that gives it that type."""
        types: dict[str, Path] = {}
        for each in self._parts(cursor):
            if column := spelling(name, each.types):
                types.setdefault(each.types[column], each.part.path)
            elif key := spelling(name, each.part.partition):
                types.setdefault(_partition_type(each.part.partition[key]), each.part.path)
        # Folder names are text, so those that look like numbers can stay so beside those that do not.
        if "VARCHAR" in types and not any(spelling(name, each.types) for each in self._parts(cursor)):
            return {"VARCHAR": types["VARCHAR"]}
        return {sql_type: path for sql_type, path in types.items() if sql_type != UNTYPED} or {
            "VARCHAR": types[UNTYPED]
        }

    def _parts(self, cursor: DuckDBPyConnection) -> list[TypedPart]:
        if not self._typed:
            known: dict[tuple[object, ...], dict[str, str]] = {}
            filled, empty = list[TypedPart](), list[TypedPart]()
            for part in self._listed:
                try:
                    footer = pq.read_metadata(pa.OSFile(str(part.path)))
                except (OSError, pa.ArrowException) as error:
                    raise UserError(f"{part.path} cannot be read as Parquet: {error}") from None
                leaves = list(footer.schema)
                shape = tuple(
                    (leaf.path, leaf.physical_type, str(leaf.logical_type), leaf.max_repetition_level)
                    for leaf in leaves
                )
                if shape not in known:
                    known[shape] = _stored_types(cursor, part.path, leaves)
                (filled if footer.num_rows else empty).append(TypedPart(part, known[shape]))
            self._typed = filled or empty[:1]
        return self._typed


def _stored_types(cursor: DuckDBPyConnection, path: Path, leaves: list[pq.ColumnSchema]) -> dict[str, str]:
    types = described(cursor, parquet_reader([path]))
    for leaf in leaves:
        column = leaf.path if leaf.path in types else leaf.path.partition(".")[0]
        if leaf.logical_type.type == "DECIMAL" and leaf.precision > WIDEST_DECIMAL:
            types[column] = f"DECIMAL({leaf.precision},{leaf.scale})"
        elif str(leaf.logical_type) == "Null" and leaf.path in types:
            types[column] = UNTYPED
    return types


def _partition_type(value: str | None) -> str:
    if value is None:
        return UNTYPED
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value):
        return "BIGINT"
    return "DATE" if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value) else "VARCHAR"


def _common_type(types: Collection[str]) -> str | None:
    """A type that holds every value of each of these exactly."""
    if len(types) == 1:
        return next(iter(types))
    if all(map(INTEGER.fullmatch, types)):
        return "HUGEINT"
    decimals = [DECIMAL.fullmatch(INTEGER.sub("DECIMAL(20,0)", sql_type)) for sql_type in types]
    if not all(decimals):
        return None
    scale = max(int(decimal[2]) for decimal in decimals if decimal)
    precision = scale + max(int(decimal[1]) - int(decimal[2]) for decimal in decimals if decimal)
    return f"DECIMAL({precision},{scale})" if precision <= WIDEST_DECIMAL else None
