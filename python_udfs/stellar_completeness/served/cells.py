"""Cells of a text file that are not spelled as a database would spell them.

Each reader gives the database's spelling, or raises a ValueError that completes a sentence about the cell.
"""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa
from dateutil import parser

from stellar_completeness.errors import UserError

NULL_SPELLINGS = ("", "NULL", "null", "\\N")
BYTES = r"\\x(?:[0-9a-fA-F]{2})*"
BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), "false"),
}
TIME_ADVICE = "Export times as 2026-06-19 00:21:20+00."


def read_cells(kind: pa.Array, cell: pa.Array, delimiter: pa.Array, place: pa.Array) -> pa.Array:
    cells = zip(kind.to_pylist(), cell.to_pylist(), delimiter.to_pylist(), place.to_pylist(), strict=True)
    return pa.array([read_cell(*arguments) for arguments in cells], pa.string())


# Neighbouring rows share their ledger and their time.
@lru_cache(maxsize=4096)
def read_cell(kind: str, cell: str | None, delimiter: str, place: str) -> str | None:
    if (text := (cell or "").strip()) in NULL_SPELLINGS:
        return None
    try:
        return READERS[kind](text, delimiter)
    except ValueError as error:
        raise UserError(f"{place}: {text[:80]!r} {error}") from None


def _number(text: str, delimiter: str) -> tuple[str, str] | None:
    """The signed whole part without its thousands separators, and the digits of the fraction."""
    # Where semicolons separate cells, the comma is the decimal mark.
    point, thousands = (",", ".") if delimiter == ";" else (".", ",")
    digits = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}'\u2019\s][0-9]{{3}})+"
    match = re.fullmatch(rf"([+-]?(?:{digits}))(?:[{point}]([0-9]+))?", text.replace("\u2212", "-"))
    return (re.sub(r"[^0-9-]", "", match[1]), match[2] or "") if match else None


def _wide_integer(text: str, delimiter: str) -> str:
    number = _number(text, delimiter)
    # Three zeros after the decimal mark could be thousands.
    if not number or number[1].strip("0") or number[1] == "000":
        raise ValueError("is not a whole number. Export numbers in full, and amounts in their smallest unit.")
    return str(int(number[0]))


def _integer(text: str, delimiter: str) -> str:
    if not -(2**127) <= int(digits := _wide_integer(text, delimiter)) < 2**127:
        raise ValueError("needs more than 128 bits. Give the column the type wide_integer.")
    return digits


def _decimal(text: str, delimiter: str) -> str:
    if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?", text):
        return format(Decimal(text), "f")
    if delimiter != ";" and re.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError("could have a decimal comma or a thousands separator. Export numbers as 1234.5.")
    if not (number := _number(text, delimiter)):
        raise ValueError("is not a number. Export numbers as 1234.5.")
    return ".".join(number).rstrip(".")


def _float(text: str, delimiter: str) -> str:
    return text if re.fullmatch(r"(?i)nan|[+-]?inf(inity)?", text) else _decimal(text, delimiter)


def _boolean(text: str, _: str) -> str:
    if text.lower() not in BOOLEANS:
        raise ValueError("is neither true nor false.")
    return BOOLEANS[text.lower()]


def _bytes(text: str, _: str) -> str:
    if not re.fullmatch(BYTES, text):
        raise ValueError("is not \\x and pairs of hex digits.")
    return text


def _time(text: str, _: str) -> str:
    if re.fullmatch(r"[0-9.]+", text):
        raise ValueError(f"is a bare number, in a column that does not start with whole ones. {TIME_ADVICE}")
    if not re.search(r"\d:\d\d:\d\d", text):
        raise ValueError(f"gives no time to the second. {TIME_ADVICE}")
    return _moment(text, TIME_ADVICE).isoformat()


def _date(text: str, _: str) -> str:
    return _moment(text, "Write dates as 2026-06-19.").date().isoformat()


def _moment(text: str, advice: str) -> datetime:
    """The one moment that the text can mean."""
    # The parser would take GMT+2 for two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \([\w ]+\)$", "", text)
    orders = [(False, False)]
    if not re.match(r"\d{4}", text):
        orders += [(True, False), (False, True)]
    try:
        readings = {
            parser.parse(
                text, default=datetime(2000, 1, 1), dayfirst=day, yearfirst=year, tzinfos=_known_zone
            )
            for day, year in orders
        }
        # What the text leaves out is taken from the default, so another default shows it.
        other = parser.parse(text, default=datetime(2004, 3, 3), tzinfos=_known_zone)
    except (ValueError, OverflowError):
        raise ValueError(f"is not a date, or its time lacks a numeric zone or UTC. {advice}") from None
    if other not in readings:
        raise ValueError(f"lacks a day, a month or a year. {advice}")
    if len(readings) > 1:
        first = "day or its month" if len({moment.year for moment in readings}) == 1 else "day or its year"
        raise ValueError(f"could have its {first} first. {advice}")
    return other


def _known_zone(name: str | None, offset: int | None) -> int | None:
    """Abbreviations such as CST name several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset


READERS = {
    "integer": _integer,
    "wide_integer": _wide_integer,
    "decimal": _decimal,
    "float": _float,
    "boolean": _boolean,
    "bytes": _bytes,
    "time": _time,
    "date": _date,
}
