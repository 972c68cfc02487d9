"""Finds fields in validated XDR by their names in its definitions, for all rows at once."""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.decoders.ledger.rows import Problems
from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets, binary_parts, validity
from stellar_completeness.xdr.columns import Located, locate
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.schema import Array, Fixed, Named, Option, Struct, Type, Union, definition
from stellar_completeness.xdr.walker import START, skip
from stellar_completeness.xdr.words import i32, i64, u32

Numbers = NDArray[np.int64]
ABSENT = -1


class Values:
    """For each row, where a value of one XDR type starts in `data`, or ABSENT.

    `values["a.b c"]` is the field b of a, or else c, as the type of the first. A name is a struct's field or
    a union's arm. It is absent from a row that has another arm, or an empty option.
    """

    def __init__(self, data: Bytes, kind: Type | str, at: Numbers) -> None:
        self.data, self.kind, self.at = data, Named(kind) if isinstance(kind, str) else kind, at
        self.is_present: Flags = at >= 0
        self.is_empty = not np.count_nonzero(self.is_present)
        self._parts: dict[str, Values] = {}
        self._tags: Numbers | None = None

    @classmethod
    def of(cls, column: pa.Array, kind: Type | str) -> "Values":
        """A binary column whose rows are known to be valid, or null."""
        offsets, data = binary_parts(column)
        return cls(data, kind, np.where(validity(column), offsets[:-1], np.int64(ABSENT)))

    def __getitem__(self, paths: str) -> "Values":
        first, *others = (path.split(".") for path in paths.split())
        found = reduce(Values._part, first, self)
        for names in others:
            # Most paths end early, at an arm that no row has.
            other = self
            for name in names:
                other = other if other.is_empty else other._part(name)
            found |= other
        return found

    def __or__(self, other: "Values") -> "Values":
        """These values, or else the other's, which lie in the same data and read as the same type."""
        assert other.data is self.data
        return self if other.is_empty else self.moved(np.where(self.is_present, self.at, other.at))

    def moved(self, at: Numbers, kind: Type | str | None = None) -> "Values":
        return Values(self.data, kind or self.kind, at)

    def where(self, is_kept: Flags) -> "Values":
        return self.moved(np.where(is_kept, self.at, ABSENT))

    def take(self, rows: Numbers) -> "Values":
        """The values of these rows, of which some may be ABSENT."""
        return self.moved(np.append(self.at, ABSENT)[rows])

    def arms(self, kind: Type | str) -> "Values":
        """What follows each union's tag, whichever it is, read as a `kind`."""
        return self.moved(self.at + 4 * self.is_present, kind)

    @property
    def tags(self) -> Numbers:
        """Each value's first word, or 0: a union's tag, or a length."""
        if self._tags is None:
            self._tags = self.numbers(4, is_signed=True)
        return self._tags

    def numbers(self, size: int, is_signed: bool) -> Numbers:
        loaded = np.zeros(len(self.at), np.int64)
        if not self.is_empty:
            _load(self.data, self.at, size, is_signed, loaded)
        return loaded

    def ends(self) -> Numbers:
        if self.is_empty:
            return self.at
        if isinstance(shape := resolved(self.kind), Fixed):
            return np.where(self.is_present, self.at + shape.size, ABSENT)
        is_counted, ends = isinstance(shape, Option | Array), self.at.copy()
        _pass(_program(getattr(shape, "item", self.kind)), self.data, is_counted, ends)
        return ends

    def items(self) -> "Items":
        shape = resolved(self.kind)
        assert isinstance(shape, Array)
        offsets = offsets_of(self.tags)
        starts = np.empty(offsets[-1], np.int64)
        if len(starts):
            _find_items(_program(shape.item), self.data, self.at, offsets, starts)
        return Items(offsets, self.moved(starts, shape.item))

    def _part(self, name: str) -> "Values":
        part = self._field(name)
        if not isinstance(shape := resolved(part.kind), Option):
            return part
        return part.moved(np.where(part.tags == 1, part.at + 4, ABSENT), shape.item)

    def _field(self, name: str) -> "Values":
        if name not in self._parts:
            kind, tags, previous = _member(self.kind, name)
            at = self.at
            if previous:
                at = self._field(previous).ends()
            elif tags and not self.is_empty:
                at = np.full(len(at), ABSENT)
                for tag in tags:
                    _enter(self.at, self.tags, tag, at)
            self._parts[name] = self.moved(at, kind)
        return self._parts[name]


class Items(NamedTuple):
    """A list for each row: `values` from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Offsets
    values: Values

    @property
    def counts(self) -> Numbers:
        return np.diff(self.offsets).astype(np.int64)

    def nth(self, index: Numbers | int) -> Values:
        is_there = (index >= 0) & (index < self.counts)
        return self.values.take(np.where(is_there, self.offsets[:-1] + index, ABSENT))

    def kept(self, values: Values) -> "Items":
        """The lists of those of `values`, one for each item, that are present."""
        return Items(offsets_of(values.is_present)[self.offsets], values.moved(values.at[values.is_present]))


def each(owners: str, path: str) -> str:
    """The paths to one field of several structs."""
    return " ".join(f"{owner}.{path}" for owner in owners.split())


def offsets_of(counts: Numbers | Flags) -> Offsets:
    offsets = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def places(offsets: Offsets) -> tuple[Numbers, Numbers]:
    """For each item of some lists, its row and its index in that row's list."""
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return owners, np.arange(len(owners)) - offsets[owners]


def validated(column: pa.Array, root: str, marks: tuple[str, ...], noun: str, problems: Problems) -> Located:
    """Walk each row as one `root`. A row that is null or not valid gets a problem."""
    located = locate(column, root, marks)
    note(problems, np.flatnonzero(~validity(column)), f"The {noun} is missing.")
    for row in np.flatnonzero(located.errors).tolist():
        problems.setdefault(row, f"The {noun} cannot be read. {describe(located.errors[row])}")
    return located


def read(column: pa.Array, root: str, item: str, noun: str, problems: Problems) -> tuple[Values, Items]:
    """Each valid row as one `root`, and every value of the type `item` in it."""
    errors, offsets, marks = validated(column, root, (item,), noun, problems)
    whole = Values.of(column, root).where(errors == 0)
    return whole, Items(offsets, whole.moved(marks[:, START].astype(np.int64), item))


def note(problems: Problems, inputs: Numbers, sentence: str) -> None:
    for row in inputs.tolist():
        problems.setdefault(row, sentence)


@cache
def resolved(kind: Type) -> Type:
    return resolved(definition(kind.name)) if isinstance(kind, Named) else kind


@cache
def _member(kind: Type, name: str) -> tuple[Type, tuple[int, ...], str | None]:
    """A member's type, the tags that select it in a union, and the field before it in a struct."""
    match resolved(kind):
        case Struct(fields):
            index = [field.name for field in fields].index(name)
            return fields[index].type, (), fields[index - 1].name if index else None
        case Union(arms) if named := {tag: arm.type for tag, arm in arms if arm.name == name}:
            return next(iter(named.values())), tuple(named), None
    raise ValueError(f"{kind} has no {name}.")


def _program(kind: Type) -> Program:
    assert isinstance(kind, Named)
    return compile_program(kind.name)


@jit
def _load(data: Bytes, at: Numbers, size: int, is_signed: bool, loaded: Numbers) -> None:
    for row, start in enumerate(at):
        if start >= 0:
            loaded[row] = (
                i64(data, start) if size == 8 else i32(data, start) if is_signed else u32(data, start)
            )


@jit
def _enter(at: Numbers, tags: Numbers, tag: int, arms: Numbers) -> None:
    for row in range(len(at)):
        arms[row] = at[row] + 4 if (tags[row] == tag) & (at[row] >= 0) else arms[row]


@jit
def _pass(program: Program, data: Bytes, is_counted: bool, at: Numbers) -> None:
    """Move each position past one value, or past a count and that many."""
    for row, start in enumerate(at):
        if start >= 0:
            at[row] += 4 * is_counted
            for _ in range(u32(data, start) if is_counted else 1):
                at[row] = skip(program, data, at[row], len(data))


@jit
def _find_items(program: Program, data: Bytes, at: Numbers, offsets: Offsets, starts: Numbers) -> None:
    for row, start in enumerate(at):
        for item in range(offsets[row], offsets[row + 1]):
            starts[item] = (
                start + 4 if item == offsets[row] else skip(program, data, starts[item - 1], len(data))
            )
