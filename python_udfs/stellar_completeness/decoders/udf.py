"""The decoders' UDFs. Their arguments and results are declared in `udfs.py`."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.engine import trades
from stellar_completeness.decoders.engine.calls import find_calls
from stellar_completeness.decoders.engine.decoder import Decoder, current_decoder
from stellar_completeness.decoders.engine.framing import Events
from stellar_completeness.decoders.engine.functions import combine, split_rows
from stellar_completeness.decoders.engine.output import TextRow, from_buffers, from_rows, problem_row
from stellar_completeness.decoders.engine.values import native, read_value
from stellar_completeness.decoders.recognition import claims
from stellar_completeness.decoders.records import Operation
from stellar_completeness.decoders.shapes import Shape
from stellar_completeness.xdr.buffers import bytes_view, list_parts, number_array
from stellar_completeness.xdr.columns import problems

_CLAIMS = pa.list_(
    pa.struct(
        {"description": pa.string(), "source": pa.string(), "role": pa.string(), "is_specific": pa.bool_()}
    )
)


def recognize_shapes(
    topic_types: pa.Array, topic_0: pa.Array, topic_1: pa.Array, body_type: pa.Array
) -> pa.Array:
    decoder = current_decoder()
    shapes = zip(*(column.to_pylist() for column in (topic_types, topic_0, topic_1, body_type)), strict=True)
    return pa.array([_recognize(decoder, *shape) for shape in shapes], _CLAIMS)


def decode_events(source: pa.Array, role: pa.Array, topics_xdr: pa.Array, data_xdr: pa.Array) -> pa.Array:
    """A source given as `name:a,b` fills only the columns a and b of its rows, and leaves the rest null."""
    offsets, topics = list_parts(_without_nulls(topics_xdr))
    decoded = current_decoder().decode(Events(source, role, topics, data_xdr, offsets))
    if not decoded.table.has_python[decoded.kinds].any():
        kinds = decoded.table.kind_names.take(number_array(decoded.kinds))
        positions = np.zeros(len(kinds), np.int64)
        return from_buffers(decoded.offsets, kinds, positions, decoded.items, decoded.problems, decoded.cells)
    rows, records = split_rows(decoded, range(len(source)), [0] * len(source), len(source))
    alone = [problem_row(0, "The event can only be decoded with the others of its operation.")]
    return from_rows(
        finished + alone if waiting else finished for finished, waiting in zip(rows, records, strict=True)
    )


def decode_operations(
    source: pa.Array,
    role: pa.Array,
    contract_id: pa.Array,
    tokens: pa.Array,
    event_indexes: pa.Array,
    topics_xdr: pa.Array,
    data_xdr: pa.Array,
    call_xdr: pa.Array,
    changed_keys_xdr: pa.Array,
) -> pa.Array:
    decoder, lists = (
        current_decoder(),
        [_without_nulls(column) for column in (event_indexes, topics_xdr, data_xdr)],
    )
    sizes = lists[0].value_lengths()
    if not all(sizes.equals(column.value_lengths()) for column in lists[1:]):
        raise ValueError("event_indexes, topics_xdr and data_xdr must have one entry per event")
    owners = np.repeat(np.arange(len(source)), sizes.to_numpy())
    indexes, topics, bodies = (column.flatten() for column in lists)
    decoded = decoder.decode(Events(source.take(owners), role.take(owners), topics, bodies))
    rows, records = split_rows(decoded, owners.tolist(), indexes.to_pylist(), len(source))
    groups = zip(source.to_pylist(), contract_id.to_pylist(), tokens.to_pylist(), records, strict=True)
    for group, (name, contract, token_list, waiting) in enumerate(groups):
        if waiting:
            protocol = decoder.source(name.partition(":")[0])
            operation = Operation(contract, waiting, token_list.split(",") if token_list else ())
            problem = protocol.needs_call and _add_call(
                operation, call_xdr[group : group + 1], changed_keys_xdr[group].values
            )
            rows[group] += (
                [problem_row(waiting[0].event_index, problem)] if problem else combine(protocol, operation)
            )
    return from_rows(map(_in_order, rows))


def decode_calls(source: pa.Array, contract_id: pa.Array, body_xdr: pa.Array) -> pa.Array:
    """`event_position` numbers an operation's distinct calls to the contract."""
    decoder, contracts, found = (
        current_decoder(),
        contract_id.to_pylist(),
        find_calls(body_xdr.fill_null(b"")),
    )
    protocols = [decoder.source(name.partition(":")[0]) for name in source.to_pylist()]
    places = [
        (owner, position, call)
        for owner, (calls, _) in enumerate(found)
        for position, call in enumerate(call for call in calls if call.contract_id == contracts[owner])
    ]
    owners, positions = [owner for owner, _, _ in places], [position for _, position, _ in places]
    events = Events(
        source.take(pa.array(owners, pa.int64())),
        pa.array([protocols[owner].default_role for owner, _, _ in places], pa.string()),
        pa.array([call.function_xdr for _, _, call in places], pa.binary()),
        pa.array([call.arguments_xdr for _, _, call in places], pa.binary()),
    )
    extras = [
        {"is_top_level": str(call.is_top_level).lower(), "occurrence": str(call.occurrence)}
        for _, _, call in places
    ]
    rows, records = split_rows(decoder.decode(events), owners, positions, len(source), extras)
    for owner, (_, problem) in enumerate(found):
        if problem:
            rows[owner].append(problem_row(0, problem))
        elif records[owner]:
            rows[owner] += combine(protocols[owner], Operation(contracts[owner], records[owner]))
    return from_rows(map(_in_order, rows))


def decode_trades(result_xdr: pa.Array) -> pa.Array:
    return trades.decode_trades(result_xdr.fill_null(b"") if result_xdr.null_count else result_xdr)


@lru_cache(maxsize=2**14)
def _recognize(
    decoder: Decoder, types: str | None, topic_0: bytes | None, topic_1: bytes | None, body_type: int | None
) -> list[dict[str, Any]]:
    numbers = tuple(int(number) if number.isdecimal() else -1 for number in types.split(",")) if types else ()
    shape = Shape.of(numbers, _text(topic_0), _text(topic_1), -1 if body_type is None else body_type)
    found = [{"is_specific": False}, *(claim._asdict() for claim in claims(decoder.sources.values(), shape))]
    return [{"description": str(shape), **claim} for claim in found]


def _text(xdr: bytes | None) -> bytes:
    """The text of a Symbol or String. Whether it is valid is for decoding to say."""
    return xdr[8 : 8 + int.from_bytes(xdr[4:8])] if xdr else b""


def _add_call(operation: Operation, body: pa.Array, keys: pa.Array | None) -> str | None:
    """Give an operation its top-level call and changed keys, or say why they cannot be read."""
    if body[0].as_py():
        ((calls, problem),) = find_calls(body)
        if problem:
            return problem
        operation.call = next((call.parsed() for call in calls if call.is_top_level), None)
    if keys:
        keys = keys.fill_null(b"")
        if problem := next(filter(None, problems(keys, "SCVal").to_pylist()), None):
            return problem
        operation.changed_keys = [native(read_value(bytes_view(key))[0]) for key in keys.to_pylist()]
    return None


def _without_nulls(lists: pa.Array) -> pa.Array:
    return lists.fill_null(pa.scalar([], lists.type)) if lists.null_count else lists


def _in_order(rows: list[TextRow]) -> list[TextRow]:
    return sorted(rows, key=lambda row: row.position) if len(rows) > 1 else rows
