"""Writes a part's Parquet files out of readers' sight, then moves them into the lake."""

import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.parquet as pq

from stellar_completeness.lake.tables import SCHEMAS, PartName

DRAFTS = ".loading"
# A whole part, laid out as in the lake. If a load is killed while it moves one, the next load goes on.
_READY = "ready"

_ROW_GROUP_BYTES = 16 * 2**20


class Draft:
    """A part being written. It may hold any of the tables, with any columns."""

    def __init__(self, lake: Path) -> None:
        self._lake = lake
        self._folder = Path(mkdtemp(dir=lake / DRAFTS))
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._pending: dict[str, list[pa.RecordBatch]] = {table: [] for table in SCHEMAS}
        self._pending_bytes = dict.fromkeys(SCHEMAS, 0)

    def add(self, batches: Mapping[str, pa.RecordBatch]) -> None:
        for table, batch in batches.items():
            if batch.num_rows:
                self._pending[table].append(batch)
                # A slice keeps its whole batch in memory, so that is what counts.
                self._pending_bytes[table] += batch.get_total_buffer_size()
                if self._pending_bytes[table] >= _ROW_GROUP_BYTES:
                    self._write_row_group(table)

    def finish(self) -> None:
        for table in SCHEMAS:
            if self._pending[table]:
                self._write_row_group(table)
        for writer in self._writers.values():
            writer.close()

    def publish(self, first: int, last: int) -> dict[str, Path]:
        """Under a name that is free. Returns each table's new file."""
        names = (PartName(first, last, f"-{number}" if number else "") for number in count())
        name = next(
            name for name in names if not any(name.path(self._lake, t).exists() for t in self._writers)
        )
        for table in self._writers:
            move_into_place(self._folder / f".{table}", name.path(self._folder, table))
        self._folder.rename(self._lake / DRAFTS / _READY)
        publish_ready(self._lake)
        return {table: name.path(self._lake, table) for table in self._writers}

    def _write_row_group(self, table: str) -> None:
        rows = pa.Table.from_batches(self._pending[table])
        if table not in self._writers:
            self._writers[table] = open_writer(self._folder / f".{table}", rows.schema)
        self._writers[table].write_table(rows, row_group_size=rows.num_rows)
        self._pending[table], self._pending_bytes[table] = [], 0


def publish_ready(lake: Path) -> None:
    """The `ledgers` file goes last, since readers take no row whose ledger is not there."""
    ready = lake / DRAFTS / _READY
    for table in reversed(SCHEMAS):
        for path in sorted((ready / table).glob("*/*")):
            if not (target := lake / path.relative_to(ready)).exists():
                move_into_place(path, target)
    shutil.rmtree(ready, ignore_errors=True)


def open_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Readers prune only by ledger, and only contract ids repeat enough to repay a dictionary."""
    return pq.ParquetWriter(
        path,
        schema,
        compression="lz4",
        use_dictionary=["contract_id"],
        write_statistics=["ledger_sequence"],
        store_schema=False,
    )


def move_into_place(draft: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(target)
