"""What a lake's files hold, and how a run of ledgers is taken out of them."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.lake.footers import (
    SEQUENCE,
    Damaged,
    Group,
    groups_of,
    held_spans,
    opened,
    read_group,
    table_files,
)
from stellar_completeness.lake.listing import File, list_files
from stellar_completeness.lake.parts import Draft
from stellar_completeness.lake.spans import Span
from stellar_completeness.lake.tables import named_span
from stellar_completeness.xdr.buffers import number_array, numbers, validity


class Held(NamedTuple):
    table: str
    file: File
    first: int
    last: int


def held_ranges(lake: Path | str) -> list[Span]:
    """The runs of ledgers that loads have committed, less those of damaged files."""
    groups: list[Group] = []
    for file in table_files(Path(lake), "ledgers"):
        with suppress(Damaged):
            groups += groups_of(file)
    return held_spans(groups)


class Holdings:
    """The files of some tables. A damaged one is taken to hold what its name says."""

    def __init__(self, lake: Path, tables: Iterable[str]) -> None:
        self._lake = lake
        self._files: dict[str, list[Held]] = {table: [] for table in tables}
        for table in self._files:
            self._note(table, table_files(lake, table))

    def publish(self, draft: Draft, first: int, last: int) -> None:
        for table, path in draft.publish(first, last).items():
            if table in self._files:
                self._note(table, list_files(path))

    def versions(self, first: int, last: int, skips_damage: bool) -> Iterator[tuple[int, bytes, bool]]:
        """The number, hash and `is_soroban_only` of these ledgers, and maybe of their neighbours."""
        for held in self._within(first, last, ["ledgers"]):
            with suppress(Damaged) if skips_damage else nullcontext():
                for group in groups_of(held.file):
                    if group.first <= last and group.last >= first:
                        rows = read_group(group, "ledgers", [SEQUENCE, "ledger_hash", "is_soroban_only"])
                        yield from zip(*(column.to_pylist() for column in rows.columns), strict=True)

    def replace(self, draft: Draft, first: int, last: int) -> None:
        """Every row that stays is in a new file before its old one goes, so a kill leaves at most copies."""
        old = self._within(first, last, self._files)
        around = [(held, span) for held in old for span in ((held.first, first - 1), (last + 1, held.last))]
        kept = [(self._copy(held, *span), *span) for held, span in around if span[0] <= span[1]]
        for piece in [*kept, (draft, first, last)]:
            self.publish(*piece)
        for held in old:
            Path(held.file.path).unlink()
            self._files[held.table].remove(held)

    def _note(self, table: str, files: Iterable[File]) -> None:
        for file in files:
            try:
                bounds = [ledger for group in groups_of(file) for ledger in group[:2]]
            except Damaged:
                if not (bounds := list(named_span(file.name) or ())):
                    raise
            if bounds:
                self._files[table].append(Held(table, file, min(bounds), max(bounds)))

    def _within(self, first: int, last: int, tables: Iterable[str]) -> list[Held]:
        return [
            held
            for table in tables
            for held in self._files[table]
            if held.first <= last and held.last >= first
        ]

    def _copy(self, held: Held, first: int, last: int) -> Draft:
        """With all of the file's columns, which may be those of an earlier format or the user's own."""
        draft = Draft(self._lake)
        for batch in _rows_within(held.file, first, last):
            draft.add({held.table: batch})
        draft.finish()
        return draft


def _rows_within(file: File, first: int, last: int) -> Iterator[pa.RecordBatch]:
    with opened(file) as parquet:
        for batch in parquet.iter_batches(16384, use_threads=False):
            column = batch[SEQUENCE].cast(pa.int64())
            yield batch.filter(
                number_array(validity(column) & (first <= numbers(column)) & (numbers(column) <= last))
            )
