"""How a column of text gets its type. No amount passes through a float, and nothing is rounded."""

import re
from collections.abc import Sequence

from stellar_completeness.engines.duckdb_text import text
from stellar_completeness.served.cells import BYTES, NULL_SPELLINGS

ZONE = r"Z| UTC|[+-]\d\d(:?\d\d)?| \w+/\w+"
# For each way to read a column: its type, and the cells that DuckDB's own cast may have. That would round
# 1.5 and 1e3, and guess at a zone such as CST, so any other cell goes to the UDF.
READINGS = {
    "integer": ("HUGEINT", r"-?\d{1,38}"),
    "wide_integer": ("BIGNUM", r"\d+|-[1-9]\d*"),
    "decimal": ("VARCHAR", r"-?\d+(\.\d+)?"),
    "float": ("DOUBLE", r"-?\d+(\.\d+)?([eE][+-]?\d\d?)?"),
    "boolean": ("BOOLEAN", r"(?i)t|f|true|false|0|1"),
    "time": ("TIMESTAMP WITH TIME ZONE", rf"\d{{4}}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?({ZONE})?"),
    "bytes": ("BLOB", BYTES),
    "text": ("VARCHAR", ""),
    "string": ("VARCHAR", ""),
}
# The readings that the first rows can give a column of each kind. A leading zero marks an id.
BYTEA = {"bytes": BYTES}
INFERRED: dict[str | None, dict[str, str]] = {
    None: {
        "integer": r"0|-?[1-9][0-9]{0,37}",
        "wide_integer": r"0|-?[1-9][0-9]*",
        "boolean": r"(?i)t|f|true|false",
        **BYTEA,
    },
    "time": {"integer": r"-?[0-9]+(\.0+)?|[0-9]{1,3}([,.'\s][0-9]{3})+"},
    "text": BYTEA,
}


def reading_of(kind: str | None, first_cells: Sequence[object]) -> str:
    cells = [cell for cell in first_cells if cell is not None]
    if cells and all(isinstance(cell, bytes) for cell in cells):
        return "bytes"
    if kind == "json":
        return "string"
    if kind not in READINGS and kind is not None:
        kind = "text"
    filled = {str(cell).strip() for cell in cells}.difference(NULL_SPELLINGS) if kind in INFERRED else ()
    for reading, pattern in INFERRED.get(kind, {}).items():
        if filled and all(map(re.compile(pattern).fullmatch, filled)):
            return reading
    return kind or "text"


def converted(cell: str, reading: str, delimiter: str, place: str, has_udf: bool, is_inferred: bool) -> str:
    """The SQL that gives the cell its type, or fails with its place and value. Only CSV has a delimiter."""
    if reading == "string":
        return cell
    # Trimming is slow, and ASCII with no space needs none.
    is_bare = f"strlen({cell}) = length({cell}) and not contains({cell}, ' ')"
    nulls = ", ".join(map(text, NULL_SPELLINGS if delimiter else [""]))
    trimmed = (
        f"case when {cell} is null or {cell} in ({nulls}) then null when {is_bare} then {cell} "
        f"when trim({cell}) not in ({nulls}) then trim({cell}) end"
    )
    if reading == "text":
        return trimmed
    sql_type, plain = READINGS[reading]
    if has_udf:
        other = f"stellar_read_cells('{reading}', {cell}, {text(delimiter)}, {text(place)})"
    else:
        cell = trimmed
        other = f"error({text(place + ': ')} || {cell} || ' is not plainly spelled')"
    cast = "unhex(substr({0}, 3))" if reading == "bytes" else f"{{1}}cast({{0}} as {sql_type})"
    refusal = ""
    if delimiter == ";" and reading in ("decimal", "float"):
        refusal = _refusal(
            cell, r"[+-]?[1-9]\d{0,2}\.\d{3}", place, "could have a decimal point or thousands"
        )
    elif is_inferred and reading.endswith("integer"):
        refusal = _refusal(cell, r"\+\d+|-?0\d+", place, "may be an id, and not a number")
    return (
        f"coalesce({refusal}"
        f"case when regexp_full_match({cell}, {text(plain)}) then {cast.format(cell, 'try_')} end, "
        f"case when {cell} is not null then {cast.format(other, '')} end)"
    )


def _refusal(cell: str, pattern: str, place: str, reason: str) -> str:
    message = f"{text(place + ': ')} || {cell} || {text(f' {reason}.')}"
    return f"case when regexp_full_match(trim({cell}), {text(pattern)}) then error({message}) end, "
