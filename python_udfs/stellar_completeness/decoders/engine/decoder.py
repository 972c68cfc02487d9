"""Decodes a batch of events: frame them, route each distinct shape, and interpret."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE, current_sources
from stellar_completeness.decoders.engine import interpreter as run
from stellar_completeness.decoders.engine.compiler import Compiler, Table
from stellar_completeness.decoders.engine.framing import Events, Framed, Numbers, frame, read_key
from stellar_completeness.decoders.engine.instructions import PROBLEM_KIND
from stellar_completeness.decoders.engine.values import deferred_text
from stellar_completeness.decoders.shapes import type_name
from stellar_completeness.decoders.source import ANNOUNCEMENT, Source
from stellar_completeness.errors import UserError
from stellar_completeness.xdr.buffers import Bytes, Offsets, bytes_view, list_array, string_array
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.program import compile_program

_LARGEST_BUFFER = 2**31 - 1


class Decoded(NamedTuple):
    """Event i gave the rows from `offsets[i]` to `offsets[i + 1]`."""

    table: Table
    framed: Framed
    offsets: Offsets
    kinds: Numbers
    events: Numbers
    items: Numbers
    problems: dict[int, str | None]
    cells: pa.Array


class Decoder:
    def __init__(self, sources: tuple[Source, ...]) -> None:
        self.sources = {source.name: source for source in sources}
        self.compiler = Compiler()
        self.entry = lru_cache(maxsize=2**16)(self._entry)

    def source(self, name: str) -> Source:
        if name not in self.sources:
            raise UserError(
                f"No decoder is named {name!r}. If it is a plug-in, list its file in {PLUGINS_VARIABLE}."
            )
        return self.sources[name]

    def decode(self, events: Events) -> Decoded:
        framed = frame(events)
        keys = framed.keys.dictionary_encode()
        entries = np.array([self.entry(key) for key in keys.dictionary.to_pylist()], np.int64)
        return _interpret(self.compiler.table, framed, (keys.indices.to_numpy(), entries))

    def _entry(self, key: bytes) -> int:
        if not key:
            return Compiler.SKIP
        selection, role, shape = read_key(key)
        name, has_columns, columns = selection.partition(":")
        source = self.source(name)
        position = source.route(role, shape)
        if position is None or (
            columns == ANNOUNCEMENT.upper() and not source.declarations[position].announces
        ):
            return Compiler.SKIP
        return self.compiler.entry(source, position, frozenset(columns.split(",")) if has_columns else None)


def current_decoder() -> Decoder:
    return _decoder_of(current_sources())


_decoder_of = lru_cache(maxsize=8)(Decoder)


def _interpret(table: Table, framed: Framed, routes: tuple[Offsets, Numbers]) -> Decoded:
    count = len(framed.errors)
    # First guesses, in the order ROWS, CELLS, TEXT, DEFERRALS, CAPTURES. Memory costs nothing until touched.
    room = [2 * count + 16, 2 * count * table.slot_count + 64, 6 * len(framed.data) + 2**16, count + 16, 256]
    while True:
        room = [min(size, _LARGEST_BUFFER) for size in room]
        offsets, rows = np.zeros(count + 1, np.int32), np.empty((4, room[run.ROWS]), np.int64)
        row_ends, cell_ends = np.empty(room[run.ROWS] + 1, np.int32), np.empty(room[run.CELLS] + 1, np.int32)
        row_ends[0] = cell_ends[0] = 0
        is_valid, text = np.empty(room[run.CELLS], np.bool_), np.empty(room[run.TEXT], np.uint8)
        deferrals, filled = np.empty((room[run.DEFERRALS], 4), np.int64), np.zeros(4, np.int64)
        captures = np.empty((room[run.CAPTURES], run.CAPTURE_WIDTH), np.int64)
        memory = (np.empty(table.register_count, np.int64), captures, np.empty(table.slot_count, np.int64))
        output = (offsets, rows, row_ends, cell_ends, is_valid, text, deferrals)
        events = (framed.data, framed.starts, framed.errors)
        short = run.interpret(
            compile_program("SCVal"), (table.code, table.texts), events, routes, memory, output, filled
        )
        if short == run.FINISHED:
            break
        if room[short] == _LARGEST_BUFFER:
            raise UserError("One batch of events decodes to more than 2 GiB, which is the limit.")
        room[short] *= 4

    row_count, cell_count, text_size, deferral_count = filled.tolist()
    cell_ends, text = cell_ends[: cell_count + 1], text[:text_size]
    if deferral_count:
        cell_ends, text = _with_deferred(framed.data, deferrals[:deferral_count], cell_ends, text)
    kinds, events_of_rows, items, found = rows[:, :row_count]
    problems = {}
    for row in np.flatnonzero(kinds == PROBLEM_KIND).tolist():
        problems[row], items[row] = _sentence(table, int(items[row]), int(found[row])), 0
    cells = list_array(row_ends[: row_count + 1], string_array(cell_ends, text, is_valid[:cell_count]))
    return Decoded(table, framed, offsets, kinds, events_of_rows, items, problems, cells)


def _sentence(table: Table, failure: int, found: int) -> str | None:
    """None for a misfit that its source passes over."""
    if failure < 0:
        return describe(failure)
    if failure not in table.complaints:
        return None
    return (
        f"It does not fit its declaration: {table.complaints[failure].replace('{found}', type_name(found))}."
    )


def _with_deferred(data: Bytes, deferrals: Numbers, cell_ends: Offsets, text: Bytes) -> tuple[Offsets, Bytes]:
    """Insert the text of the values that numba left to Python."""
    pieces, growth, copied = [], np.zeros(len(cell_ends), np.int32), 0
    for cell, place, at, rendering in deferrals.tolist():
        pieces += [text[copied:place].tobytes(), deferred_text(data, at, rendering)]
        growth[cell + 1] += len(pieces[-1])
        copied = place
    return cell_ends + growth.cumsum(dtype=np.int32), bytes_view(b"".join([*pieces, text[copied:].tobytes()]))
