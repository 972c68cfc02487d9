"""Calls the decoders' UDFs as SQL does, and gives their rows as dicts."""

from functools import cache

import pyarrow as pa
from stellar_sdk import xdr

from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.decoders.shapes import Shape
from stellar_completeness.decoders.source import ANNOUNCEMENT, ANNOUNCEMENT_COLUMNS
from stellar_completeness.udfs import UDFS

catalogue = cache(load_catalogue)


def udf(name, *values):
    """The rows that a UDF gives for one input row."""
    [function] = (function for function in UDFS if function.name == name)
    columns = (
        pa.array([value], kind) for value, kind in zip(values, function.arguments.values(), strict=True)
    )
    return function(*columns)[0].as_py() or []


def shape_of(topics, body):
    texts = [*map(_text, topics), None]
    return Shape.of(tuple(topic.type.value for topic in topics), texts[0], texts[1], body.type.value)


def recognizers(topics, body):
    """Each source and role that recognises the event."""
    types = ",".join(str(topic.type.value) for topic in topics)
    first, second = [*(topic.to_xdr_bytes() for topic in topics), None][:2]
    found = udf("recognize_shapes", types, first, second, body.type.value)
    return {(match["source"], match["role"]) for match in found}


def decode_operation(source, role, contract, events, tokens=None, call_xdr=b"", changed_keys=()):
    """The rows of one contract's events, each a pair of topics and body, in one operation."""
    topics = [[topic.to_xdr_bytes() for topic in topics] for topics, _ in events]
    bodies = [body.to_xdr_bytes() for _, body in events]
    if catalogue()[source].is_grouped:
        gate = (source, role, contract, tokens and ",".join(tokens))
        group = (list(range(len(events))), [b"".join(parts) for parts in topics], bodies)
        found = udf(
            "decode_operations", *gate, *group, call_xdr, [key.to_xdr_bytes() for key in changed_keys]
        )
    else:
        found = [
            row
            for event in zip(topics, bodies, strict=True)
            for row in udf("decode_events", source, role, *event)
        ]
    return [_named(source, row) for row in found]


def decode_calls(source, contract, body_xdr):
    return [_named(source, row) for row in udf("decode_calls", source, contract, body_xdr)]


def _named(source, row):
    """Columns that are null, and an `item_index` of 0, are left out."""
    if row["problem"]:
        return {"problem": row["problem"]}
    columns = {**catalogue()[source].row_kinds, ANNOUNCEMENT: ANNOUNCEMENT_COLUMNS}[row["row_kind"]]
    values = dict(zip(columns, row["field_values"], strict=True))
    values |= {
        "row_kind": row["row_kind"],
        "item_index": str(row["item_index"]) if row["item_index"] else None,
    }
    return {column: value for column, value in values.items() if value is not None}


def _text(topic):
    if topic.type == xdr.SCValType.SCV_SYMBOL:
        return topic.sym.sc_symbol
    return topic.str.sc_string if topic.type == xdr.SCValType.SCV_STRING else None
