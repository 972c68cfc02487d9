"""Typed SQL values, and the conversions between them. None rounds, wraps or guesses."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from stellar_completeness.layouts.sql.dialects import Dialect
from stellar_completeness.layouts.sql.parsing import PLACE, Refusal

Kind = Literal[
    "null", "integer", "text", "boolean", "decimal", "float", "timestamp", "bytes", "json", "array", "scval"
]
Width = Literal["small", "huge", "wide"]
WIDTHS: tuple[Width, ...] = ("small", "huge", "wide")
INT64, WIDE_INTEGERS = range(-(2**63), 2**63), range(-(2**255), 2**256)
_PLAIN_LITERALS = range(-(2**31), 2**31)
_BOOLEANS = {"true": True, "t": True, "false": False, "f": False}
_READ_AS = {
    "small": "a whole number of 64 bits",
    "huge": "a whole number that this engine holds",
    "boolean": "true or false",
}
_EXACT_IN_FLOATS = 2**53


@dataclass(frozen=True)
class Value:
    sql: str
    kind: Kind
    # An integer lies in `span`, and is held in `width`. If `is_cast`, it has that width's very type.
    span: range = range(0)
    width: Width = "small"
    is_cast: bool = False
    constant: int | str | bool | None = None
    # For a decoded value, its column type. For a served column, the engine's name for its type.
    type: str | None = None
    # For an ScVal, the steps into the XDR that `sql` gives.
    path: tuple[int | str, ...] = ()


NULL = Value("null", "null")


class Values:
    """Conversions in one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.check_count = 0  # of the conversions so far that could stop a run

    def form(self, name: str, *arguments: Value | str | int) -> str:
        return self.dialect.form(name, *(item.sql if isinstance(item, Value) else item for item in arguments))

    def udf(self, name: str, *arguments: Value | str) -> str:
        if not self.dialect.has_udfs:
            raise Refusal("this needs our UDFs, which the served database lacks. Work on the decoded side")
        texts = (item.sql if isinstance(item, Value) else self.dialect.text(item) for item in arguments)
        return self.form("udf", name, ", ".join(texts))

    def converted(self, conversion: str, value: Value, column_type: str = "text") -> Value:
        return Value(self.udf("convert", conversion, self.text(value)), "text", type=column_type)

    def literal(self, constant: int | str | bool) -> Value:
        if isinstance(constant, bool):
            return Value(str(constant).lower(), "boolean", constant=constant)
        if isinstance(constant, str):
            if "\0" in constant:
                raise Refusal("text may hold no NUL")
            return Value(self.dialect.text(constant), "text", constant=constant)
        span = range(constant, constant + 1)
        width, is_plain = self.width_of(span), constant in _PLAIN_LITERALS
        if is_plain:
            sql = str(constant) if constant >= 0 else f"({constant})"
        else:
            sql = self.dialect.text(str(constant))
            sql = sql if width == "wide" else self.form(width, sql)
        return Value(sql, "integer", span, width, not is_plain, constant)

    def width_of(self, span: range) -> Width:
        if span.start >= INT64.start and span.stop <= INT64.stop:
            return "small"
        huge = self.dialect.huge
        return "huge" if span.start >= huge.start and span.stop <= huge.stop else "wide"

    def in_width(self, value: Value, width: Width) -> Value:
        """The integer in the very type of a width, which must hold it."""
        if value.width == width and (value.is_cast or width == "wide"):
            return value
        return replace(
            value, sql=self.form("text" if width == "wide" else width, value), width=width, is_cast=True
        )

    def integer(self, value: Value, width: Width = "huge") -> Value:
        """Text that is no whole number of that width stops the run."""
        if value.kind == "integer":
            return value
        if value.kind == "null":
            return Value(self.form("small", "cast(null as bigint)"), "integer", range(1), is_cast=True)
        if isinstance(value.constant, str):
            digits = value.constant.removeprefix("-")
            if not (digits.isascii() and digits.isdecimal()):
                raise Refusal(f"{value.constant[:80]!r} is not a whole number")
            return self.literal(int(value.constant))
        if value.kind == "scval":
            text = Value(self.part_of(value, "integer"), "integer", WIDE_INTEGERS, "wide")
            return self.in_width(text, self.width_of(WIDE_INTEGERS))
        if value.kind == "boolean":
            return Value(f"case when {value.sql} then 1 when not {value.sql} then 0 end", "integer", range(2))
        if value.kind not in ("text", "decimal"):
            raise Refusal(f"a value of type {value.type or value.kind} is not an exact whole number")
        span = INT64 if width == "small" else self.dialect.huge
        # Room to grow, where the widest type has no limit.
        span = range(max(span.start, -(2**1000)), min(span.stop, 2**1000))
        return Value(self._read_as(width, self.text(value)), "integer", span, width, True)

    def boolean(self, value: Value) -> Value:
        if value.kind == "boolean":
            return value
        if isinstance(value.constant, str):
            if value.constant.lower() not in _BOOLEANS:
                raise Refusal(f"{value.constant[:80]!r} is neither true nor false")
            return self.literal(_BOOLEANS[value.constant.lower()])
        if value.kind == "null":
            return Value("cast(null as boolean)", "boolean")
        if value.kind == "integer":
            return Value(f"({value.sql} <> {self.in_width(self.literal(0), value.width).sql})", "boolean")
        if value.kind == "scval":
            return Value(f"({self.part_of(value, 'boolean')} = 'true')", "boolean")
        if value.kind != "text":
            raise Refusal(f"a value of type {value.type or value.kind} is neither true nor false")
        return Value(self._read_as("boolean", value), "boolean")

    def text(self, value: Value) -> Value:
        if value.kind == "text":
            return value
        if value.constant is not None:
            return self.literal(str(value.constant).lower())
        if value.kind == "boolean":
            sql = f"case when {value.sql} then 'true' when not {value.sql} then 'false' end"
        elif value.kind == "scval":
            return Value(self.part_of(value, "text"), "text", type="string")
        elif value.kind == "null":
            sql = "cast(null as text)"
        elif value.kind == "decimal":
            sql = self.form("plain_decimal", self.form("text", value))
        elif value.kind == "bytes":
            sql = f"({self.dialect.text(chr(92) + 'x')} || {self.form('hex', value)})"
        elif value.kind in ("float", "timestamp"):
            raise Refusal(f"engines write a {value.kind} as text in different ways")
        else:
            sql = value.sql if value.kind == "integer" and value.width == "wide" else self.form("text", value)
        return Value(sql, "text")

    def part_of(self, value: Value, form: str) -> str:
        """The part of an ScVal that its path leads to, as text in one of the forms of `value_at`."""
        return self.udf("value_at", replace(value, kind="text"), json.dumps(value.path), form)

    def alike(self, *values: Value) -> list[Value]:
        """The values in one kind. Literal text takes the kind of what stands beside it."""
        kinds = {value.kind for value in values if not isinstance(value.constant, str)} - {"null"}
        if kinds <= {"text", "scval", "json", "array"}:
            return [self.text(value) for value in values]
        if "boolean" in kinds and kinds <= {"boolean", "text", "scval", "integer"}:
            return [self.boolean(value) for value in values]
        if kinds <= {"integer", "text", "scval"}:
            return [self.integer(value) for value in values]
        if kinds <= {"integer", "decimal", "float"}:
            numbers = [self.integer(value) if value.kind == "text" else value for value in values]
            if "float" in kinds and any(map(_is_rounded_in_float, numbers)):
                raise Refusal("a number that stands beside a float may be rounded")
            if all(value.width != "wide" for value in numbers):
                return numbers
        elif kinds == {"timestamp"}:
            return [self._timestamp(value) for value in values]
        elif kinds == {"bytes"}:
            return [self._bytes(value) for value in values]
        raise Refusal(f"values of types {' and '.join(sorted(kinds))} cannot stand side by side")

    def _read_as(self, form: str, text: Value) -> str:
        """Text that is not of that form stops the run, with a message of ours."""
        self.check_count += 1
        message = self.dialect.text(f"No verdict: {PLACE.get()}: a value is not {_READ_AS[form]}. ")
        return self.form(form, self.form("checked", text, self.form(f"is_{form}", text), message))

    def _timestamp(self, value: Value) -> Value:
        return Value(self.form("timestamp", value), "timestamp") if value.kind == "text" else value

    def _bytes(self, value: Value) -> Value:
        if not isinstance(value.constant, str):
            return value
        try:
            digits = bytes.fromhex(value.constant.removeprefix("\\x")).hex()
        except ValueError:
            raise Refusal(f"bytes are written in hex, which {value.constant[:80]!r} is not") from None
        return Value(self.form("from_hex", self.dialect.text(digits)), "bytes")


def _is_rounded_in_float(value: Value) -> bool:
    """A decimal literal is taken to mean the nearest float."""
    if value.kind == "decimal":
        return value.type != "literal"
    return value.kind == "integer" and max(-value.span.start, value.span.stop - 1) > _EXACT_IN_FLOATS
