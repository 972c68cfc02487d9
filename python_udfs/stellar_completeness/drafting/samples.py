"""Reads the rows that a served table has in its newest ledgers, through the readers that `verify` uses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from stellar_completeness.drafting.extent import Extent
from stellar_completeness.drafting.fields import Field
from stellar_completeness.drafting.places import Place, likely_places
from stellar_completeness.engines.duckdb_text import identifier
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.places import LEDGERS_PER_ID, READ_AS, place_of
from stellar_completeness.layouts.readings import Reading, at
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.layouts.sql.texts import microseconds
from stellar_completeness.planning.comparisons import Engine, open_side
from stellar_completeness.served.sides import FileSide, ServedSide

HEAD_ROWS, MOST_ROWS, MOST_LEDGERS, MOST_VALUES, MOST_SCANNED = 200, 10_000, 20, 1000, 1_000_000


def side_of(served: str, tables: Sequence[str] = ()) -> ServedSide:
    """Anew for each reading, since a side remembers how its columns were read."""
    engine = Engine(DIALECTS["duckdb"], lambda _: [], "", "", {})
    return open_side(served, engine, Layout.model_construct(tables={}), list(tables))


@dataclass(frozen=True)
class Sample:
    table: "ServedTable"
    place: Place
    # By place, which is a ledger or a second: the ledger.
    places: dict[int, int]
    ledgers: Sequence[int]  # of each row
    fields: Sequence[Field]
    is_partial: bool = False  # of only some of the table's rows

    def of_rows(self, rows: Sequence[int]) -> "Sample":
        fields = [field.of_rows(rows) for field in self.fields]
        return replace(self, ledgers=[self.ledgers[row] for row in rows], fields=fields)

    @property
    def condition(self) -> str:
        """Holds for the `row_place` of each of its rows."""
        return _between(self.place, min(self.places), max(self.places))

    def ledger_of(self, row_place: str | None) -> int | None:
        return self.places.get(_unscaled(self.place, row_place))


@dataclass
class ServedTable:
    served: str
    name: str
    extent: Extent

    @cached_property
    def columns(self) -> list[str]:
        return list(side_of(self.served, [self.name]).columns(self.name, ()) or ())

    def samples(self) -> Iterator[Sample]:
        """One for each way in which its rows may name a ledger of the lake. With none, it raises why."""
        head = self._head()
        if not (head and head[0].cells):
            raise UserError("It has no rows.")
        places = likely_places([*head, *(part for field in head for part in field.parts)], self.extent)
        if not places:
            raise UserError(
                "No column gives a ledger, a close time, a paging token or an id that holds a ledger."
            )
        mistakes, is_sampled = [], False
        for place in places:
            try:
                sample = self._sample(place)
            except UserError as error:
                mistakes.append(error)
                continue
            if sample:
                is_sampled = True
                yield sample
        if not is_sampled:
            names = " or ".join(dict.fromkeys(place.field.name for place in places[:3]))
            span = f"{self.extent.first} to {self.extent.last}"
            outside = f"By {names}, none of its rows is in the lake's ledgers, {span}."
            raise mistakes[0] if mistakes else UserError(outside)

    def first_ledger(self, place: Place) -> int | None:
        lowest = self._places(place, "asc", 1)
        return self._ledger(place, lowest[0]) if lowest else None

    def distinct(self, field: Field, place: Place) -> Field | None:
        """The values of a column in all of the table that a few seconds can read, unless they are many."""
        reading = self._whole(place)
        cells = f"{reading.select({'cell': _as_text(reading, field.served)})} limit {MOST_SCANNED}"
        rows = reading.side.rows(f"select distinct cell from ({cells}) as cells limit {MOST_VALUES + 1}")
        return (
            None if len(rows) > MOST_VALUES else replace(field, cells=_cells(reading, field.served, rows, 0))
        )

    def _head(self) -> list[Field]:
        side = side_of(self.served, [self.name])
        if not isinstance(side, FileSide):
            return self._fields(self._whole(None), {}, f"limit {HEAD_ROWS}")[0]
        # A query would first import the whole of a text file.
        rows = side.files.sample(self.name, HEAD_ROWS)
        return [Field(name, "text", [str(row.get(name) or "") for row in rows]) for name in self.columns]

    def _sample(self, place: Place) -> Sample | None:
        counts = Counter(self._places(place, "desc", MOST_ROWS))
        # The limit may have cut the oldest short.
        newest = list(counts)[: -1 if counts.total() == MOST_ROWS and len(counts) > 1 else None][
            :MOST_LEDGERS
        ]
        found: dict[int, int] = {}
        for misses, number in enumerate(newest):
            # The time of the write is seldom the very second of a close.
            if misses - len(found) > 2 + len(found) // 4:
                return None
            if ledger := self._ledger(place, number):
                found[number] = ledger
        held = set(self.extent.held(found.values()))
        if not (places := {number: ledger for number, ledger in found.items() if ledger in held}):
            return None
        reading, sample = self._whole(place), Sample(self, place, places, (), ())
        fields, rows = self._fields(
            reading, {"row_place": self._place(reading, place)}, f"where {sample.condition}"
        )
        ledgers = [sample.ledger_of(row[-1]) or 0 for row in rows]
        return replace(sample, ledgers=ledgers, fields=fields).of_rows(
            [row for row, it in enumerate(ledgers) if it]
        )

    def _ledger(self, place: Place, number: int) -> int | None:
        return self.extent.ledger_at(number) if place.key == "closed_at" else number

    def _places(self, place: Place, order: str, limit: int) -> list[int]:
        low, high = self.extent.first, self.extent.last
        if place.key == "closed_at":
            low, high = self.extent.second_of(low) or 0, self.extent.second_of(high) or 0
        reading = self._whole(place)
        rows = reading.side.rows(
            f"select row_place from ({reading.select({'row_place': self._place(reading, place)})}) as placed "
            f"where {_between(place, low, high)} order by row_place {order} limit {limit}"
        )
        return sorted((_unscaled(place, row[0]) for row in rows), reverse=order == "desc")

    def _place(self, reading: Reading, place: Place) -> str:
        with at(f"Column {place.field.name}"):
            return place_of(reading.compiler, place.key, reading.value(place.field.served), place.unit)

    def _whole(self, place: Place | None) -> Reading:
        kinds: dict[str, str | None] = dict.fromkeys(self.columns, "string")
        if place and not place.field.path:
            kinds[place.field.column] = READ_AS[place.key]
        return self._reading({name: (identifier(name), kind) for name, kind in kinds.items()})

    def _reading(self, expressions: dict[str, tuple[str | None, str | None]]) -> Reading:
        reading = Reading(side_of(self.served, [self.name]), self.name, f"Table {self.name}", expressions)
        reading.note()
        return reading

    def _fields(
        self, reading: Reading, more: dict[str, str], ending: str
    ) -> tuple[list[Field], list[list[str | None]]]:
        names = [identifier(name) for name in self.columns]
        cells = {f"cell_{number}": _as_text(reading, name) for number, name in enumerate(names)}
        rows = reading.side.rows(f"select * from ({reading.select(cells | more)}) as sampled {ending}")
        return [
            Field(column, reading.value(name).kind, _cells(reading, name, rows, number))
            for number, (column, name) in enumerate(zip(self.columns, names, strict=True))
        ], rows


def _between(place: Place, low: int, high: int) -> str:
    scale = LEDGERS_PER_ID if place.key == "operation_id" else 1
    return f"row_place >= {low * scale} and row_place < {(high + 1) * scale}"


def _unscaled(place: Place, row_place: str | None) -> int:
    return int(row_place or 0) // (LEDGERS_PER_ID if place.key == "operation_id" else 1)


def _as_text(reading: Reading, expression: str) -> str:
    compiler, value = reading.compiler, reading.value(expression)
    if _may_be_bytes(reading, expression):
        return compiler.form("hex", value)
    if value.kind == "timestamp":
        return compiler.form("text", microseconds(compiler, value))
    if value.kind in ("float", "array"):
        return compiler.form("text", compiler.json(value) if value.kind == "array" else value)
    return compiler.text(value).sql


def _cells(reading: Reading, expression: str, rows: list[list[str | None]], number: int) -> list[str | None]:
    cells = [row[number] or None for row in rows]
    return [cell and _text_or_bytes(cell) for cell in cells] if _may_be_bytes(reading, expression) else cells


def _may_be_bytes(reading: Reading, expression: str) -> bool:
    """In ClickHouse, text and bytes are one type."""
    return reading.side.dialect.name == "clickhouse" and reading.value(expression).kind == "text"


def _text_or_bytes(digits: str) -> str:
    decoded = bytes.fromhex(digits).decode(errors="surrogateescape")
    return decoded if "".join(decoded.split()).isprintable() else f"\\x{digits}"
