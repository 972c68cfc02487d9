"""One served table, with those joined to it, as the expressions of a layout read it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlglot import exp

from stellar_completeness.engines.introspection import FoundTable
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Join
from stellar_completeness.layouts.sql.dialects import wrapped
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.parsing import PLACE, Refusal, column_names, is_column
from stellar_completeness.layouts.sql.values import Kind, Value
from stellar_completeness.served.sides import ServedSide
from stellar_completeness.settings.validation import suggest

MAIN = "served"
_KINDS: tuple[tuple[Kind, str], ...] = (
    ("array", r".*\]$|array\(.*|(struct|map|tuple)\(.*"),
    ("json", r"jsonb?"),
    ("boolean", r"bool(ean)?"),
    ("float", r"(b?float\d*|double|real).*"),
    ("integer", r"u?(tiny|small|big|huge)?int(eger|8|16|32|64|128|256)?|bignum|(decimal|numeric)\(\d+, ?0\)"),
    ("decimal", r"(decimal|numeric).*"),
    ("timestamp", r"(timestamp|datetime).*"),
    ("bytes", r"blob|bytea"),
    ("text", r"text|varchar|string|character varying.*"),
)
_BITS = {"tiny": 8, "small": 16, "big": 64, "huge": 128}


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where in the layout a mistake is."""
    outer = PLACE.set(place)
    try:
        yield
    except Refusal as refusal:
        raise UserError(
            f"{place}: {str(refusal).rstrip('.')}{'' if str(refusal).endswith('?') else '.'}"
        ) from None
    finally:
        PLACE.reset(outer)


