"""The columns of a sample, and the parts of those that hold several values."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from stellar_completeness.engines.duckdb_text import identifier, text
from stellar_completeness.layouts.sql.values import Kind

Cells = Sequence[str | None]
Path = tuple[int | str, ...]
DEEPEST, MOST_PARTS = 3, 40
SEPARATORS = "-:_/|"
_SYNONYMS = {
    **{"transaction": "tx", "txn": "tx", "operation": "op", "idx": "index", "order": "index"},
    **{"sequence": "ledger", "seq": "ledger", "block": "ledger", "success": "successful", "topics": "topic"},
    **{"data": "value", "sender": "from", "recipient": "to", "receiver": "to"},
}


@dataclass(frozen=True, eq=False)
class Field:
    """Bytes are `\\x` and hex, and timestamps are microseconds."""

    column: str
    storage: Kind
    cells: Cells
    # Of a part: the steps into the column's JSON, or the position between its separators.
    path: Path = ()
    separator: str = ""
    share: float = 1

    @property
    def name(self) -> str:
        return ".".join(map(str, (self.column, *self.path)))

    @property
    def served(self) -> str:
        """The expression that reads it."""
        is_plain = re.fullmatch(
            r"(?i)(?!(null|true|false|case|when|not|distinct|both)$)[a-z_]\w*", self.column, re.A
        )
        column = self.column if is_plain else identifier(self.column)
        if self.separator:
            return f"split_part({column}, '{self.separator}', {self.path[0]})"
        steps = [text(step) if isinstance(step, str) else str(step) for step in self.path]
        return f"{' -> '.join([column, *steps[:-1]])} ->> {steps[-1]}" if steps else column

    def of_rows(self, rows: Sequence[int]) -> "Field":
        return replace(self, cells=[self.cells[row] for row in rows])

    @cached_property
    def parts(self) -> list["Field"]:
        parts = _members(self) or _pieces(self) if self.storage in ("text", "json", "array") else []
        return [replace(part, share=1 / len(parts)) for part in parts]


def leaves(document: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(document, dict | list):
        members = document.items() if isinstance(document, dict) else enumerate(document[:MOST_PARTS])
        for step, member in members if len(path) < DEEPEST else ():
            if is_writable(str(step)):
                yield from leaves(member, (*path, step))
    elif document is not None:
        yield path, document if isinstance(document, str) else json.dumps(document)


def is_writable(value: str) -> bool:
    """Whether a draft may hold this text, which a stranger may have chosen."""
    return bool(value) and len(value) < 100 and value.isprintable() and not set(value) & set("{}$\\")


def words_of(name: str) -> set[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", name))
    return {_SYNONYMS.get(word, word) for word in words}


def _members(field: Field) -> list[Field]:
    found: dict[Path, dict[int, str]] = defaultdict(dict)
    for row, cell in enumerate(field.cells):
        with suppress(ValueError, RecursionError):
            for path, leaf in leaves(json.loads(cell, parse_float=str)) if cell and cell[0] in "[{" else ():
                found[path][row] = leaf
    commonest = sorted(found, key=lambda path: -len(found[path]))[:MOST_PARTS]
    return [
        Field(field.column, "text", [*map(found[path].get, range(len(field.cells)))], path)
        for path in commonest
    ]


def _pieces(field: Field) -> list[Field]:
    """Of an id such as HASH-0-1. A date is no such id."""
    filled = [cell for cell in field.cells if cell]
    for separator in SEPARATORS if filled and not re.match(r"\d{4}-\d\d-\d\d|[\[{]", filled[0]) else "":
        ((count, rows),) = Counter(cell.count(separator) + 1 for cell in filled).most_common(1)
        if 2 <= count <= 6 and rows >= 0.9 * len(filled):
            split = [(cell or "").split(separator) + [""] * count for cell in field.cells]
            return [
                Field(field.column, "text", [pieces[at] or None for pieces in split], (at + 1,), separator)
                for at in range(count)
            ]
    return []
