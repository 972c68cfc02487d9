"""Typed patterns: each says what an ScVal must be, and which of its parts become columns.

In a pattern a `str` is that Symbol, a `tuple` is one of several Symbols, a `list` is a Vec, a `dict` is a
Map with Symbol keys, and `...` ends a list that may go on.
"""

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import reduce
from itertools import pairwise
from types import EllipsisType
from typing import Any, TypeAlias

from stellar_completeness.decoders.shapes import ValueType

COLUMN_TYPES = (
    *("text", "string", "integer", "wide_integer", "time", "boolean", "hex", "array", "json"),
    *("int64", "address", "asset", "hash", "xdr"),
)


class Form(Enum):
    VALUE = auto()
    NAMES = auto()
    VEC = auto()
    MAP = auto()
    ENTRIES = auto()
    PACKED = auto()
    EITHER = auto()
    BOTH = auto()
    OPTIONAL = auto()
    EACH = auto()
    JOINED = auto()


class Rendering(Enum):
    """How a captured value becomes text."""

    PLAIN = auto()
    SECONDS = auto()
    XDR = auto()
    JSON = auto()


REPEATING = (Form.EACH, Form.JOINED)


@dataclass(frozen=True)
class Pattern:
    form: Form
    types: frozenset[int] | None = None  # None admits every type
    children: tuple["Pattern", ...] = ()
    names: tuple[str, ...] = ()  # the texts of NAMES, or the keys of a MAP
    at_least: int = 0
    column: str | None = None
    column_type: str | None = None
    rendering: Rendering = Rendering.PLAIN

    def __call__(self, column: str) -> "Pattern":
        """The same pattern, with its value kept in a column."""
        if self.column_type is None:
            raise TypeError(f"this pattern has no single value to keep as column {column!r}")
        return replace(self, column=column)

    def __or__(self, other: "PatternLike") -> "Pattern":
        return either(self, other)

    def admits(self, value_type: int) -> bool:
        return self.types is None or value_type in self.types

    def captures(self, is_joined: bool = False) -> Iterator[tuple[str, str]]:
        """Each column that this pattern fills, with its type, in the order declared."""
        if self.column and self.column_type:
            yield self.column, "array" if is_joined else self.column_type
        for child in self.children:
            yield from child.captures(is_joined or self.form in (Form.JOINED, Form.ENTRIES))

    def fills(self) -> Counter[str]:
        """How many times each column can be filled by one value. Only one of several options ever is."""
        merge = operator.or_ if self.form is Form.EITHER else operator.add
        inside: Counter[str] = reduce(merge, (child.fills() for child in self.children), Counter())
        return inside + Counter([self.column] if self.column else ())

    def holds(self, form: Form) -> bool:
        return self.form is form or any(child.holds(form) for child in self.children)


PatternLike: TypeAlias = Pattern | str | tuple[str, ...] | list[Any] | dict[str, Any] | EllipsisType


def _value(value_type: ValueType, column_type: str | None) -> Pattern:
    return Pattern(Form.VALUE, frozenset({value_type}), column_type=column_type)


address = _value(ValueType.ADDRESS, "text")
boolean = _value(ValueType.BOOL, "boolean")
void = _value(ValueType.VOID, None)
u32 = _value(ValueType.U32, "integer")
i32 = _value(ValueType.I32, "integer")
u64 = _value(ValueType.U64, "integer")
i64 = _value(ValueType.I64, "integer")
i128 = _value(ValueType.I128, "integer")
u128 = _value(ValueType.U128, "wide_integer")
u256 = _value(ValueType.U256, "wide_integer")
i256 = _value(ValueType.I256, "wide_integer")
duration = _value(ValueType.DURATION, "integer")
binary = _value(ValueType.BYTES, "hex")
string = _value(ValueType.STRING, "string")
symbol = _value(ValueType.SYMBOL, "text")
milliseconds = _value(ValueType.U64, "time")
seconds = replace(milliseconds, rendering=Rendering.SECONDS)
timepoint = replace(seconds, types=frozenset({ValueType.TIMEPOINT}))
anything = Pattern(Form.VALUE)


def as_xdr(column: str) -> Pattern:
    """Any value, kept as base64 XDR."""
    return Pattern(Form.VALUE, column=column, column_type="text", rendering=Rendering.XDR)


def as_json(column: str) -> Pattern:
    """Any value, kept as the JSON of the JavaScript SDK's `scValToNative`."""
    return Pattern(Form.VALUE, column=column, column_type="json", rendering=Rendering.JSON)


