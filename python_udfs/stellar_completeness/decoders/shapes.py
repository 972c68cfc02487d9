"""The shape of an event: all that routing may look at, since SQL computes it with no decoder."""

from enum import IntEnum
from typing import NamedTuple


class ValueType(IntEnum):
    """The ScVal types that patterns can name. Repeated here so that a catalogue loads without the SDK."""

    BOOL = 0
    VOID = 1
    ERROR = 2
    U32 = 3
    I32 = 4
    U64 = 5
    I64 = 6
    TIMEPOINT = 7
    DURATION = 8
    U128 = 9
    I128 = 10
    U256 = 11
    I256 = 12
    BYTES = 13
    STRING = 14
    SYMBOL = 15
    VEC = 16
    MAP = 17
    ADDRESS = 18


TEXT_TYPES = (ValueType.STRING, ValueType.SYMBOL)

# The size in bytes of each integer type, and whether it is signed.
INTEGER_LAYOUTS: dict[int, tuple[int, bool]] = {
    **{ValueType[f"U{8 * size}"]: (size, False) for size in (4, 8, 16, 32)},
    **{ValueType[f"I{8 * size}"]: (size, True) for size in (4, 8, 16, 32)},
    ValueType.TIMEPOINT: (8, False),
    ValueType.DURATION: (8, False),
}
_TYPE_NAMES = {member.value: member.name.lower() for member in ValueType}


def type_name(number: int) -> str:
    return _TYPE_NAMES.get(number, f"type {number}")


class Shape(NamedTuple):
    """Topic and body types, and the text of the leading topics that name the event."""

    topic_types: tuple[int, ...]
    names: tuple[bytes | None, bytes | None]
    body_type: int

    @classmethod
    def of(
        cls, topic_types: tuple[int, ...], text_0: bytes | None, text_1: bytes | None, body_type: int
    ) -> "Shape":
        """Keep the text of topic 0, and that of topic 1 if it is a Symbol or both are Strings."""
        first, second = (*topic_types, None, None)[:2]
        has_second_name = second == ValueType.SYMBOL or first == second == ValueType.STRING
        names = (text_0 if first in TEXT_TYPES else None, text_1 if has_second_name else None)
        return cls(topic_types, names, body_type)

    def name_at(self, position: int) -> bytes | None:
        return self.names[position] if position < len(self.names) else None

    def __str__(self) -> str:
        topics = ", ".join(self._topic(position) for position in range(len(self.topic_types)))
        return f"({topics}) -> {type_name(self.body_type)}"

    def _topic(self, position: int) -> str:
        name, kind = self.name_at(position), type_name(self.topic_types[position])
        return kind if name is None else f"{kind} {repr(name)[1:]}"
