import pytest

from decoders.harness import POOL as EMITTER
from decoders.harness import is_recognized
from decoders.test_declared_events import CASES as SINGLE_EVENT_CASES
from fixtures.values import symbol, vec
from protocols.case import as_stated
from protocols.cases import ALL_CASES
from protocols.decoding import catalogue, decode_calls, decode_operation, shape_of
from stellar_completeness.decoders.patterns import Form


def events_of(case):
    """A call is routed like an event whose one topic is its function."""
    return case.events or [([symbol(case.call.function)], vec(*case.call.args))]


def title(case):
    names = (name.decode() for name in shape_of(*events_of(case)[0]).names if name)
    return "-".join([case.source, *names])


def names_of(declared):
    leading = declared.topics.children[:2]
    return [name.encode() for topic in leading if topic.form is Form.NAMES for name in topic.names]


@pytest.mark.parametrize("case", ALL_CASES, ids=title)
def test_a_declared_event_is_recognised_and_gives_its_rows(case):
    if case.events:
        found = decode_operation(case.source, case.role, case.events, case.tokens, case.call)
    else:
        found = decode_calls(case.source, EMITTER, case.call.body().to_xdr_bytes())

    assert as_stated(found, case.rows) == list(case.rows)
    assert all(is_recognized(case.source, case.role, *event) for event in case.events)


@pytest.mark.parametrize("name", catalogue())
def test_every_name_of_every_declaration_has_a_case(name):
    source = catalogue()[name]
    tested = [(case.source, case.role, *event) for case in ALL_CASES for event in events_of(case)]
    tested += [case.values[:4] for case in SINGLE_EVENT_CASES]
    shapes = [(role, shape_of(*event)) for owner, role, *event in tested if owner == name]
    reached = {(source.route(role, shape), text) for role, shape in shapes for text in (None, *shape.names)}

    # Each source of events ends in what it is given unasked: the upgrade, and perhaps a catch-all.
    unasked = (source.reads == "events") + source.ignores_other_events
    declared = {
        (position, text)
        for position, declaration in enumerate(source.declarations[: len(source.declarations) - unasked])
        for text in (None, *names_of(declaration))
    }

    assert declared - reached == set()


@pytest.mark.parametrize("name", [name for name, source in catalogue().items() if source.reads == "events"])
def test_an_upgrade_of_the_contract_is_recognised_and_gives_no_row(name):
    upgrade = [symbol("executable_update"), vec(symbol("Wasm")), vec(symbol("Wasm"))], vec()
    for role in catalogue()[name].roles:
        assert is_recognized(name, role, *upgrade)
        assert name == "contract_events" or decode_operation(name, role, [upgrade]) == []
