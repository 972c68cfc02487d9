"""Values and names as each engine reads them. A value never spans lines, and always stays a value."""

import re

from stellar_completeness.repair.columns import Cell, StoredColumn
from stellar_completeness.repair.spellings import postgres_array

# A client may act on these, or change them, before the engine sees them.
_UNSAFE = re.compile("([\0-\x1f\x7f-\x9f\u2028\u2029])")
_BYTES = {
    "sqlite": "x'{}'",
    "duckdb": "unhex('{}')",
    "postgres": "decode('{}', 'hex')",
    "clickhouse": "unhex('{}')",
}
# SQLite nests an expression one level deeper with each ||.
_MOST_PIECES = 50


def literal(cell: Cell, column: StoredColumn, engine: str) -> str:
    if isinstance(cell, str):
        if engine == "clickhouse" and re.match(r"(nullable\()?datetime", column.type):
            # Plain text would be read in the column's own zone.
            return f"toDateTime64({_text(cell, engine)}, {9 if '(9' in column.type else 6}, 'UTC')"
        return _text(cell, engine)
    if isinstance(cell, bytes):
        return _BYTES[engine].format(cell.hex())
    if isinstance(cell, list):
        if engine == "postgres":
            return _text(postgres_array(cell), engine)
        return f"[{', '.join('null' if item is None else _text(item, engine) for item in cell)}]"
    if isinstance(cell, float):
        # From the fewest digits, SQLite may come to the float beside it.
        return f"{cell:.16e}".replace("inf", "9e999")
    return "null" if cell is None else str(cell)


def name_of(name: str, engine: str) -> str:
    escaped = name.replace("\\", "\\\\") if engine == "clickhouse" else name
    return '"' + escaped.replace('"', '""') + '"'


def comment(text: str) -> str:
    return f"-- {_UNSAFE.sub(' ', text)}".rstrip() + "\n"


def _text(value: str, engine: str) -> str:
    doubled = value.replace("'", "''")
    if value.isprintable() and "\\" not in value:
        return f"'{doubled}'"
    doubled = doubled.replace("\\", "\\\\")
    if engine == "postgres":
        return "E'" + _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", doubled) + "'"
    if engine == "clickhouse":
        return (
            "'"
            + _UNSAFE.sub(lambda found: "".join(f"\\x{it:02x}" for it in found[0].encode()), doubled)
            + "'"
        )
    character = "char" if engine == "sqlite" else "chr"
    pieces = [
        f"{character}({ord(piece)})" if at % 2 else "'" + piece.replace("'", "''") + "'"
        for at, piece in enumerate(_UNSAFE.split(value))
        if piece
    ]
    if len(pieces) <= _MOST_PIECES:
        return " || ".join(pieces)
    stored = _BYTES[engine].format(value.encode().hex())
    return f"cast({stored} as text)" if engine == "sqlite" else f"decode({stored})"
