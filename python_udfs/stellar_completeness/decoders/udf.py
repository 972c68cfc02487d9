"""The UDFs that decode. Their arguments and results are declared in `udfs.py`."""

import numpy as np
import pyarrow as pa

from stellar_completeness.decoders.engine.calls import find_calls
from stellar_completeness.decoders.engine.decoder import current_decoder
from stellar_completeness.decoders.engine.framing import Events
from stellar_completeness.decoders.engine.functions import combine, split_rows
from stellar_completeness.decoders.engine.output import TextRow, from_buffers, from_rows, problem_row
from stellar_completeness.decoders.engine.values import native, read_value
from stellar_completeness.decoders.records import Operation
from stellar_completeness.xdr.buffers import bytes_view, list_parts, number_array
from stellar_completeness.xdr.columns import problems


def decode_events(source: pa.Array, role: pa.Array, topics_xdr: pa.Array, data_xdr: pa.Array) -> pa.Array:
    """A source given as `name:a,b` fills only the columns a and b of its rows, and leaves the rest null.

    Given as `name:ANNOUNCEMENT`, it decodes only the events that announce a contract.
    """
    offsets, topics = list_parts(_filled(topics_xdr, [b""]))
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


def decode_event_groups(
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
    decoder = current_decoder()
    lists = [_filled(column, []) for column in (event_indexes, topics_xdr, data_xdr)]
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
    decoder, contracts = current_decoder(), contract_id.to_pylist()
    found = find_calls(_filled(body_xdr, b""), contracts)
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
    nested = {(owner, position) for owner, position, call in places if not call.is_top_level}
    rows = [*map(_in_order, rows)]
    is_nested = [(owner, row.position) in nested for owner, own in enumerate(rows) for row in own]
    return from_rows(rows, is_nested=pa.array(is_nested, pa.bool_()))


def _add_call(operation: Operation, body: pa.Array, keys: pa.Array | None) -> str | None:
    """Give an operation its top-level call and changed keys, or say why they cannot be read."""
    if body[0].as_py():
        ((calls, problem),) = find_calls(body)
        if problem:
            return problem
        operation.call = next((call.parsed() for call in calls if call.is_top_level), None)
    if keys:
        keys = _filled(keys, b"")
        if sentences := problems(keys, "SCVal").drop_null():
            return str(sentences[0])
        operation.changed_keys = [native(read_value(bytes_view(key))[0]) for key in keys.to_pylist()]
    return None


def _filled(column: pa.Array, value: object) -> pa.Array:
    """Null XDR is read as empty, which makes it a problem."""
    return column.fill_null(pa.scalar(value, column.type)) if column.null_count else column


def _in_order(rows: list[TextRow]) -> list[TextRow]:
    return sorted(rows, key=lambda row: row.position) if len(rows) > 1 else rows
