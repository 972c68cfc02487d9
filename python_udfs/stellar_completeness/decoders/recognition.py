"""Says which sources claim a shape, through the predicate that routes events for decoding.

It loads no numba, so that a run with nothing to decode starts quickly.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.decoders.catalogue import built_in_sources, current_sources
from stellar_completeness.decoders.patterns import Form
from stellar_completeness.decoders.shapes import Shape
from stellar_completeness.decoders.source import Source

_ROWS = pa.list_(
    pa.struct(
        dict.fromkeys(("description", "source", "role"), pa.string())
        | dict.fromkeys(("is_named", "is_shared"), pa.bool_())
    )
)


class Claim(NamedTuple):
    source: str
    role: str
    is_named: bool  # its declaration names the event, and is no catch-all
    is_shared: bool  # another protocol declares the shape too


def recognize_shapes(
    topic_types: pa.Array, topic_0: pa.Array, topic_1: pa.Array, body_type: pa.Array
) -> pa.Array:
    sources = current_sources()
    shapes = zip(*(column.to_pylist() for column in (topic_types, topic_0, topic_1, body_type)), strict=True)
    return pa.array([_rows(sources, *shape) for shape in shapes], _ROWS)


@lru_cache(maxsize=2**14)
def _rows(
    sources: tuple[Source, ...],
    types: str | None,
    topic_0: bytes | None,
    topic_1: bytes | None,
    body_type: int | None,
) -> list[tuple[str, str | None, str | None, bool, bool]]:
    numbers = tuple(int(number) if number.isdecimal() else -1 for number in types.split(",")) if types else ()
    shape = Shape.of(numbers, _text(topic_0), _text(topic_1), -1 if body_type is None else body_type)
    description = str(shape)
    return [
        (description, None, None, False, False),
        *((description, *claim) for claim in _claims(sources, shape)),
    ]


def _text(xdr: bytes | None) -> bytes:
    """The text of a Symbol or String. Whether it is valid is for decoding to say."""
    return xdr[8 : 8 + int.from_bytes(xdr[4:8])] if xdr else b""


def _claims(sources: Iterable[Source], shape: Shape) -> list[Claim]:
    matches = [
        (source, role, source.declarations[position].topics.holds(Form.NAMES))
        for source in sources
        if source.reads == "events"
        for role in source.roles
        if (position := source.route(role, shape)) is not None
    ]
    # Only built-in sources are rivals: a plug-in may describe one of the same protocols again.
    rivals = {source.name for source, _, is_named in matches if is_named} & built_in_sources().keys()
    return [
        Claim(source.name, role, is_named, source.name in rivals and len(rivals) > 1)
        for source, role, is_named in matches
    ]
