"""Calls the decoders' UDFs on stellar-sdk values, and gives their rows back as dicts."""

import pyarrow as pa
from stellar_sdk import xdr

from stellar_completeness.decoders.engine.decoder import current_decoder
from stellar_completeness.udfs import UDFS

POOL = "CAS3FL6TLZKDGGSISDBWGGPXT3NRR4DYTZD7YOD3HMYO6LTJUVGRVEAM"
_UDFS = {udf.name: udf for udf in UDFS}


def run(name, *columns):
    """One UDF on Python lists or Arrow arrays. Its result must be valid Arrow of the declared type."""
    udf = _UDFS[name]
    typed = zip(columns, udf.arguments.values(), strict=True)
    result = udf(
        *(column if isinstance(column, pa.Array) else pa.array(column, kind) for column, kind in typed)
    )
    result.validate(full=True)
    assert result.type == udf.returns
    assert len(result) == len(columns[0])
    return result.to_pylist()


def raw(value):
    return value if isinstance(value, bytes) else value.to_xdr_bytes()


def named(source, rows):
    """Rows with their non-null cells by column, and their place under `at` and `item` unless it is 0."""
    kinds = current_decoder().source(source.partition(":")[0]).row_kinds
    kinds = kinds | {"announcement": ["contract_id", "role", "tokens"], None: []}
    readable = []
    for row in rows:
        cells = dict(zip(kinds[row["row_kind"]], row["field_values"], strict=True))
        cells |= {"kind": row["row_kind"], "problem": row["problem"]}
        cells |= {"at": row["event_position"] or None, "item": row["item_index"] or None}
        readable.append({column: cell for column, cell in cells.items() if cell is not None})
    return readable


def decode(source, role, topics, body):
    (rows,) = run("decode_events", [source], [role], [list(map(raw, topics))], [raw(body)])
    return named(source, rows)


def decode_group(source, role, events, tokens=None, indexes=None, call=b"", keys=()):
    """`events` are (topics, body) pairs, numbered from 0 unless `indexes` says otherwise."""
    topics = [b"".join(map(raw, topics)) for topics, _ in events]
    bodies = [raw(body) for _, body in events]
    indexes = indexes or list(range(len(events)))
    group = (source, role, POOL, tokens, indexes, topics, bodies, raw(call), list(map(raw, keys)))
    (rows,) = run("decode_event_groups", *([value] for value in group))
    return named(source, rows)


def recognize(topics, body):
    """The rows for an event's shape, which is worked out here as SQL does it."""
    types = [topic.type for topic in topics]
    text_types = (xdr.SCValType.SCV_STRING, xdr.SCValType.SCV_SYMBOL)
    first = raw(topics[0]) if types and types[0] in text_types else None
    has_second = types[1:2] == [text_types[1]] or types[:2] == [text_types[0]] * 2
    numbers = ",".join(str(kind.value) for kind in types)
    (rows,) = run(
        "recognize_shapes", [numbers], [first], [raw(topics[1]) if has_second else None], [body.type.value]
    )
    return rows


def is_recognized(source, role, topics, body):
    return any((row["source"], row["role"]) == (source, role) for row in recognize(topics, body))
