"""Settings that are lists of rows. Each is given as a CSV file, or as the rows themselves."""

from pathlib import Path
from typing import Any

import duckdb

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.errors import UserError
from stellar_completeness.served.csv_files import open_csv, reader_complaint
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.validation import Model, validated


def read_rows(model: type[Model], given: str | list[Any] | None, subject: str) -> list[Model]:
    rows = csv_rows(model, Path(given), subject) if isinstance(given, str) else given or []
    name = f"{subject} {given}" if isinstance(given, str) else f"The {subject.lower()}"
    return [validated(model, row, f"{name}, row {number}") for number, row in enumerate(rows, start=1)]


def csv_rows(model: type[Model], path: Path, subject: str) -> list[dict[str, str]]:
    """The filled cells of each filled row."""
    require_readable(str(path))
    if not path.is_file():
        raise UserError(f"{subject} {path} does not exist.")
    with duckdb.connect(config=NO_DOWNLOADS) as connection:
        opened = open_csv(connection, path, model.model_fields)
        names = list(opened.cells)
        try:
            rows = [
                zip(names, cells, strict=True) for cells in connection.sql(f"from {opened.reader}").fetchall()
            ]
        except duckdb.Error as error:
            raise UserError(f"{subject} {path} cannot be read as CSV. {reader_complaint(error)}") from None
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    if not set(required) <= set(names):
        raise UserError(f"{subject} {path} needs a header row with `{'` and `'.join(required)}`.")
    filled = ({name: cell.strip() for name, cell in row if cell and cell.strip()} for row in rows)
    return [row for row in filled if row]
