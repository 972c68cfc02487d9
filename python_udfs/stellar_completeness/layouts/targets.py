"""Binds a layout's tables to the decoders and to the served side.

A target is one source's share of one served table. It compiles to two selects with the same columns: the
rows that the chain implies, and the rows that are served.
"""

from dataclasses import asdict, dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any

from stellar_completeness.layouts.decoded import DecodedRows
from stellar_completeness.layouts.places import LEDGERS_PER_ID, READ_AS, place_of
from stellar_completeness.layouts.readings import MAIN, Reading, at
from stellar_completeness.layouts.schema import Column, Table
from stellar_completeness.layouts.sql import texts
from stellar_completeness.layouts.sql.dialects import wrapped
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.values import Value
from stellar_completeness.served.checks import row_check
from stellar_completeness.served.sides import ServedSide

PLACES = {"tx_hash": "text", "op_index": "integer", "event_index": "integer", "contract_id": "text"}
# Compared as one of these, the XDR of a contract's value stands for what it holds.
_NO_XDR = ("integer", "wide_integer", "float", "time", "boolean", "address")
_READ_AS_TEXT = ("hash", "hex", "address", "xdr", "asset", "array")


@dataclass(frozen=True)
class ComparedColumn:
    name: str
    type: str
    is_key: bool
    alias: str  # as the served select names it
    expected: str
    # The column of the main table that it is read from, if it is nothing more, and what that stores.
    stored_in: str | None
    storage: str
    options: dict[str, Any]


