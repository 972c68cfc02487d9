"""One way to decode an operation, whichever UDF its source uses."""

import csv
from functools import cache

from decoders.harness import decode, decode_group, named, run
from fixtures.scenarios.common import CURATED_CONTRACTS
from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.decoders.shapes import Shape

catalogue = cache(load_catalogue)


@cache
def owners_of(contract, announced_by=None):
    """The role of a contract in each source that curates it, or else in the one that announced it."""
    if announced_by:
        return owners_of(contract) or {announced_by: catalogue()[announced_by].default_role}
    return {row["source"]: row["role"] for row in _curated() if row["contract_id"] == contract}


@cache
def _curated():
    return list(csv.DictReader(CURATED_CONTRACTS.read_text().splitlines()))


def shape_of(topics, body):
    texts = [topic.sym.sc_symbol if topic.sym else topic.str and topic.str.sc_string for topic in topics]
    return Shape.of(tuple(topic.type.value for topic in topics), *[*texts, None][:2], body.type.value)


def decode_operation(source, role, events, tokens=None, call=None, changed_keys=()):
    """The rows of one contract's events, each a pair of topics and body."""
    if not catalogue()[source].is_grouped:
        return [row for event in events for row in decode(source, role, *event)]
    body = call.body() if call else b""
    return decode_group(source, role, events, tokens and ",".join(tokens), call=body, keys=changed_keys)


def decode_calls(source, contract, body_xdr):
    return named(source, *run("decode_calls", [source], [contract], [body_xdr]))
