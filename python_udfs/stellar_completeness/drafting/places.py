"""Guesses how a table's rows name their ledger, from the names of its columns and its first rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stellar_completeness.drafting.extent import Extent
from stellar_completeness.drafting.fields import Field, words_of
from stellar_completeness.drafting.spellings import milliseconds, unit_of, whole_number
from stellar_completeness.layouts.places import ID_PATTERN, LEDGERS_PER_ID
from stellar_completeness.layouts.schema import Unit

_OF_A_LEDGER = {"ledger", "number", "num", "height", "id", "no", "index"}
_OF_THE_WRITE = {"inserted", "ingested", "indexed", "updated", "processed", "batch"}


@dataclass(frozen=True)
class Place:
    key: str  # of a table in a layout: ledger, operation_id or closed_at
    field: Field
    unit: Unit | None = None


def likely_places(fields: Sequence[Field], extent: Extent) -> list[Place]:
    """The likeliest first."""
    ranked = [guess for field in fields for guess in _guesses(field, extent)]
    return [place for _, place in sorted(ranked, key=lambda guess: (guess[0], bool(guess[1].field.path)))]


def _guesses(field: Field, extent: Extent) -> Iterator[tuple[int, Place]]:
    cells, words = [cell.strip() for cell in field.cells if cell], words_of(field.name)
    numbers = [int(number) for number in map(whole_number, cells) if number]
    ids = [int(cell.partition("-")[0]) // LEDGERS_PER_ID for cell in cells if re.match(ID_PATTERN, cell)]

    def is_most(count: int) -> bool:
        return count > len(cells) / 2

    def are_held(ledgers: list[int]) -> bool:
        return is_most(sum(extent.first <= ledger <= extent.last for ledger in ledgers))

    if field.storage != "timestamp":
        is_named = bool(words & {"ledger", "height"})
        if is_most(sum(0 <= number < 10**9 for number in numbers)) and (is_named or are_held(numbers)):
            yield (0 if words <= _OF_A_LEDGER else 2) if is_named else 5, Place("ledger", field)
        is_named = bool(words & {"id", "toid", "token", "cursor"})
        if is_most(sum(ledger > 1 for ledger in ids)) and (is_named or are_held(ids)):
            yield 1 if is_named else 5, Place("operation_id", field)
    unit = unit_of(field)
    if is_most(sum(bool(milliseconds(cell, unit)) for cell in cells)):
        is_named = bool(words & {"closed", "close", "ledger", "time", "timestamp", "ts", "date"})
        if is_named or not unit or field.storage == "timestamp" or "at" in words:
            rank = 6 if words & _OF_THE_WRITE else 3 if is_named else 4
            yield rank, Place("closed_at", field, None if field.storage == "timestamp" else unit)
