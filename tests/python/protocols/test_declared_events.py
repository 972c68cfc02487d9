import pytest

from fixtures.values import symbol, vec
from protocols.case import EMITTER, as_stated
from protocols.cases import ALL_CASES
from protocols.decoding import catalogue, decode_calls, decode_operation, recognizers, shape_of
from stellar_completeness.decoders.patterns import Form


def shapes_of(case):
    if case.events:
        return [shape_of(*event) for event in case.events]
    return [shape_of([symbol(case.call.function)], vec(*case.call.args))]


def title(case):
    names = (name.decode() for name in shapes_of(case)[0].names if name)
    return "-".join([case.source, *names])


@pytest.mark.parametrize("case", ALL_CASES, ids=title)
def test_a_declared_event_is_recognised_and_gives_its_rows(case):
    call_xdr = case.call.body().to_xdr_bytes() if case.call else b""
    if case.events:
        context = (case.tokens, call_xdr, case.changed_keys)
        found = decode_operation(case.source, case.role, EMITTER, case.events, *context)
    else:
        found = decode_calls(case.source, EMITTER, call_xdr)

    assert as_stated(found, case.rows) == list(case.rows)
    assert all((case.source, case.role) in recognizers(*event) for event in case.events)


@pytest.mark.parametrize("name", catalogue())
def test_every_name_of_every_declaration_has_a_case(name):
    source = catalogue()[name]
    routed = {
        (source.route(case.role, shape), text and text.decode())
        for case in ALL_CASES
        if case.source == name
        for shape in shapes_of(case)
        for text in (None, *shape.names)
    }

    untested = [
        (position, text)
        for position, declared in enumerate(source.declarations)
        for text in (None, *names_of(declared))
        if (position, text) not in routed
    ]

    assert untested == []


def names_of(declared):
    return [
        name for topic in declared.topics.children[:2] if topic.form is Form.NAMES for name in topic.names
    ]
