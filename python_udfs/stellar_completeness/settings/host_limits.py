"""What the UDFs may reach when a database server hosts them, where any of its users can call them.

`install-udfs` fixes the lists. Without them, as under DuckDB, the caller is the user and there is no limit.
"""

import json
import os
from pathlib import Path

from stellar_completeness.errors import UserError

READABLE_VARIABLE = "STELLAR_COMPLETENESS_READABLE"
ALLOWED_POSTGRES_VARIABLE = "STELLAR_COMPLETENESS_ALLOWED_POSTGRES"


def normal_place(place: str) -> str:
    return place.rstrip("/") if "://" in place else str(Path(place).resolve())


def require_readable(place: str) -> None:
    """Refuse an archive URL that the installer did not name, or a path outside those that it did."""
    wanted = normal_place(place)
    folders = () if "://" in wanted else Path(wanted).parents
    if not any(is_listed(READABLE_VARIABLE, str(entry)) for entry in (wanted, *folders)):
        raise UserError(
            f"This server's UDFs may not read {place}. Install them again with `stellar-completeness "
            "install-udfs --allow-read PLACE`. A layout or registry can also be given inline, in the vars."
        )


def readable_places() -> list[str]:
    places: list[str] = json.loads(os.environ.get(READABLE_VARIABLE, "[]"))
    return places


def is_listed(variable: str, entry: str) -> bool:
    return variable not in os.environ or entry in json.loads(os.environ[variable])
