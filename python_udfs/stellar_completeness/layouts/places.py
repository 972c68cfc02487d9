"""Where a served row is on the chain: its ledger, its SEP-35 id, or the second at which its ledger closed."""

from stellar_completeness.layouts.schema import Unit
from stellar_completeness.layouts.sql import texts
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.parsing import Refusal
from stellar_completeness.layouts.sql.values import INT64, Value

LEDGERS_PER_ID = 2**32
PER_SECOND: dict[Unit, int] = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# The keys of a table that can place its rows, strongest first, and how each reads a column of a text file.
READ_AS = {"closed_at": "time", "operation_id": None, "ledger": "integer"}
_WHOLE_NUMBER = "^([0-8]?[0-9]{1,18}|9[01][0-9]{17})([.]0*)?$"
ID_PATTERN = "^([0-8]?[0-9]{1,18}|9[01][0-9]{17})(-[0-9]+)?$"


def place_of(compiler: Compiler, placed_by: str, value: Value, unit: Unit | None) -> str:
    """SQL that is null if the served value gives no place."""
    if placed_by != "closed_at":
        return _whole(compiler, value, placed_by == "operation_id")
    if value.kind == "text" and unit:
        value = Value(_whole(compiler, value, False), "integer", INT64)
    elif value.kind not in ("integer", "decimal"):
        value, unit = Value(texts.microseconds(compiler, value), "integer", INT64), "us"
    per_second = compiler.literal(PER_SECOND[unit or "s"])
    return compiler.calculated("div", compiler.integer(value, "small"), per_second).sql


def _whole(compiler: Compiler, value: Value, is_id: bool) -> str:
    if value.kind == "integer" and value.width != "wide":
        return value.sql
    if value.kind == "float":
        raise Refusal("a float cannot say exactly which ledger a row is of")
    text = compiler.text(value).sql
    is_whole = compiler.form("matches", text, compiler.dialect.text(ID_PATTERN if is_id else _WHOLE_NUMBER))
    digits = compiler.form("split_part", text, "'-'" if is_id else "'.'", 1)
    return compiler.form("small", f"case when {is_whole} then {digits} end")
