"""The first pass over a batch: validate each event, gather it in one buffer, and find its shape."""

from struct import unpack_from
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stellar_completeness.decoders.shapes import Shape, ValueType
from stellar_completeness.xdr.buffers import Bytes, Offsets, binary_array, binary_parts, bytes_view
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.problems import TRAILING
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.walker import skip
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, copy_bytes, put_u8, put_u32, u32

VEC_HEADER = 12
_STRING, _SYMBOL, _VEC = int(ValueType.STRING), int(ValueType.SYMBOL), int(ValueType.VEC)

# A key is its source, role and two names, each after its size, then one byte per topic and body type.
_KEY_TEXTS = 4

Column = tuple[Offsets, Bytes]
Numbers = NDArray[np.int64]


class Events(NamedTuple):
    """A batch of events, with a source and a role for each."""

    source: pa.Array
    role: pa.Array
    topics: pa.Array
    bodies: pa.Array
    # Which entries of `topics` each event has. Without it, each has one: all its topics joined.
    topic_offsets: Offsets | None = None


class Framed(NamedTuple):
    """Event i is a Vec of its topics at `starts[2 * i]` of `data`, then its body at `starts[2 * i + 1]`."""

    data: Bytes
    starts: Numbers
    errors: Numbers
    keys: pa.Array  # equal for events of one source, role and shape; empty for a malformed one


def frame(events: Events) -> Framed:
    count, is_joined = len(events.bodies), events.topic_offsets is None
    entries = np.arange(count + 1, dtype=np.int32) if is_joined else np.array(events.topic_offsets)
    source, role, topics, bodies = map(_column, (events.source, events.role, events.topics, events.bodies))
    topic_bytes = int(topics[0][entries[-1]]) - int(topics[0][entries[0]])
    data = np.empty(VEC_HEADER * count + topic_bytes + _size(bodies), np.uint8)
    keys = np.empty((4 * _KEY_TEXTS + 1) * count + _size(source) + _size(role) + topic_bytes, np.uint8)
    starts, errors = np.zeros(2 * count + 1, np.int64), np.zeros(count, np.int64)
    key_offsets = np.zeros(count + 1, np.int32)
    inputs = (source, role, topics, bodies)
    _frame(compile_program("SCVal"), inputs, entries, is_joined, (data, starts, errors), (key_offsets, keys))
    return Framed(bytes_view(data), starts, errors, binary_array(key_offsets, keys))


def read_key(key: bytes) -> tuple[str, str, Shape]:
    """The source, role and shape of a key."""
    texts, at = [], 0
    for _ in range(_KEY_TEXTS):
        (size,) = unpack_from(">I", key, at)
        texts.append(key[at + 4 : at + 4 + size])
        at += 4 + size
    source, role, text_0, text_1 = texts
    return source.decode(), role.decode(), Shape.of(tuple(key[at:-1]), text_0, text_1, key[-1])


def _column(array: pa.Array) -> Column:
    return binary_parts(array.fill_null(pa.scalar("", array.type)) if array.null_count else array)


def _size(column: Column) -> int:
    return int(column[0][-1]) - int(column[0][0])


@jit_as(INT(BYTES, INT, INT, OUTPUT, INT))
def _put_text(data: Bytes, start: int, end: int, keys: Bytes, used: int) -> int:
    put_u32(keys, used, end - start)
    return copy_bytes(data, start, end - start, keys, used + 4)


@jit
def _frame(
    program: Program,
    inputs: tuple[Column, Column, Column, Column],
    entries: Offsets,
    is_joined: bool,
    framed: tuple[Bytes, Numbers, Numbers],
    key_column: Column,
) -> None:
    (source_ends, sources), (role_ends, roles), (topic_ends, topics), (body_ends, bodies) = inputs
    (data, starts, errors), (key_ends, keys) = framed, key_column
    used, key_used = 0, 0
    for event in range(len(errors)):
        entry, last_entry = entries[event], entries[event + 1]
        first, last = topic_ends[entry], topic_ends[last_entry]
        body, body_end = body_ends[event], body_ends[event + 1]
        at = skip(program, bodies, body, body_end)
        error = at if at < 0 else TRAILING if at < body_end else 0

        key = _put_text(sources, source_ends[event], source_ends[event + 1], keys, key_used)
        key = _put_text(roles, role_ends[event], role_ends[event + 1], keys, key)
        # The types wait in the event's own place in `data` until the names before them are written.
        at, count, second = first, 0, last
        while error == 0 and (at < last if is_joined else entry + count < last_entry):
            limit = last if is_joined else topic_ends[entry + count + 1]
            end = skip(program, topics, at, limit)
            if end < 0 or (end < limit and not is_joined):
                error = end if end < 0 else TRAILING
                break
            put_u8(data, used + count, u32(topics, at))
            second = end if count == 0 else second
            at, count = end, count + 1

        errors[event] = error
        if error == 0:
            type_0, type_1 = u32(topics, first) if count else 0, u32(topics, second) if count > 1 else 0
            size = u32(topics, first + 4) if _STRING <= type_0 <= _SYMBOL else 0
            key = _put_text(topics, first + 8 if size else 0, first + 8 + size if size else 0, keys, key)
            size = u32(topics, second + 4) if type_1 == _SYMBOL or type_0 == type_1 == _STRING else 0
            key = _put_text(topics, second + 8 if size else 0, second + 8 + size if size else 0, keys, key)
            key = copy_bytes(data, used, count, keys, key)
            put_u8(keys, key, u32(bodies, body))
            key_used = key + 1

            put_u32(data, used, _VEC)
            put_u32(data, used + 4, 1)
            put_u32(data, used + 8, count)
            used = copy_bytes(topics, first, last - first, data, used + VEC_HEADER)
            starts[2 * event + 1] = used
            used = copy_bytes(bodies, body, body_end - body, data, used)
        starts[2 * event + 2] = used
        key_ends[event + 1] = key_used
