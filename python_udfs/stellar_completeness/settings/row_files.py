"""Settings that are lists of rows. Each is given as a CSV file, or as the rows themselves."""

import re
from collections.abc import Collection
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from stellar_completeness.errors import UserError
from stellar_completeness.served.cells import NULL_SPELLINGS, read_cell
from stellar_completeness.served.csv_files import find_header, numbered_rows
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.validation import Model, validated

CELL_KINDS: dict[object, str] = {int: "integer", bool: "boolean", date: "date"}
# Columns that hold one of our own names, all of which are in lower case.
OUR_NAMES = ("source", "kind", "role")


def read_rows(model: type[Model], given: str | list[Any] | None, subject: str) -> list[Model]:
    if isinstance(given, str):
        rows = _placed_rows(model, Path(given), subject)
    else:
        rows = {
            f"The {subject.lower()}, row {number}": row for number, row in enumerate(given or [], start=1)
        }
    return [validated(model, row, place) for place, row in rows.items()]


def csv_rows(model: type[Model], path: Path, subject: str) -> list[dict[str, str]]:
    """The filled cells of each filled row, plainly spelled, in the columns that the model knows."""
    return list(_placed_rows(model, path, subject).values())


def _placed_rows(model: type[Model], path: Path, subject: str) -> dict[str, dict[str, str]]:
    require_readable(str(path))
    if not path.is_file():
        raise UserError(f"{subject} {path} does not exist.")
    fields = model.model_fields
    header = find_header(path, fields)
    positions = _known_columns(header.names, fields, f"{subject} {path}")
    required = [name for name, field in fields.items() if field.is_required()]
    if not set(required) <= set(positions):
        raise UserError(f"{subject} {path} needs a header row with `{'` and `'.join(required)}`.")
    rows = {}
    for line, cells in numbered_rows(path, header):
        place, row = f"{subject} {path}, line {line}", {}
        for name, position in positions.items():
            if (cell := cells[position].strip()) in NULL_SPELLINGS:
                continue
            if kind := CELL_KINDS.get(fields[name].annotation):
                cell = read_cell(kind, cell, header.delimiter, f"{place}, column {name}") or ""
            row[name] = "_".join(cell.lower().split()) if name in OUR_NAMES else cell
        if row:
            rows[place] = row
    return rows


def _known_columns(names: list[str], fields: Collection[str], place: str) -> dict[str, int]:
    """Other columns are the user's own, unless one looks like a known column, above all an absent one."""
    by_letters = {_letters(field): field for field in fields}
    positions: dict[str, int] = {}
    for position, name in enumerate(names):
        field = by_letters.get(_letters(name))
        if field and positions.setdefault(field, position) != position:
            raise UserError(f"{place} has more than one column named {field}.")
    absent = [letters for letters, field in by_letters.items() if field not in positions]
    for name in names:
        letters = _letters(name)
        alike = get_close_matches(letters, by_letters, 1, 0.9) + get_close_matches(letters, absent, 1, 0.7)
        alike += [each for each in absent if each in letters]
        if alike and letters not in by_letters:
            raise UserError(
                f"{place} has a column {name!r}. Did you mean {by_letters[alike[0]]!r}? "
                "If it is a column of your own, give it a name less like that one."
            )
    return positions


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
