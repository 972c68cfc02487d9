"""A registry: contracts that the operator admits to a source, or excludes from it."""

from pathlib import Path
from typing import Any

import duckdb

from stellar_completeness.errors import UserError
from stellar_completeness.host_limits import require_readable
from stellar_completeness.plan.literals import literal_glob
from stellar_completeness.plan.settings import Registration
from stellar_completeness.validation import validated


def read_registry(given: str | list[Any] | None) -> list[Registration]:
    rows = registry_rows(Path(given)) if isinstance(given, str) else given or []
    name = f"Registry {given}" if isinstance(given, str) else "The registry"
    return [validated(Registration, row, f"{name}, row {number}") for number, row in enumerate(rows, start=1)]


def registry_rows(path: Path) -> list[dict[str, str]]:
    """The filled cells of each filled row of a CSV file."""
    require_readable(str(path))
    if not path.is_file():
        raise UserError(f"Registry {path} does not exist.")
    try:
        table = duckdb.connect().read_csv(literal_glob(path), all_varchar=True, header=True)
        names = [name.strip().lower() for name in table.columns]
        rows = [zip(names, cells, strict=True) for cells in table.fetchall()]
    except duckdb.Error as error:
        raise UserError(f"Registry {path} cannot be read as CSV: {str(error).splitlines()[0]}") from None
    if not {"source", "contract_id"} <= set(names):
        raise UserError(f"Registry {path} needs a header row with `source` and `contract_id`.")
    filled = ({name: cell.strip() for name, cell in row if cell and cell.strip()} for row in rows)
    return [row for row in filled if row]
