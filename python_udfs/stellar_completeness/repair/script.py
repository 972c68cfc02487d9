"""Writes `repair.sql`, one target at a time."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

from stellar_completeness.repair.columns import Cell
from stellar_completeness.repair.differences import Differences
from stellar_completeness.repair.inverse import Inverse, RightRow
from stellar_completeness.repair.literals import comment
from stellar_completeness.repair.served import cells_of
from stellar_completeness.repair.spellings import Unwritable
from stellar_completeness.repair.statements import HOW_TO_APPLY, OPENINGS, Listed, Statements

ROWS_PER_STATEMENT = 500
# Each wrong row in each stored form, beside the right row that it becomes; then the other right rows.
_CHANGES = """
    select wrong.*, stored.cells, lacking.ledger_sequence, lacking.row_text,
        closed_at, contract_id, copy_number
    from wrong
    left join (select distinct * from stored) as stored using (ledger_sequence, row_text)
    left join pairs on wrong.row_id = wrong_id
    left join lacking on lacking.row_id = lacking_id
    order by wrong.row_id, stored.cells"""
_ADDITIONS = """
    select row_id, ledger_sequence, row_text, closed_at, contract_id, copy_number from lacking
    where row_id not in (select lacking_id from pairs) order by row_id"""


@dataclass
class Tally:
    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    # By the reason why the script cannot mend them, a number of rows, and the first of their ledgers.
    left: Counter[str] = field(default_factory=Counter)
    first_left: dict[str, int] = field(default_factory=dict)

    def leave(self, reason: str, ledger: int, count: int) -> None:
        self.left[reason] += count
        self.first_left.setdefault(reason, ledger)


class Script:
    """All rows are listed before any is changed, and deletes come before inserts that they might block."""

    def __init__(self, body: TextIO, differences: Differences) -> None:
        self.engine: str | None = None
        self._body, self._differences = body, differences
        self._steps: list[tuple[str, str, str]] = []

    def add(self, part: str, inverse: Inverse, has_unplaced_rows: bool, is_shared: bool) -> Tally:
        """`is_shared` if another target may select the same rows."""
        served, table, title = inverse.served, inverse.table, inverse.served.compiled["title"]
        self.engine = str(table.engine)
        self._differences.pair(part, served, has_unplaced_rows)
        is_compared = {f"columns.{inverse.compared[at]['name']}" for at in inverse.stored_in}
        steering = {name for key, read in served.reads.items() if key not in is_compared for _, name in read}
        loose = set(served.read_columns) - steering
        statements = Statements(
            table, self.engine, len(self._steps) + 1, served.read_columns, loose, inverse.place_column
        )
        rows = _Rows(self._body, statements, inverse)
        if served.target.table.joins:
            rows.doubt = "they look surplus, but the fault may be in a joined table"
        elif is_shared:
            rows.doubt = "they look surplus, but may be those of another entry. Give each entry a `filter`"
        if rows.obstacles:
            rows.unfilled = {ledger for _, ledger, *_ in self._differences.rows(_ADDITIONS)}
        self._body.write("\n" + comment(f"{title}: the rows that are wrong, and those that are right"))
        self._body.write(statements.create())
        for _, stored in groupby(self._differences.rows(_CHANGES), lambda row: row[0]):
            rows.change([*stored])
        for row in self._differences.rows(_ADDITIONS):
            rows.add(*row)
        rows.flush()

        identity = self._identity(part, inverse)
        self._body.write(statements.prepare(identity))
        correct = insert = ""
        if rows.tally.updated or rows.tally.deleted:
            correct = "\n" + comment(f"{title}: delete {rows.tally.deleted}, update {rows.tally.updated}")
            correct += statements.correct(rows.listed, identity)
        if rows.added and not rows.obstacles:
            insert = "\n" + comment(f"{title}: insert {rows.added}")
            insert += statements.insert([*inverse.writers], identity)
        elif rows.added:
            insert = "\n" + comment(f"{title}: complete this by hand, since {rows.obstacles}.")
            insert += "".join(map(comment, statements.insert([*inverse.writers], identity).splitlines()))
        self._steps.append((correct, insert, statements.drop()))
        return rows.tally

    def save(self, path: Path, notes: list[str]) -> None:
        engine = str(self.engine)
        promise = "It is one transaction."
        if engine == "clickhouse":
            promise = "ClickHouse has no transactions: if it stops part way, apply it again."
        lines = [
            "Written by stellar-completeness. Read it, apply it, and run `verify` again:",
            f"    {HOW_TO_APPLY[engine].format(path.name)}",
            f"{promise} Applying it twice does no harm.",
            *notes,
        ]
        self._body.seek(0)
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write("".join(map(comment, lines)) + OPENINGS[engine])
            shutil.copyfileobj(self._body, file)
            corrections, inserts, drops = map("".join, zip(*self._steps, strict=True))
            file.write(f"{corrections}{inserts}\n{drops}" + ("" if engine == "clickhouse" else "commit;\n"))

    def _identity(self, part: str, inverse: Inverse) -> list[str]:
        """The fewest columns that tell right rows apart, since the indexer may spell others its own way."""
        compared, stored_in, reads = inverse.compared, inverse.stored_in, inverse.served.reads
        choices: Iterator[list[int]] = (
            [at for at in stored_in if is_chosen(compared[at])]
            for is_chosen in (lambda it: it["is_key"], lambda it: it["type"] not in ("json", "array"))
        )
        chosen = next(
            (it for it in choices if it and self._differences.tells_rows_apart(part, it)), stored_in
        )
        keys = ("filter", "gated_by", inverse.served.target.placed_by)
        scope = {name for key in keys for _, name in reads.get(key, ()) if name in inverse.writers}
        return sorted({stored_in[at] for at in chosen} | scope) or [*inverse.served.read_columns]


class _Rows:
    """Lists one target's rows in the script, and counts them."""

    def __init__(self, body: TextIO, statements: Statements, inverse: Inverse) -> None:
        self._body, self._statements, self._inverse = body, statements, inverse
        self._waiting: dict[str, list[str]] = {"wrong": [], "right": []}
        self.tally, self.listed, self.added = Tally(), Listed(), 0
        # Why no row may be deleted, and the ledgers that lack a row which cannot be inserted.
        self.doubt, self.unfilled = "", set[int]()
        reasons = inverse.insert_obstacles()
        self.obstacles = "; ".join(reasons[:3]) + (f"; and {len(reasons) - 3} more" if reasons[3:] else "")

    def change(self, stored: list[tuple[Any, ...]]) -> None:
        number, ledger, row_text, keep, count, tagged, right_ledger, *right, copy = stored[0]
        if not (ledger or right_ledger):
            return self.tally.leave("they name no ledger, and are like no row that is missing", ledger, count)
        if tagged is None:
            return self.tally.leave("they changed while they were read", ledger, count - keep)
        if self.doubt and count > keep + bool(right_ledger):
            return self.tally.leave(self.doubt, ledger, count - keep)
        if not (keep or right_ledger) and ledger in self.unfilled:
            return self.tally.leave("they may be the rows that cannot be inserted there", ledger, count)
        if right_ledger:
            try:
                texts = self._inverse.texts_of(row_text)
                changes = self._inverse.changes(texts, ledger, self._right(right_ledger, *right))
            except Unwritable as reason:
                return self.tally.leave(str(reason), right_ledger, count)
            old = zip(self._statements.columns, cells_of(tagged), strict=True)
            self._list("right", number, copy, [changes.get(name, cell) for name, cell in old])
            self.listed.changed.update(changes)
            self.listed.has_unplaced_rows |= not ledger
            self.tally.updated += 1
        self.tally.deleted += count - keep - bool(right_ledger)
        self.listed.copies += count - keep if keep else 0
        self.listed.wrong_rows += 0 if keep else len(stored)
        for row in stored:
            self._list("wrong", number, keep, cells_of(row[5]))
        return None

    def add(
        self, number: int, ledger: int, row_text: str, closed_at: int, contract_id: str, copy: int
    ) -> None:
        right, writers = self._right(ledger, row_text, closed_at, contract_id), self._inverse.writers
        try:
            cells = [writers[name](right) if name in writers else None for name in self._statements.columns]
        except Unwritable as reason:
            return self.tally.leave(str(reason), ledger, 1)
        self._list("right", number, copy, cells)
        self.added += 1
        if self.obstacles:
            return self.tally.leave(
                f"{self.obstacles}. Their insert is in the script, as a comment", ledger, 1
            )
        self.tally.inserted += 1
        return None

    def flush(self) -> None:
        for kind, values in self._waiting.items():
            if values:
                self._body.write(self._statements.fill(kind, values))
                values.clear()

    def _right(self, ledger: int, row_text: str, closed_at: int | None, contract_id: str | None) -> RightRow:
        return RightRow(self._inverse.texts_of(row_text), ledger, closed_at, contract_id)

    def _list(self, kind: str, number: int, copies: int, cells: list[Cell]) -> None:
        self._waiting[kind].append(self._statements.values(number, copies, cells))
        if len(self._waiting[kind]) == ROWS_PER_STATEMENT:
            self.flush()
