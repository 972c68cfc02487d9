"""Runs decoders' Python functions over interpreted rows, and checks what they give back."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from stellar_completeness.chain.text import COMMA, EMPTY, NUL
from stellar_completeness.decoders.engine.compiler import Kind
from stellar_completeness.decoders.engine.decoder import Decoded
from stellar_completeness.decoders.engine.framing import VEC_HEADER, Framed
from stellar_completeness.decoders.engine.output import TextRow, problem_row
from stellar_completeness.decoders.engine.values import compact_json, native, read_value
from stellar_completeness.decoders.records import Event, Operation, Problem, Record, Row
from stellar_completeness.decoders.source import Source

_LONGEST_SENTENCE = 300

_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("text", "string", "address", "asset", "xdr"), str),
    "integer": int,
    "wide_integer": int,
    "time": int,
    "boolean": "true".__eq__,
    "hex": bytes.fromhex,
    "array": lambda text: [item.replace(COMMA, ",").replace(EMPTY, "") for item in text.split(",")],
    "json": json.loads,
}
_INTEGER_RANGES = {
    "integer": range(-(2**127), 2**127),
    "time": range(-(2**75), 2**75),
    "wide_integer": range(-(2**255), 2**256),
}


class BadRow(Exception):
    """A function gave something that is not one of its source's rows."""


def split_rows(
    decoded: Decoded,
    owners: Sequence[int],
    positions: Sequence[int],
    input_count: int,
    extras: Sequence[Mapping[str, str]] | None = None,
) -> tuple[list[list[TextRow]], list[list[Record]]]:
    """The finished rows of each input, and its records. `extras` are more cells for each event, by column."""
    rows: list[list[TextRow]] = [[] for _ in range(input_count)]
    records: list[list[Record]] = [[] for _ in range(input_count)]
    columns = (
        decoded.kinds.tolist(),
        decoded.events.tolist(),
        decoded.items.tolist(),
        decoded.cells.to_pylist(),
    )
    for number, (kind_number, event, item, cells) in enumerate(zip(*columns, strict=True)):
        kind, owner, position = decoded.table.kinds[kind_number], owners[event], positions[event]
        if extras and kind.columns:
            cells = [
                extras[event].get(column, cell) for column, cell in zip(kind.columns, cells, strict=True)
            ]
        if kind.is_record:
            records[owner].append(_record(kind, position, item, cells))
        elif kind.declared:
            rows[owner] += _decode(kind, decoded.framed, event, position)
        else:
            rows[owner].append(TextRow(kind.name, position, item, decoded.problems.get(number), cells))
    return rows, records


def combine(source: Source, operation: Operation) -> list[TextRow]:
    assert source.combine is not None
    return _guarded(source, source.combine, operation, operation.records[0].event_index)


def _record(kind: Kind, position: int, item: int, cells: list[str | None]) -> Record:
    values = {
        column: _READERS[column_type](cell) if cell is not None else [] if column_type == "array" else None
        for (column, column_type), cell in zip(kind.columns.items(), cells, strict=True)
    }
    return Record(kind.name or "", position, item, values)


def _decode(kind: Kind, framed: Framed, event: int, position: int) -> list[TextRow]:
    assert kind.source and kind.declared and kind.declared.decode
    start, body, end = framed.starts[2 * event : 2 * event + 3].tolist()
    topics, topics_xdr, at = [], [], start + VEC_HEADER
    while at < body:
        topic, following = read_value(framed.data, at)
        topics.append(native(topic))
        topics_xdr.append(framed.data[at:following].tobytes())
        at = following
    value = native(read_value(framed.data, body)[0])
    return _guarded(
        kind.source,
        kind.declared.decode,
        Event(topics, value, topics_xdr, framed.data[body:end].tobytes()),
        position,
    )


def _guarded(source: Source, function: Callable[[Any], Any], argument: Any, position: int) -> list[TextRow]:
    """All of a function's rows, or else one problem: half of an answer would be a wrong one."""
    try:
        return list(_text_rows(source, function(argument), position))
    except BadRow as error:
        sentence = f"The decoder of {source.name} {error}."
    except (Exception, SystemExit) as error:
        sentence = f"The decoder of {source.name} raised {type(error).__name__}: {error}"
    return [problem_row(position, _shown(sentence))]


def _shown(sentence: str) -> str:
    return sentence[:_LONGEST_SENTENCE].encode(errors="replace").decode().replace("\0", NUL)


def _text_rows(source: Source, results: Iterable[Any] | None, position: int) -> Iterator[TextRow]:
    for number, row in enumerate(() if results is None else results):
        if isinstance(row, Problem):
            yield problem_row(int(row.event_index), _shown(row.sentence))
            continue
        if not isinstance(row, Row):
            raise BadRow(f"gave a {type(row).__name__} where a Row belongs")
        columns, values = source.row_kinds.get(row.kind), row.values
        if columns is None:
            raise BadRow(f"gave a row of kind {row.kind!r}, which its makes= does not list")
        if not values.keys() <= columns.keys():
            raise BadRow(
                f"gave {row.kind} a column {min(values.keys() - columns.keys())!r}, which it does not have"
            )
        cells = [
            None if (value := values.get(name)) is None else _cell(value, name, kind)
            for name, kind in columns.items()
        ]
        place = position if row.event_index is None else row.event_index
        yield TextRow(row.kind, place, number if row.item_index is None else row.item_index, None, cells)


def _cell(value: Any, column: str, column_type: str) -> str:
    kind = type(value)
    if column_type in ("text", "string") and isinstance(value, str):
        return value.encode().decode().replace("\0", NUL)
    if column_type in ("address", "xdr") and isinstance(value, str) and value.isprintable():
        return value
    if column_type in _INTEGER_RANGES and kind is int and value in _INTEGER_RANGES[column_type]:
        return str(value)
    if column_type == "boolean" and kind is bool:
        return "true" if value else "false"
    if column_type == "hex" and kind is bytes:
        return bytes.hex(value)
    if (
        column_type == "array"
        and kind in (list, tuple)
        and all(type(member) in (str, int) for member in value)
    ):
        return _cell(",".join(str(member).replace(",", COMMA) or EMPTY for member in value), column, "text")
    if column_type == "json":
        return _cell(compact_json(value), column, "text")
    raise BadRow(f"gave column {column} the {kind.__name__} {value!r:.80}, which is no {column_type}")