class Target:
    def __init__(self, layout: str, entry: str, table: Table, rows: DecodedRows) -> None:
        """Compiles the expected side, which needs no served table."""
        self.entry, self.table, self.rows = entry, table, rows
        self.where = f"Layout {layout}, at tables.{entry}"
        self.ours = Compiler(rows.dialect, rows.column)
        self.expected: dict[str, tuple[Value, str | None]] = {}
        self._guarded: set[str] = set()
        for name, column in table.columns.items():
            with at(f"{self.where}.columns.{name}"):
                check_count = self.ours.check_count
                value = self.ours.compile(column.expected)
                # A stranger's memo that is no number must not stop a run that does not store it.
                if table.write_filter and self.ours.check_count > check_count:
                    self._guarded.add(name)
                if (
                    value.type == "xdr"
                    and not rows.family.udf
                    and (column.decimals or column.type in _NO_XDR)
                ):
                    value = replace(value, kind="scval", type=None)
                self.expected[name] = value, texts.type_of(column, value)
        with at(f"{self.where}.write_filter"):
            self.is_stored = self.ours.condition(table.write_filter).sql if table.write_filter else "true"

    def read(self, side: ServedSide, source_column: str | None) -> Reading:
        table = self.table
        self.placed_by = next(key for key in READ_AS if getattr(table, key))
        expressions: dict[str, tuple[str | None, str | None]] = {
            f"columns.{name}": (column.served or name, self._read_as(name, column))
            for name, column in table.columns.items()
        }
        expressions |= {f"place.{name}": (text, PLACES[name]) for name, text in table.place.items()}
        expressions |= {
            self.placed_by: (getattr(table, self.placed_by), READ_AS[self.placed_by]),
            "filter": (table.filter and table.filter.replace("{source}", self.rows.source), None),
            "gated_by": (table.gated_by, "text"),
            "source_columns": (source_column, "text"),
        }
        self.reading = Reading(
            side, table.model or table.table or self.entry, self.where, expressions, table.joins
        )
        return self.reading

    def note(self) -> None:
        is_absent = {
            name: column.optional and not self.reading.has(column.served or name)
            for name, column in self.table.columns.items()
        }
        self.columns = {name: column for name, column in self.table.columns.items() if not is_absent[name]}
        self.reading.note([f"columns.{name}" for name in is_absent if is_absent[name]])

    def compiled(self, is_gated: bool) -> dict[str, Any]:
        """What the models place. `is_gated` is false for a source that takes every contract."""
        table, reading, theirs = self.table, self.reading, self.reading.compiler
        compared, expected, served, aliases = [], {}, {}, _aliases(list(self.columns))
        for name, column in self.columns.items():
            with at(f"{self.where}.columns.{name}"):
                column_type, expected[name], served[name], described = self._column(name, column)
            if name in self._guarded:
                expected[name] = f"case when {self.is_stored} then {expected[name]} end"
            alias = theirs.dialect.name_of(aliases[name])
            compared.append(
                ComparedColumn(name, column_type, name in table.key, alias, column.expected, *described)
            )
        gate_value, gated_by = self._gate() if is_gated and table.gated_by else (None, "cast(null as text)")
        ours = {
            **{f"row_{name}": name for name in ("ledger_sequence", "is_claimed", *PLACES)},
            "row_is_stored": self.is_stored,
            **{self.ours.dialect.name_of(aliases[name]): sql for name, sql in expected.items()},
        }
        expected_sql = "select\n" + ",\n".join(wrapped(f"{sql} as {name}") for name, sql in ours.items())
        expected_sql += f"\nfrom {self.rows.name}"
        place = {"row_place": self._place()}
        named = {theirs.dialect.name_of(aliases[name]): sql for name, sql in served.items()}
        source_column = reading.expressions["source_columns"][0]
        with at(f"{self.where}.source_columns"):
            row_source = theirs.text(reading.value(source_column or "null")).sql
        sliced = reading.side.sliced.get(reading.side.open(reading.table).relation)
        select = partial(reading.select, relation=sliced.relation if sliced else "")
        row_texts = [
            texts.row_text(
                side, [(side.dialect.name_of(aliases[it.name]), it.type, it.is_key) for it in compared]
            )
            for side in (self.ours, theirs)
        ]
        placed = place | {"row_gated_by": gated_by}
        selected = placed | self._served_place(served) | named
        checked, check = {"check_sql": placed, "checked_sql": selected}, {}
        if reading.side.has_checks:
            check["row_check"] = row_check(
                reading.read_cells, _digest(named, row_texts[1], reading.read_cells)
            )
        return {
            "source": self.rows.source,
            "entry": self.entry,
            "table": reading.table,
            "title": " ".join(f"{self.rows.source} in {reading.table}".split()),
            "row_kind": self.rows.kind,
            "part": f"{self.rows.source}/{_digest(self.entry)[:8]}",
            "part_key": _digest(expected_sql, row_texts[0], self.rows.kind, self.rows.fields()),
            "expected_sql": expected_sql,
            "expected_text": _listed(row_texts[0]),
            "served_sql": select(selected, "filter"),
            "served_text": _listed(row_texts[1]),
            "places_sql": select(place, "filter"),
            "whole_table_sql": select(place | {"row_source": row_source}),
            "slices": sliced.slices if sliced else [],
            **{name: select(columns | check, "filter") for name, columns in checked.items() if check},
            "is_whole_table": not (table.filter or gate_value or source_column),
            "placed_by": self.placed_by,
            "place_scale": LEDGERS_PER_ID if self.placed_by == "operation_id" else 1,
            "gate_value": gate_value,
            "has_source_column": bool(source_column),
            "file_tables": reading.kinds,
            "columns": [asdict(column) for column in sorted(compared, key=lambda column: not column.is_key)],
            "filter": reading.expressions["filter"][0],
            "write_filter": table.write_filter,
            "not_compared": sorted(
                {*table.not_compared, *reading.uncompared_columns, *table.columns.keys() - self.columns}
            ),
        }

    def _read_as(self, name: str, column: Column) -> str | None:
        column_type = self.expected[name][1]
        if column.decimals and column_type != "float":
            return "decimal"
        return "text" if column_type in _READ_AS_TEXT else column_type or "string"

    def _column(
        self, name: str, column: Column
    ) -> tuple[str, str, str, tuple[str | None, str, dict[str, Any]]]:
        text, (expected, column_type) = column.served or name, self.expected[name]
        served, plain = self.reading.value(text), self.reading.plain_column(text)
        sample = self.reading.sample(text) if column_type == "address" else None
        is_member = bool(plain and self.reading.side.admits(self.reading.tables[plain[0]]))
        both = texts.Texts(column, self.ours, self.reading.compiler, sample, is_member)
        written = both.both(column_type, expected, served)
        options = column.model_dump(exclude={"expected", "served", "type", "optional"})
        options["encoding"] = texts.address_encoding(None, sample) if sample else column.encoding
        return *written, (plain[1] if plain and plain[0] == MAIN else None, served.kind, options)

    def _place(self) -> str:
        text = getattr(self.table, self.placed_by)
        with at(f"{self.where}.{self.placed_by}"):
            return place_of(
                self.reading.compiler, self.placed_by, self.reading.value(text), self._twin(text).unit
            )

    def _twin(self, text: str) -> Column:
        """The compared column that is read by the same expression, which knows its unit or encoding."""
        twins = (column for name, column in self.columns.items() if (column.served or name) == text)
        return next(twins, Column(expected=text))

    def _gate(self) -> tuple[str, str]:
        """A contract's id as the served column has it: over our `contract_id`, and over that column."""
        text, reading = self.table.gated_by or "", self.reading
        with at(f"{self.where}.gated_by"):
            both = texts.Texts(self._twin(text), self.ours, reading.compiler, reading.sample(text))
            return both.both("address", Value("contract_id", "text"), reading.value(text))[1:]

    def _served_place(self, served: dict[str, str]) -> dict[str, str]:
        """Where on chain a surplus row claims to be from."""
        theirs = self.reading.compiler
        found = {column.expected: served[name] for name, column in self.columns.items()}
        for name, text in self.table.place.items():
            with at(f"{self.where}.place.{name}"):
                value = self.reading.value(text)
                found[name] = texts.hash_text(theirs, value) if name == "tx_hash" else theirs.text(value).sql
        return {f"row_{name}": found.get(name, "cast(null as text)") for name in PLACES}


def _aliases(names: list[str]) -> dict[str, str]:
    """Names that every engine tells apart, from each other and from the columns that start with row_."""
    aliases: dict[str, str] = {}
    for number, name in enumerate(names):
        is_taken = name.lower() in map(str.lower, aliases.values()) or name.lower().startswith(
            ("row_", "column_")
        )
        is_plain = len(name) < 60 and name.isascii() and name.isprintable()
        aliases[name] = name if is_plain and name and not is_taken else f"column_{number + 1}"
    return aliases


def _listed(lines: str) -> str:
    """A function of Postgres takes at most 100 arguments."""
    rows = [wrapped(line.rstrip(",")) for line in lines.splitlines()]
    return " || ".join("concat(\n" + ",\n".join(rows[at : at + 45]) + "\n)" for at in range(0, len(rows), 45))


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]
