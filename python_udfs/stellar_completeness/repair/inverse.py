"""A layout's table read backwards: what to store in each column so that a row is served right."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa
from sqlglot import exp

from stellar_completeness.layouts.readings import MAIN
from stellar_completeness.layouts.sql.functions import convert
from stellar_completeness.layouts.sql.parsing import parse
from stellar_completeness.layouts.sql.texts import FREE_TYPES, address_encoding
from stellar_completeness.repair.columns import Cell
from stellar_completeness.repair.served import ServedRows
from stellar_completeness.repair.spellings import Spelling, Unwritable
from stellar_completeness.results.values import unescaped, values_of


class RightRow(NamedTuple):
    texts: list[str]  # of the compared columns
    ledger: int
    closed_at: int | None  # in milliseconds
    contract_id: str | None


Writer = Callable[[RightRow], Cell]


class Inverse:
    def __init__(self, served: ServedRows) -> None:
        self.served, self.table = served, served.table
        self.compared: list[dict[str, Any]] = served.compiled["columns"]
        self._free = [at for at, column in enumerate(self.compared) if column["type"] in FREE_TYPES]
        self.writers: dict[str, Writer] = {}
        # By the number of a compared column, the column that stores it.
        self.stored_in: dict[int, str] = {}
        for at, column in enumerate(self.compared):
            if self._is_open(name := column["stored_in"]):
                self.stored_in[at] = name
                self.writers[name] = _of_text(self._spelling(name, column["type"], column["options"]), at)
        self.place_column = self._plain(served.target.placed_by)
        self._add_place()
        self._add_gate()
        for name, constant in self._constants():
            if self._is_open(name):
                self.writers[name] = _always(self._constant(name, constant))

    def texts_of(self, row_text: str) -> list[str]:
        texts = values_of(row_text)
        for at in self._free if "\x1b" in row_text else ():
            texts[at] = unescaped(texts[at])
        return texts

    def changes(self, texts: list[str], ledger: int, right: RightRow) -> dict[str, Cell]:
        """What makes a served row the right one. The columns that are right stay as they are spelled."""
        names = set()
        for at, (text, right_text) in enumerate(zip(texts, right.texts, strict=True)):
            if text != right_text:
                names |= self._needed_for(f"columns.{self.compared[at]['name']}")
        if ledger != right.ledger:
            names |= self._needed_for(self.served.target.placed_by)
        return {name: self.writers[name](right) for name in names or self.writers}

    def insert_obstacles(self) -> list[str]:
        """Why no whole row can be written."""
        keys = [key for key in self.served.reads if not key.startswith(("place.", "joins."))]
        unread = [key for key in keys if key != "gated_by" or self.served.compiled["gate_value"]]
        reasons = [reason for key in unread if (reason := self._obstacle(key))]
        required = [it.name for it in self.table.columns.values() if it.is_required]
        if unknown := [name for name in required if name not in self.writers]:
            reasons.append(f"the table requires {', '.join(unknown)}, for which the layout gives no value")
        return reasons

    def _needed_for(self, key: str) -> set[str]:
        if reason := self._obstacle(key):
            raise Unwritable(reason)
        return {name for _, name in self.served.reads[key] if name in self.writers}

    def _obstacle(self, key: str) -> str | None:
        """An expression over columns that are all written comes right by itself."""
        unknown = sorted(
            name if alias == MAIN else f"{alias}.{name}"
            for alias, name in self.served.reads[key]
            if alias != MAIN or self._is_open(name)
        )
        subject = key.removeprefix("columns.") if "." in key else f"`{key}`"
        return f"{subject} cannot be inverted to a value of {', '.join(unknown)}" if unknown else None

    def _is_open(self, name: str | None) -> bool:
        """Whether it is a column that takes a value, and has none yet."""
        return bool(name and name not in self.writers and not self.table.columns[name].is_computed)

    def _plain(self, key: str) -> str | None:
        text = self.served.reading.expressions[key][0]
        found = text and self.served.reading.plain_column(text)
        return found[1] if found and found[0] == MAIN else None

    def _spelling(self, name: str, column_type: str, options: dict[str, Any]) -> Spelling:
        storage, samples = self.served.storage(name), self.served.samples[name]
        return Spelling(column_type, storage, options, self.table.columns[name], samples, self.table.engine)

    def _add_place(self) -> None:
        name, placed_by = self.place_column, self.served.target.placed_by
        if name and self._is_open(name) and placed_by == "ledger":
            number = self._spelling(name, "integer", {})
            self.writers[name] = lambda row: number(str(row.ledger))
        elif name and self._is_open(name) and placed_by == "closed_at":
            time = self._spelling(name, "time", {})
            self.writers[name] = lambda row: time(f"{row.closed_at}000")

    def _add_gate(self) -> None:
        if (name := self._plain("gated_by")) and self._is_open(name):
            encoding = address_encoding(
                None,
                self.served.side.sample(self.served.reading.table, name)
                if self.served.storage(name) == "bytes"
                else None,
            )
            address = self._spelling(name, "address", {"encoding": encoding})
            self.writers[name] = lambda row: address(_encoded(row.contract_id or "", encoding))

    def _constants(self) -> Iterator[tuple[str, int | str | bool | None]]:
        """The columns that the filter pins to one value, and the one that names a row's source."""
        reading = self.served.reading
        if (text := reading.expressions["filter"][0]) and (name := self._plain("filter")):
            yield name, True
        elif text:
            for column, value in _equalities(parse(text)):
                found, constant = reading.plain_column(column.sql("postgres")), reading.compiler.value(value)
                if found and found[0] == MAIN and (constant.constant is not None or constant.kind == "null"):
                    yield found[1], constant.constant
        if name := self._plain("source_columns"):
            yield name, self.served.target.rows.source

    def _constant(self, name: str, constant: int | str | bool | None) -> Cell:
        if isinstance(constant, str) and self.served.storage(name) == "bytes":
            return self._spelling(name, "hex", {})(constant.removeprefix("\\x"))
        if isinstance(constant, int):
            return self._spelling(name, "boolean" if isinstance(constant, bool) else "integer", {})(
                str(constant).lower()
            )
        return constant


def _equalities(condition: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    match condition.unnest():
        case exp.And() as both:
            yield from (*_equalities(both.this), *_equalities(both.expression))
        case exp.EQ() | exp.NullSafeEQ() | exp.Is() as test if not test.args.get("negate"):
            pairs = (test.this, test.expression), (test.expression, test.this)
            yield from (pair for pair in pairs if isinstance(pair[0], exp.Column))
        case exp.In(this=exp.Column() as column, expressions=[value]):
            yield column, value
        case exp.Column() as column:
            yield column, exp.true()
        case exp.Not(this=exp.Column() as column):
            yield column, exp.false()


def _of_text(spelling: Spelling, at: int) -> Writer:
    return lambda row: spelling(row.texts[at])


def _always(cell: Cell) -> Writer:
    return lambda _: cell


@cache
def _encoded(contract_id: str, encoding: str) -> str:
    if encoding == "strkey":
        return contract_id
    return str(convert(pa.array([encoding]), pa.array([contract_id]))[0])
