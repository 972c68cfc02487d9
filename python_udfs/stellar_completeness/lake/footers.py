"""Our lake's Parquet files. Their ledgers are told by their statistics, never by their names or folders."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from stellar_completeness.errors import UserError
from stellar_completeness.lake.listing import File, list_files
from stellar_completeness.lake.spans import LAST_LEDGER, Span, merged, runs_of
from stellar_completeness.lake.tables import LATER_COLUMNS, SCHEMAS, named_span
from stellar_completeness.xdr.buffers import numbers

SEQUENCE = "ledger_sequence"


class Damaged(UserError):
    pass


class Group(NamedTuple):
    """A row group."""

    first: int
    last: int
    file: File
    number: int
    rows: int
    size: int


def table_files(lake: Path, table: str) -> list[File]:
    """A table whose folder is gone has no rows."""
    files = list_files(lake / table) if (lake / table).is_symlink() or (lake / table).exists() else ()
    return sorted(file for file in files if file.path.endswith(".parquet"))


@lru_cache(maxsize=2**19)
def groups_of(file: File) -> tuple[Group, ...]:
    """Those that hold a row of some ledger."""
    groups = []
    with opened(file) as parquet:
        paths = [column.path for column in parquet.schema]
        if SEQUENCE not in paths:
            raise ValueError(f"it has no column {SEQUENCE}")
        for number in range(parquet.num_row_groups):
            group = parquet.metadata.row_group(number)
            known = group.column(paths.index(SEQUENCE)).statistics
            if known and known.has_min_max and type(known.min) is int:
                bounds = [known.min, known.max]
            else:
                bounds = np.sort(sequences_of(_read(parquet, number, "ledgers", [SEQUENCE]))).tolist()
            if group.num_rows and bounds and max(bounds[0], 1) <= min(bounds[-1], LAST_LEDGER):
                span = max(bounds[0], 1), min(bounds[-1], LAST_LEDGER)
                groups.append(Group(*span, file, number, group.num_rows, group.total_byte_size))
    return tuple(groups)


def read_group(group: Group, table: str, columns: Sequence[str]) -> pa.RecordBatch:
    """These columns, of which the first is the ledger's, in the table's own types and in order of ledger."""
    with opened(group.file) as parquet:
        rows = _read(parquet, group.number, table, columns)
        sequences = sequences_of(rows)
        if (np.diff(sequences) < 0).any():
            rows, sequences = rows.sort_by(SEQUENCE), np.sort(sequences)
        ledgers = sequences.clip(1, LAST_LEDGER)
        if len(ledgers) and (ledgers[0] < group.first or ledgers[-1] > group.last):
            raise ValueError("it holds other ledgers than its statistics say")
    return rows


def sequences_of(rows: pa.RecordBatch) -> NDArray[np.int64]:
    return numbers(rows[SEQUENCE])


def held_spans(groups: Sequence[Group]) -> list[Span]:
    """From the groups of `ledgers`."""
    whole = [group[:2] for group in groups if group.rows == group.last - group.first + 1]
    others = (group for group in groups if group.rows != group.last - group.first + 1)
    parts = (runs_of(sequences_of(read_group(group, "ledgers", [SEQUENCE]))) for group in others)
    return merged([*whole, *(span for spans in parts for span in spans)])


@contextmanager
def opened(file: File) -> Iterator[pq.ParquetFile]:
    """What was read may be used once this has ended."""
    try:
        with pa.OSFile(file.path) as source:
            try:
                yield pq.ParquetFile(source)
            finally:
                file.check(source.fileno())
    except FileNotFoundError:
        raise file.changed() from None
    except PermissionError as error:
        raise UserError(f"Cannot read {file.path}: {error}") from None
    except (OSError, ValueError, NotImplementedError, pa.ArrowTypeError) as error:
        span = named_span(file.name)
        advice = (
            "Load ledgers {} to {} again".format(*span) if span else "Delete it, and load its ledgers again"
        )
        raise Damaged(f"{file.path} is damaged ({error}). {advice} with --replace.") from None


def _read(parquet: pq.ParquetFile, number: int, table: str, columns: Sequence[str]) -> pa.RecordBatch:
    """A row with no ledger belongs to none, so it is left out."""
    held = parquet.read_row_group(number, columns, use_threads=False)
    schema, arrays = pa.schema(map(SCHEMAS[table].field, columns)), []
    for field in schema:
        if held.column_names.count(field.name) == 1:
            column = held[field.name]
            array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
            arrays.append(array if array.type == field.type else array.cast(field.type))
        elif field.name in LATER_COLUMNS:
            arrays.append(pa.nulls(held.num_rows, field.type))
        else:
            raise ValueError(f"it has no column {field.name}")
    rows = pa.RecordBatch.from_arrays(arrays, schema=schema)
    return rows.filter(arrays[0].is_valid()) if arrays[0].null_count else rows
