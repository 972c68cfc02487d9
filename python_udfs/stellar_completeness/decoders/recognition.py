"""Says which sources claim a shape, through the predicate that routes events for decoding."""

from collections.abc import Iterable
from typing import NamedTuple

from stellar_completeness.decoders.catalogue import built_in_sources
from stellar_completeness.decoders.shapes import Shape
from stellar_completeness.decoders.source import Source


class Claim(NamedTuple):
    source: str
    role: str
    is_specific: bool


def claims(sources: Iterable[Source], shape: Shape) -> list[Claim]:
    """A claim is specific if a contract that emits the shape is likely one of that source's children."""
    matches = [
        (source, role, source.declarations[position].is_common)
        for source in sources
        if source.reads == "events"
        for role in source.roles
        if (position := source.route(role, shape)) is not None
    ]
    # A plug-in may well describe a built-in protocol again, which makes its shapes no less telling.
    built_in = {source.name for source, _, is_common in matches if not is_common} & built_in_sources().keys()
    return [
        Claim(
            source.name,
            role,
            is_specific=not is_common
            and role in (source.default_role, *source.child_roles)
            and (source.name not in built_in or len(built_in) == 1),
        )
        for source, role, is_common in matches
    ]
