"""Numbers and times in a served CSV file that are not spelled as a database would spell them."""

import re
from datetime import UTC, datetime

import pyarrow as pa
from dateutil import parser

from stellar_completeness.errors import UserError

NULL_SPELLINGS = ("", "NULL", "null", "\\N")


def read_cells(kind: pa.Array, cell: pa.Array, delimiter: pa.Array, place: pa.Array) -> pa.Array:
    cells = zip(kind.to_pylist(), cell.to_pylist(), delimiter.to_pylist(), place.to_pylist(), strict=True)
    return pa.array([_read(*arguments) for arguments in cells], pa.string())


def _read(kind: str, cell: str | None, delimiter: str, place: str) -> str | None:
    if (text := (cell or "").strip()) in NULL_SPELLINGS:
        return None
    try:
        return _time(text) if kind == "time" else _integer(text, delimiter)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{place}: {text[:80]!r} {error}") from None


def _integer(text: str, delimiter: str) -> str:
    # Where semicolons separate cells, the comma is the decimal mark. Three zeros after it could be thousands.
    point, thousands = (",", ".") if delimiter == ";" else (".", ",")
    digits = rf"[0-9]+|[0-9]{{1,3}}(?:[{thousands}'\u2019\s][0-9]{{3}})+"
    if not (match := re.fullmatch(rf"([+-]?)({digits})(?:[{point}](?:0|00|0{{4,}}))?", text)):
        raise ValueError("is not a whole number. Export amounts in full, in the token's smallest unit.")
    return str(int(match[1] + re.sub(r"\D", "", match[2])))


def _time(text: str) -> str:
    if re.fullmatch(r"[0-9]{9,10}", text):
        return datetime.fromtimestamp(int(text), UTC).isoformat()
    advice = "Export times as 2026-06-19 00:21:20+00."
    if not re.search(r"\d:\d\d:\d\d", text):
        raise ValueError(f"gives no time to the second. {advice}")
    orders = (False,) if re.match(r"\d{4}", text) else (False, True)
    try:
        readings = {parser.parse(text, dayfirst=order, tzinfos=_known_zone) for order in orders}
    except ValueError:
        raise ValueError(f"is not a date and time with a numeric zone or UTC. {advice}") from None
    if len(readings) > 1:
        raise ValueError(f"could have its day or its month first. {advice}")
    return readings.pop().isoformat()


def _known_zone(name: str | None, offset: int | None) -> int | None:
    """Abbreviations such as CST name several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset
