"""Compiles an XDR type to the table of steps that the walker runs.

A step is one int64: its kind, a count of bytes to pass first, and where its operands are in the table.
Operands hold the steps that follow, so fixed-size fields and the nesting of structs cost nothing: they fold
into the next step that has to read a word. Types are inlined, except for recursive ones and a few large ones.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stellar_completeness.xdr import schema
from stellar_completeness.xdr.schema import Array, Blob, Fixed, Named, Option, Struct, Type, Union

Program = NDArray[np.int64]

# From its lowest bit up, a step holds its operands' position, its kind and its skip. The walker waits on
# each step in turn, and the two ends of a word are the quickest to take out.
KIND_SHIFT, SKIP_SHIFT = 32, 40

# The kinds of step, and their operands. Cell 0 of a table holds the first step.
BRANCH = 0  # next for tag 0, type number (0 for a flag), the only other tag, next for it
SWITCH = 1  # lowest tag, type number, number of tags, then the next step for each (0: no such arm)
REPEAT = 2  # next if that was the last item, body
LOOP = 3  # next if empty, longest length, body
BLOB = 4  # next, longest length
CALL = 5  # next, the type's first step
RETURN = 6
OPEN = 7  # next, mark number
CLOSE = 8  # next
STOP = 9

# Calling large types that a ledger holds in many places keeps the table small and quick to build.
# Calling SCVal's containers cuts its cycles there, so that a plain SCVal costs no call.
_ALWAYS_CALLED = (
    *("LedgerEntryChanges", "LedgerKey", "ConfigSettingEntry", "ContractCodeEntry", "SCError"),
    *("TransactionEnvelope", "InnerTransactionResult", "SCVec", "SCMap"),
)


class _Target(NamedTuple):
    """What remains to do: pass `skip` bytes, then run a step. Operands are written out on first use."""

    skip: int
    kind: int
    operands: tuple["_Operand", ...] = ()


class _Label:
    """A step that a loop or a recursive type needs before it exists."""

    step = 0


_Operand = int | _Label


@cache
def compile_program(root: str, marks: tuple[str, ...] = ()) -> Program:
    """The steps that validate one `root` and note each of `marks`.

    A mark is "Type", "Type.field", or "Type.field[]" for each item of a list. With a prefix, as in
    "Outer.field/Type.field", it is noted only inside that field, and outside any called type there.
    Several of these, separated by spaces, share one number.
    """
    return _Compiler(marks).compile(root)


class _Compiler:
    def __init__(self, marks: tuple[str, ...]) -> None:
        self.marks = {mark: number for number, shared in enumerate(marks) for mark in shared.split()}
        self.unused_marks = set(self.marks)
        self.scopes = {mark.partition("/")[0] for mark in self.marks if "/" in mark}
        self.scope = ""
        self.cells: list[_Operand] = [0]
        self.positions: dict[tuple[_Operand, ...], int] = {}
        self.inlined: dict[tuple[str, str, _Target], _Target] = {}
        self.routines: dict[str, _Label] = {}

    def compile(self, root: str) -> Program:
        self.cells[0] = self.place(self.value(Named(root), _Target(0, STOP)))
        if self.unused_marks:
            raise ValueError(f"{root} holds no {', '.join(sorted(self.unused_marks))}.")
        cells = [cell.step if isinstance(cell, _Label) else cell for cell in self.cells]
        program = np.array(cells, np.int64)
        program.flags.writeable = False
        return program

    def place(self, target: _Target) -> int:
        skip, kind, operands = target
        if operands not in self.positions:
            self.positions[operands] = len(self.cells)
            self.cells += operands
        return self.positions[operands] | kind << KIND_SHIFT | skip << SKIP_SHIFT

    def value(self, kind: Type, then: _Target, owner: str = "") -> _Target:
        """The steps for one value of `kind`, followed by `then`. `owner` is its type or field name."""
        match kind:
            case Fixed(size):
                return _Target(then.skip + size, then.kind, then.operands)
            case Blob(limit):
                return _Target(0, BLOB, (self.place(then), limit))
            case Named(name):
                return self.named(name, then)
            case Option(item):
                return self.switch({0: then, 1: self.value(item, then)}, 0)
            case Array(item, limit):
                body, after = _Label(), self.place(then)
                body.step = self.place(self.marked(f"{owner}[]", item, _Target(0, REPEAT, (after, body))))
                return _Target(0, LOOP, (after, limit, body))
            case Struct(fields):
                for field in reversed(fields):
                    then = self.marked(f"{owner}.{field.name}", field.type, then)
                return then
            case Union(arms):
                targets = {tag: self.marked(f"{owner}.{arm.name}", arm.type, then) for tag, arm in arms}
                return self.switch(targets, schema.type_number(owner))

    def switch(self, targets: dict[int, _Target], number: int) -> _Target:
        steps = {tag: self.place(target) for tag, target in targets.items()}
        if 0 in steps and len(steps) <= 2:
            other = next((tag for tag in steps if tag), 0)
            return _Target(0, BRANCH, (steps[0], number, other, steps[other]))
        tags = range(min(steps), max(steps) + 1)
        return _Target(0, SWITCH, (tags.start, number, len(tags), *(steps.get(tag, 0) for tag in tags)))

    def marked(self, name: str, kind: Type, then: _Target) -> _Target:
        after, outer = self.closed(name, then), self.scope
        self.scope = name if name in self.scopes else outer
        steps = self.value(kind, after, name)
        self.scope = outer
        return self.opened(name, steps)

    def named(self, name: str, then: _Target) -> _Target:
        key = (self.scope, name, then)
        if key not in self.inlined:
            after = self.closed(name, then)
            if _is_called(name):
                steps = _Target(0, CALL, (self.place(after), self.routine(name)))
            else:
                steps = self.value(schema.definition(name), after, name)
            self.inlined[key] = self.opened(name, steps)
        return self.inlined[key]

    def routine(self, name: str) -> _Label:
        if name not in self.routines:
            label = self.routines[name] = _Label()
            outer, self.scope = self.scope, ""
            label.step = self.place(self.value(schema.definition(name), _Target(0, RETURN), name))
            self.scope = outer
        return self.routines[name]

    def mark(self, name: str) -> str | None:
        if self.scope and (scoped := f"{self.scope}/{name}") in self.marks:
            return scoped
        return name if name in self.marks else None

    def opened(self, name: str, then: _Target) -> _Target:
        if (mark := self.mark(name)) is None:
            return then
        self.unused_marks.discard(mark)
        return _Target(0, OPEN, (self.place(then), self.marks[mark]))

    def closed(self, name: str, then: _Target) -> _Target:
        return _Target(0, CLOSE, (self.place(then),)) if self.mark(name) else then


@cache
def _is_called(name: str) -> bool:
    """Each cycle of types that is not yet cut is cut at its last name in the alphabet."""
    if name in _ALWAYS_CALLED:
        return True
    pending, seen = _references(schema.definition(name)), set(_ALWAYS_CALLED)
    while pending:
        other = pending.pop()
        if other == name:
            return True
        if other < name and other not in seen:
            seen.add(other)
            pending += _references(schema.definition(other))
    return False


def _references(kind: Type) -> list[str]:
    match kind:
        case Named(name):
            return [name]
        case Option(item) | Array(item):
            return _references(item)
        case Struct(fields):
            return [name for field in fields for name in _references(field.type)]
        case Union(arms):
            return [name for _, arm in arms for name in _references(arm.type)]
    return []
