"""Sets expected and served rows side by side. Each arrives as the text that the models compare."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from stellar_completeness.engines.store import Row
from stellar_completeness.explain.parts import ComparedRow

END_OF_VALUE, END_OF_KEY = "\x1f", "\x1e"
EPOCH = datetime.fromtimestamp(0, UTC)


def compared_rows(
    targets: list[Row], expected: list[Row], served: list[Row]
) -> Iterator[tuple[Row, ComparedRow]]:
    """Each row, after the side's own row that gives its place."""
    for row in expected:
        if row["target_id"] == "0":
            yield row, ComparedRow(row["source"], None, "undecodable", problem=row["row_text"])
    for target in targets:
        of_target = (
            [row for row in side if row["target_id"] == str(target["id"])] for side in (expected, served)
        )
        yield from _compare(target, *of_target)


def _compare(target: Row, expected: list[Row], served: list[Row]) -> Iterator[tuple[Row, ComparedRow]]:
    source, table = target["source"], target["table"]
    unmatched = defaultdict(list)
    for row in served:
        unmatched[row["row_text"]].append(row)
    absent = []
    for row in sorted(expected, key=lambda row: row["row_text"] or ""):
        if row["row_text"] is None:
            yield row, ComparedRow(source, table, "not_stored")
        elif unmatched[row["row_text"]]:
            unmatched[row["row_text"]].pop()
            yield row, ComparedRow(source, table, "served", _values(target, row), _values(target, row))
        else:
            absent.append(row)

    # A served row that the chain does not hold is a changed one if an absent row has its key.
    known = {row["row_text"] for row in expected}
    strays: dict[str, list[Row]] = defaultdict(list)
    for text, rows in sorted(unmatched.items()):
        strays["" if text in known else _key(text)] += rows
    for row in absent:
        if (key := _key(row["row_text"])) and strays[key]:
            other = _values(target, strays[key].pop(0))
            yield row, ComparedRow(source, table, "changed", _values(target, row), other)
        else:
            yield row, ComparedRow(source, table, "missing", _values(target, row))
    for rows in strays.values():
        for row in rows:
            yield row, ComparedRow(source, table, "surplus", served=_values(target, row))


def _key(text: str) -> str:
    return text.partition(END_OF_KEY)[0]


def _values(target: Row, row: Row) -> dict[str, str | None]:
    columns = sorted(target["columns"], key=lambda column: not column["is_key"])
    cells = row["row_text"].replace(END_OF_KEY, "").split(END_OF_VALUE)
    return {
        column["name"]: _shown(cell, column["type"]) for column, cell in zip(columns, cells, strict=False)
    }


def _shown(cell: str, kind: str) -> str | None:
    """Times are compared as microseconds, and floats by their bits. A cell that is neither stays as it is."""
    try:
        if kind == "time":
            return (EPOCH + timedelta(microseconds=int(cell))).isoformat()
        if kind == "float":
            return repr(struct.unpack("d", struct.pack("q", int(cell)))[0])
    except (ValueError, OverflowError, struct.error):
        pass
    return cell or None