@dataclass
class Reading:
    side: ServedSide
    table: str
    where: str  # the layout and its key
    # By key, an expression and what it is compared as.
    expressions: Mapping[str, tuple[str | None, str | None]]
    joins: Mapping[str, Join] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.tables = {MAIN: self.table} | {alias.lower(): join.table for alias, join in self.joins.items()}
        conditions = {f"joins.{alias}.on": (join.on, None) for alias, join in self.joins.items()}
        self.expressions = {**self.expressions, **conditions}
        wanted = [name for text, _ in self.expressions.values() if text for name in (text, *_words_of(text))]
        self._columns = {alias: self.side.columns(table, wanted) for alias, table in self.tables.items()}
        self.absent = sorted({self.tables[alias] for alias, found in self._columns.items() if found is None})
        self._read, self._compared = set[tuple[str, str]](), set[tuple[str, str]]()
        # By table alias and JSON column, the keys that are read.
        self._members: dict[tuple[str, str], dict[str, str]] = {}

    def has(self, text: str) -> bool:
        """Whether every column that an expression reads is there."""
        try:
            return all(self._candidates(*name) for name in self._names_in(text))
        except Refusal:
            return True  # so that `note` reports the mistake at its key

    def note(self, left_out: Collection[str] = ()) -> None:
        """Tell the side which columns will be read. An absent one is a mistake."""
        for key, (text, kind) in self.expressions.items():
            if not text or key in left_out:
                continue
            with at(f"{self.where}.{key}"):
                chooses_rows = key in ("filter", "gated_by", "source_columns") or key.startswith("joins.")
                for alias, column in (self._find(*name, not chooses_rows) for name in self._names_in(text)):
                    self.side.note(self.tables[alias], column, kind if self.plain_column(text) else None)
                    self._read.add((alias, column))
                    self._compared |= set() if key == "filter" else {(alias, column)}

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.side.dialect, self._column, self._member)

    def value(self, text: str) -> Value:
        return self._column("", text) if self._is_name(text) else self.compiler.compile(text)

    def plain_column(self, text: str) -> tuple[str, str] | None:
        """The table's alias and the column, if the expression is nothing more."""
        return self._find(*self._names_in(text)[0]) if self._is_name(text) or is_column(text) else None

    def sample(self, text: str) -> bytes | None:
        column = self.plain_column(text)
        is_bytes = column and self.value(text).kind == "bytes"
        return self.side.sample(self.tables[column[0]], column[1]) if column and is_bytes else None

    def select(self, columns: Mapping[str, str], condition: str | None = None, relation: str = "") -> str:
        """`columns` are SQL by name. `condition` is the key of an expression."""
        name_of = self.side.dialect.name_of
        lines = ["select", ",\n".join(wrapped(f"{sql} as {name}") for name, sql in columns.items())]
        joins = {alias.lower(): wrapped(f"on {self._condition(f'joins.{alias}.on')}") for alias in self.joins}
        has_condition = condition and self.expressions[condition][0]
        where = [wrapped(f"where {self._condition(condition)}", "")] if condition and has_condition else []
        reads = "".join([*lines, *joins.values(), *where])
        lines.append(f"from {self._parsed(MAIN, relation, reads)} as {MAIN}")
        for alias, on in joins.items():
            lines += [f"left join {self._parsed(alias, '', reads)} as {name_of(alias)}", on]
        return "\n".join([*lines, *where])

    def _member(self, node: exp.Expr, steps: list[Any]) -> str | None:
        """DuckDB would parse a document again for each key, so its keys are taken out together."""
        key = steps[0]
        if (
            self.side.dialect.name != "duckdb"
            or not isinstance(node, exp.Column)
            or steps != [str(key)]
            or not key
        ):
            return None
        alias, column = self._find(node.table, node.name)
        if self._members.setdefault((alias, column), {}).setdefault(key.lower(), key) != key:
            return None
        return self.side.dialect.name_of(alias, f"{column}_members", key)

    def _parsed(self, alias: str, relation: str, reads: str) -> str:
        dialect, relation, structs = self.side.dialect, relation or self._opened[alias].relation, []
        for (owner, column), keys in self._members.items():
            types = {
                key: "text"
                for key in keys.values()
                if dialect.name_of(alias, f"{column}_members", key) in reads
            }
            if owner == alias and types:
                document = f"nullif(cast({dialect.name_of(column)} as text), '')"
                parsed = (
                    f"json_transform({self.compiler.exact_json(document)}, {dialect.text(json.dumps(types))})"
                )
                structs.append(wrapped(f"{parsed} as {dialect.name_of(f'{column}_members')}", 8 * " "))
        return (
            "(\n    select\n        *,\n{}\n    from {}\n)".format(",\n".join(structs), relation)
            if structs
            else relation
        )

    @property
    def read_cells(self) -> list[Value]:
        return [self._column(*column) for column in sorted(self._read)]

    @property
    def uncompared_columns(self) -> list[str]:
        return [name for name in self._columns[MAIN] or () if (MAIN, name) not in self._compared]

    @property
    def kinds(self) -> dict[str, dict[str, str | None]]:
        """What `query_served` must be told of the tables, if they are files."""
        return (
            {table: self.side.kinds[table] for table in self.tables.values()} if self.side.change_key else {}
        )

    @cached_property
    def _opened(self) -> dict[str, FoundTable]:
        return {alias: self.side.open(table) for alias, table in self.tables.items()}

    def _condition(self, key: str) -> str:
        with at(f"{self.where}.{key}"):
            return self.compiler.boolean(self.value(self.expressions[key][0] or "")).sql

    def _names_in(self, text: str) -> list[tuple[str, str]]:
        return [("", text)] if self._is_name(text) else column_names(text)

    def _is_name(self, text: str) -> bool:
        """A column's name need be no SQL: `tx hash`, `tx-hash`."""
        return not text.isidentifier() and bool(self._candidates(MAIN, text)) and not self.side.is_assumed

    def _candidates(self, table: str, name: str) -> list[tuple[str, str]]:
        for aliases in [[table.lower()]] if table else [[MAIN], list(self.tables)]:
            columns = [(alias, column) for alias in aliases for column in self._columns.get(alias) or ()]
            for spelling in (str, str.lower, _as_in_a_header):
                if found := [place for place in columns if spelling(place[1]) == spelling(name)]:
                    return found
        return []

    def _find(self, table: str, name: str, may_be_absent: bool = True) -> tuple[str, str]:
        table = MAIN if table.lower() == self.table.lower().rpartition(".")[2] else table
        alias = table.lower() or MAIN
        if alias not in self.tables:
            raise Refusal(f"no table is joined as {table!r}. {suggest(table, self.tables)}")
        found = self._candidates(table, name)
        if len(found) > 1:
            raise Refusal(f"{name!r} could be {' or '.join('.'.join(place) for place in found)}")
        if not found and not (may_be_absent and self.side.admits(self.tables[alias])):
            advice = suggest(name, self._columns[alias] or ())
            raise Refusal(f"the served table {self.tables[alias]} has no column {name!r}. {advice}")
        return found[0] if found else (alias, name)

    def _column(self, table: str, name: str) -> Value:
        alias, column = self._find(table, name)
        sql = self.side.dialect.name_of(alias, column) if self.joins else self.side.dialect.name_of(column)
        return served_value(self.compiler, sql, self._opened[alias].types[column])


def _as_in_a_header(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.lower())


def _words_of(text: str) -> list[str]:
    """A mistake is reported later, if the text is not the name of a column either."""
    try:
        return [name for _, name in column_names(text)]
    except Refusal:
        return []


def served_value(compiler: Compiler, sql: str, data_type: str) -> Value:
    """A column, by what its type stores. One of a type that we do not know is read as its text."""
    name = data_type.lower()
    while name.startswith(("nullable(", "lowcardinality(")):
        name = name.partition("(")[2][:-1]
    kind = next((kind for kind, pattern in _KINDS if re.fullmatch(pattern, name)), None)
    if kind != "integer":
        return Value(sql, kind, type=name) if kind else Value(compiler.form("text", sql), "text")
    digits = re.search(r"\d+", name)
    bits = next((size for word, size in _BITS.items() if word in name), int(digits[0]) if digits else 32)
    if name == "bignum" or "(" in name:
        span = range(-(10 ** (bits if digits else 200)), 10 ** (bits if digits else 200))
    else:
        span = range(2**bits) if name.startswith("u") else range(-(2 ** (bits - 1)), 2 ** (bits - 1))
    width = compiler.width_of(span)
    return Value(compiler.form("text", sql) if width == "wide" else sql, "integer", span, width, type=name)