def symbols(*names: str) -> Pattern:
    """One of these Symbols."""
    return _one_of(names, symbol)


def strings(*names: str) -> Pattern:
    """One of these Strings. A String never matches a Symbol of the same text."""
    return _one_of(names, string)


def _one_of(names: tuple[str, ...], kind: Pattern) -> Pattern:
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{names!r} must be one or more str")
    return Pattern(Form.NAMES, kind.types, names=names, column_type="text")


def either(*options: PatternLike) -> Pattern:
    """The first of the options that fits."""
    children = tuple(map(_single, options))
    is_open = any(child.types is None for child in children)
    types = None if is_open else frozenset(number for child in children for number in child.types or ())
    return Pattern(Form.EITHER, types, children)


def both(*parts: PatternLike) -> Pattern:
    """Several readings of one value, all of which must fit."""
    children = tuple(map(_single, parts))
    limits = [child.types for child in children if child.types is not None]
    return Pattern(Form.BOTH, frozenset.intersection(*limits) if limits else None, children)


def optional(inner: PatternLike) -> Pattern:
    """The value, or Void, or nothing at all: a missing key, or a list that ends early."""
    child = either(inner, void)
    return Pattern(Form.OPTIONAL, child.types, (child,))


def each(element: PatternLike, at_least: int = 0) -> Pattern:
    """The rest of a list, giving one row per element. Several in one event are read side by side."""
    child = _repeated(element)
    return Pattern(Form.EACH, child.types, (child,), at_least=at_least)


def joined(element: PatternLike, at_least: int = 0) -> Pattern:
    """The rest of a list, in one row: each column inside becomes an `array`."""
    child = _repeated(element)
    return Pattern(Form.JOINED, child.types, (child,), at_least=at_least)


def map_of(key: PatternLike, value: PatternLike) -> Pattern:
    """A Map with any keys: each column inside becomes an `array`."""
    return Pattern(Form.ENTRIES, frozenset({ValueType.MAP}), (_repeated(key), _repeated(value)))


def packed(inner: PatternLike) -> Pattern:
    """Bytes that hold the XDR of a value."""
    return Pattern(Form.PACKED, binary.types, (_single(inner),))


def pattern(spec: PatternLike) -> Pattern:
    """Expand the shorthand of str, tuple, list, dict and `...`."""
    if isinstance(spec, Pattern):
        return spec
    if spec is ...:
        return joined(anything)
    if isinstance(spec, str):
        return symbols(spec)
    if isinstance(spec, tuple):
        return symbols(*spec)
    if isinstance(spec, list):
        return _vec(spec)
    if isinstance(spec, dict):
        if not all(isinstance(key, str) for key in spec):
            raise TypeError("the keys of a Map pattern must be str; for other keys, use map_of()")
        fields = tuple(
            _named_after_key(_single(value, may_be_absent=True), key) for key, value in spec.items()
        )
        return Pattern(Form.MAP, frozenset({ValueType.MAP}), fields, names=tuple(spec))
    raise TypeError(f"{spec!r} is not a pattern")


def _vec(specs: list[Any]) -> Pattern:
    elements = tuple(map(pattern, specs))
    for element, following in pairwise(elements):
        if element.form in REPEATING:
            raise ValueError("each(), joined() and ... must come last in their list")
        if element.form is Form.OPTIONAL and not is_omissible(following):
            raise ValueError(
                "only optional elements may follow optional(); for Void in its place, write `x | void`"
            )
    return Pattern(Form.VEC, frozenset({ValueType.VEC}), elements)


def is_omissible(element: Pattern) -> bool:
    return element.form is Form.OPTIONAL or (element.form in REPEATING and element.at_least == 0)


def _single(spec: PatternLike, may_be_absent: bool = False) -> Pattern:
    result = pattern(spec)
    if result.form in REPEATING:
        raise ValueError("each(), joined() and ... belong in a list, as in [each(i128('amount'))]")
    return result.children[0] if result.form is Form.OPTIONAL and not may_be_absent else result


def _repeated(spec: PatternLike) -> Pattern:
    result = _single(spec)
    if result.holds(Form.EACH):
        raise ValueError("each() cannot be nested in a repeated pattern")
    return result


def _named_after_key(value: Pattern, key: str) -> Pattern:
    """A Map's value that names no column is kept under its key."""
    if value.form is Form.VALUE and value.column_type and not value.column:
        return value(key)
    if value.form in (Form.OPTIONAL, Form.EITHER):
        return replace(value, children=tuple(_named_after_key(child, key) for child in value.children))
    return value
