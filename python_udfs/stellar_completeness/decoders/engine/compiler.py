"""Compiles declarations to one table of instructions, each when an event first needs it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.decoders.declarations import Declaration
from stellar_completeness.decoders.engine import instructions as op
from stellar_completeness.decoders.patterns import REPEATING, Form, Pattern, Rendering, anything, joined
from stellar_completeness.decoders.shapes import ValueType, type_name
from stellar_completeness.decoders.source import ANNOUNCEMENT, ANNOUNCEMENT_COLUMNS, Source
from stellar_completeness.xdr.buffers import Bytes, bytes_view

_RENDERINGS = {
    Rendering.PLAIN: op.PLAIN,
    Rendering.SECONDS: op.SECONDS,
    Rendering.XDR: op.XDR,
    Rendering.JSON: op.JSON,
}


class Kind(NamedTuple):
    """What an emitted row is: a finished row, a record for `combine`, or an event for `decode`."""

    name: str | None
    columns: Mapping[str, str]
    source: Source | None = None
    is_record: bool = False
    declared: Declaration | None = None


class Table(NamedTuple):
    code: NDArray[np.int64]
    texts: Bytes
    kinds: tuple[Kind, ...]
    kind_names: pa.Array
    complaints: dict[int, str]  # what it means that an instruction failed; {found} is the value's type
    register_count: int
    slot_count: int
    has_python: NDArray[np.bool_]  # by kind


class Compiler:
    """The table only grows, so an entry point holds in every later `table`, whichever thread added it."""

    SKIP = 1  # the entry point of an event that nothing matches

    def __init__(self) -> None:
        self.code: list[list[int]] = [[op.GIVE_UP, 0, 0, 0, 0], [op.DONE, 0, 0, 0, 0]]
        self.texts = bytearray()
        self.kinds = [Kind(None, {})]
        self.complaints: dict[int, str] = {}
        self.register_count, self.slot_count = 2, 0
        self.entries: dict[tuple[Source, int, frozenset[str] | None], int] = {}
        self.lock = Lock()
        self.table = self._snapshot()

    def entry(self, source: Source, position: int, wanted: frozenset[str] | None) -> int:
        """Where the code of a declaration starts. Row columns that are not `wanted` are left null."""
        with self.lock:
            if (source, position, wanted) not in self.entries:
                self.entries[source, position, wanted] = len(self.code)
                _Routine(self, source, source.declarations[position], wanted).write()
                self.table = self._snapshot()
            return self.entries[source, position, wanted]

    def _snapshot(self) -> Table:
        return Table(
            np.array(self.code, np.int64),
            bytes_view(bytes(self.texts)),
            tuple(self.kinds),
            pa.array([kind.name for kind in self.kinds], pa.string()),
            self.complaints,
            self.register_count,
            self.slot_count,
            np.array([kind.is_record or kind.declared is not None for kind in self.kinds]),
        )


# The instructions whose target is not known yet.
_Pending = list[list[int]]


class _Routine:
    """Writes one declaration's code: first every check and capture, then the rows."""

    def __init__(
        self, compiler: Compiler, source: Source, declared: Declaration, wanted: frozenset[str] | None
    ) -> None:
        self.compiler, self.source, self.declared = compiler, source, declared
        self.registers = 2
        self.slots: dict[str, list[int]] = {}
        self.columns = source.row_kinds[declared.rows] if declared.rows else {}
        if declared.record:
            self.columns, wanted = source.record_kinds[declared.record], None
        for slot, column in enumerate(self.columns):
            if wanted is None or column in wanted:
                self.slots[column] = [slot]
        if declared.announces:
            self.slots.setdefault(declared.announces.column, []).append(len(self.columns))
            for column in declared.announces.tokens:
                self.slots.setdefault(column, []).append(len(self.columns) + 2)

    def write(self) -> None:
        declared, width = self.declared, len(self.columns)
        for reading in (_after_routing(declared.topics), *declared.topic_readings):
            self.value(reading, op.TOPICS, "topics", [])
        self.value(declared.body, op.BODY, "arguments" if declared.is_call else "body", [])
        for column, text in declared.constants.items():
            for slot in self.slots.get(column, ()):
                self.add(op.KEEP_TEXT, self.text(text), slot)
        if declared.rows or declared.record:
            self.emit(
                Kind(declared.rows or declared.record, self.columns, self.source, bool(declared.record)), 0
            )
        if declared.decode:
            self.emit(Kind(None, {}, self.source, declared=declared), 0)
        if declared.announces:
            self.add(op.KEEP_TEXT, self.text(declared.announces.role or self.source.default_role), width + 1)
            self.emit(Kind(ANNOUNCEMENT, ANNOUNCEMENT_COLUMNS), width)
        self.add(op.DONE)
        self.compiler.register_count = max(self.compiler.register_count, self.registers)

    def emit(self, kind: Kind, first_slot: int) -> None:
        width = len(kind.columns)
        self.add(op.EMIT, len(self.compiler.kinds), first_slot, width)
        self.compiler.kinds.append(kind)
        self.compiler.slot_count = max(self.compiler.slot_count, width)

    def value(self, pattern: Pattern, register: int, path: str, failures: _Pending) -> None:
        if pattern.types is not None:
            wanted = " or ".join(map(type_name, sorted(pattern.types)))
            check = self.add(
                op.CHECK_TYPE, register, _mask(pattern.types), says=f"{path} is {{found}}, not {wanted}"
            )
            failures.append(check)
        self.content(pattern, register, path, failures)

    def content(self, pattern: Pattern, register: int, path: str, failures: _Pending) -> None:
        """The code for a value whose type has been checked."""
        match pattern.form:
            case Form.NAMES:
                hits = [self.add(op.OTHER_NAME, register, self.text(name)) for name in pattern.names]
                says = f"{path} is not {' or '.join(map(repr, pattern.names))}"
                failures.append(self.add(op.REFUSE, register, says=says))
                self.land(hits)
            case Form.VEC:
                self.elements(pattern, register, path, failures)
            case Form.MAP:
                self.fields(pattern, register, path, failures)
            case Form.ENTRIES:
                cursor = self.allocate(2)
                self.add(op.OPEN, register, cursor, 2)
                self.repeat(pattern, cursor, path, failures)
            case Form.PACKED:
                inner = self.allocate()
                failures.append(self.add(op.UNPACK, register, inner, says=f"{path} holds no valid XDR value"))
                self.value(pattern.children[0], inner, path, failures)
            case Form.EITHER:
                self.options(pattern, register, path, failures)
            case Form.BOTH | Form.OPTIONAL:
                for child in pattern.children:
                    self.content(child, register, path, failures)
        for slot in self.slots.get(pattern.column or "", ()):
            is_free = self.columns.get(pattern.column or "") == "array" and pattern.column_type == "string"
            self.add(op.KEEP, register, slot, op.ELEMENT if is_free else _RENDERINGS[pattern.rendering])

    def options(self, pattern: Pattern, register: int, path: str, failures: _Pending) -> None:
        *earlier, last = pattern.children
        saved, successes = self.allocate(3), []
        can_fail_late = any(option.form is not Form.VALUE for option in earlier)
        if can_fail_late:
            self.add(op.SAVE, saved)
        for option in earlier:
            misses = self.choose(option, register)
            self.content(option, register, path, misses)
            successes.append(self.add(op.JUMP))
            self.land(misses)
            if can_fail_late:
                self.add(op.RESTORE, saved)
        if earlier:
            failures += self.choose(last, register)
        self.content(last, register, path, failures)
        self.land(successes)

    def choose(self, option: Pattern, register: int) -> _Pending:
        """A type check that makes no complaint, so that the option of the right type has the last word."""
        return [] if option.types is None else [self.add(op.CHECK_TYPE, register, _mask(option.types), True)]

    def elements(self, pattern: Pattern, register: int, path: str, failures: _Pending) -> None:
        cursor, element = self.allocate(2), self.allocate()
        ends: _Pending = []
        self.add(op.OPEN, register, cursor, 1)
        for position, child in enumerate(pattern.children):
            if child.form in REPEATING:
                self.land(ends)
                if child.at_least:
                    says = f"{path} has fewer than {position + child.at_least} elements"
                    failures.append(self.add(op.AT_LEAST, cursor, child.at_least, says=says))
                if child.form is Form.EACH or child.children[0] != anything:
                    self.repeat(child, cursor, path, failures)
                return
            is_optional = child.form is Form.OPTIONAL
            step = self.add(op.NEXT, cursor, element, is_optional, says=f"{path}[{position}] is missing")
            (ends if is_optional else failures).append(step)
            self.value(child, element, f"{path}[{position}]", failures)
        failures.append(
            self.add(op.AT_END, cursor, says=f"{path} has more than {len(pattern.children)} elements")
        )
        self.land(ends)

    def repeat(self, pattern: Pattern, cursor: int, path: str, failures: _Pending) -> None:
        element, ends = self.allocate(), []
        if pattern.form is Form.EACH:
            says = f"{path} has a different number of items than the list beside it"
            failures.append(self.add(op.COUNT_ITEMS, cursor, says=says))
        start = len(self.compiler.code)
        for child in pattern.children:
            ends.append(self.add(op.NEXT, cursor, element, True))
            if pattern.form is Form.EACH:
                self.add(op.NEXT_ITEM)
            self.value(child, element, f"{path}[*]", failures)
        self.add(op.JUMP)[op.TARGET] = start
        self.land(ends)
        if pattern.form is Form.EACH:
            self.add(op.END_ITEMS)

    def fields(self, pattern: Pattern, register: int, path: str, failures: _Pending) -> None:
        found = self.allocate()
        for key, child in zip(pattern.names, pattern.children, strict=True):
            absences: _Pending = []
            step = self.add(op.FIND, register, self.text(key), found, says=f"{path}.{key} is missing")
            (absences if child.form is Form.OPTIONAL else failures).append(step)
            self.value(child, found, f"{path}.{key}", failures)
            self.land(absences)

    def add(
        self, operation: int, first: int = 0, second: int = 0, third: int = 0, says: str = ""
    ) -> list[int]:
        code = self.compiler.code
        if says and not self.source.is_open:
            self.compiler.complaints[len(code)] = says
        code.append([operation, first, second, third, op.GIVE_UP])
        return code[-1]

    def land(self, pending: _Pending) -> None:
        for instruction in pending:
            instruction[op.TARGET] = len(self.compiler.code)

    def allocate(self, count: int = 1) -> int:
        self.registers += count
        return self.registers - count

    def text(self, text: str) -> int:
        """Store text as the XDR of a Symbol, so that a Map's key compares to it whole."""
        texts, encoded = self.compiler.texts, text.encode()
        start = len(texts)
        texts += ValueType.SYMBOL.to_bytes(4) + len(encoded).to_bytes(4) + encoded + bytes(-len(encoded) % 4)
        return start


def _after_routing(topics: Pattern) -> Pattern:
    """What is left to do for topics whose number, types and first name the routing has checked."""
    left = [
        replace(topic, form=Form.VALUE, types=None)
        if topic.form is Form.VALUE or (topic.form is Form.NAMES and position == 0)
        else topic
        for position, topic in enumerate(topics.children)
    ]
    while left and _is_only_a_type(left[-1]):
        left.pop()
    is_open = bool(left) and left[-1].form in REPEATING
    return Pattern(Form.VEC, children=(*left, *(() if is_open else (joined(anything),))))


def _is_only_a_type(topic: Pattern) -> bool:
    is_simple = topic.form in (Form.VALUE, Form.EITHER, Form.OPTIONAL) and not topic.column
    return is_simple and all(map(_is_only_a_type, topic.children))


def _mask(types: Collection[int]) -> int:
    return sum(1 << number for number in types)
