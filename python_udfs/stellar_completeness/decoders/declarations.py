"""One declaration per event or call. Both routing and decoding follow from it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from stellar_completeness.decoders.patterns import (
    REPEATING,
    Form,
    Pattern,
    PatternLike,
    anything,
    either,
    is_omissible,
    pattern,
)
from stellar_completeness.decoders.records import Decode
from stellar_completeness.decoders.shapes import Shape

EVENT_NAME = "event_name"


@dataclass(frozen=True)
class Child:
    """A contract that an event admits to the gate. `column` and `tokens` name columns of that event."""

    column: str
    role: str | None = None  # None is the source's default role
    tokens: Sequence[str] = ()


@dataclass(frozen=True)
class Declaration:
    topics: Pattern
    body: Pattern
    roles: tuple[str, ...] = ()  # none is the source's default role
    rows: str | None = None
    record: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    announces: Child | None = None
    decode: Decode | None = None
    is_call: bool = False
    topic_readings: tuple[Pattern, ...] = ()  # more patterns over the topics, taken as one Vec

    def __post_init__(self) -> None:
        if sum(target is not None for target in (self.rows, self.record, self.decode)) > 1:
            raise ValueError("a declaration takes only one of rows=, record= and decode=")
        if not all(isinstance(text, str) for text in self.constants.values()):
            raise TypeError("the values of constants= must be text")
        fills = sum((part.fills() for part in self.parts), Counter(self.constants.keys()))
        if repeated := [column for column, count in fills.items() if count > 1]:
            raise ValueError(f"column {repeated[0]} is filled twice by one event")
        if self.announces:
            captured = list(dict(self.captures()))
            tokens = list(self.announces.tokens)
            if (
                self.announces.column not in captured
                or [name for name in captured if name in tokens] != tokens
            ):
                raise ValueError(
                    f"{self.announces} must name columns of its event, the tokens in their order"
                )

    def matches(self, shape: Shape) -> bool:
        """The one routing predicate, used by decoding and by recognition alike."""
        return self.body.admits(shape.body_type) and _topics_fit(self.topics.children, shape)

    @property
    def first_names(self) -> list[bytes] | None:
        """The texts that the first topic may have, if it is a literal."""
        topics = self.topics.children
        return (
            [name.encode() for name in topics[0].names] if topics and topics[0].form is Form.NAMES else None
        )

    @property
    def parts(self) -> tuple[Pattern, ...]:
        return (self.topics, *self.topic_readings, self.body)

    def captures(self) -> Iterator[tuple[str, str]]:
        for part in self.parts:
            yield from part.captures()
        for column in self.constants:
            yield column, "text"


def event(
    *topics: PatternLike,
    body: PatternLike = anything,
    rows: str | None = None,
    role: str | Sequence[str] = (),
    constants: Mapping[str, str] | None = None,
    announces: Child | None = None,
    record: str | None = None,
    decode: Decode | None = None,
) -> Declaration:
    """Declare an event. With none of `rows`, `record`, `decode` and `announces` it is a no-op."""
    as_vec, constants = pattern(list(topics)), constants or {}
    return Declaration(
        topics=as_vec if EVENT_NAME in constants else _with_event_name(as_vec),
        body=either(body),
        roles=(role,) if isinstance(role, str) else tuple(role),
        rows=rows,
        record=record,
        constants=constants,
        announces=announces,
        decode=decode,
    )


def call(
    function: str | tuple[str, ...],
    *arguments: PatternLike,
    rows: str | None = None,
    constants: Mapping[str, str] | None = None,
    record: str | None = None,
) -> Declaration:
    """Declare a contract call. It is read as an event with one topic, whose body is the arguments."""
    declared = event(function, body=list(arguments), rows=rows, constants=constants, record=record)
    return replace(declared, is_call=True)


def _with_event_name(topics: Pattern) -> Pattern:
    """Keep the last of the two leading literal topics as the column `event_name`."""
    children = list(topics.children)
    literals = [position for position, topic in enumerate(children[:2]) if topic.form is Form.NAMES]
    if literals and not children[literals[-1]].column:
        children[literals[-1]] = children[literals[-1]](EVENT_NAME)
    return replace(topics, children=tuple(children))


def _topics_fit(topics: tuple[Pattern, ...], shape: Shape) -> bool:
    count = len(shape.topic_types)
    for position, topic in enumerate(topics):
        if topic.form in REPEATING:
            rest = range(position, count)
            return len(rest) >= topic.at_least and all(_topic_fits(topic, shape, index) for index in rest)
        if position == count:
            return is_omissible(topic)
        if not _topic_fits(topic, shape, position):
            return False
    return len(topics) == count


def _topic_fits(topic: Pattern, shape: Shape, position: int) -> bool:
    if not topic.admits(shape.topic_types[position]):
        return False
    if topic.form is Form.NAMES:
        name = shape.name_at(position)
        return name is None or any(name == wanted.encode() for wanted in topic.names)
    if topic.form in (Form.EITHER, Form.OPTIONAL, *REPEATING):
        return any(_topic_fits(child, shape, position) for child in topic.children)
    if topic.form is Form.BOTH:
        return all(_topic_fits(child, shape, position) for child in topic.children)
    return True
