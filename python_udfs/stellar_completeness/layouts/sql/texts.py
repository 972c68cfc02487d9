"""Writes an expected value and a served one as text, so that the texts are equal only if the values are.

Null and empty are the one exception: files cannot tell them apart. A served value that is not well formed
is left as it stands, and so differs from any that the chain can give.
"""

from dataclasses import dataclass, replace

from stellar_completeness.chain.text import COMMA, EMPTY
from stellar_completeness.layouts.schema import Column
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.parsing import Refusal
from stellar_completeness.layouts.sql.values import Value

END_OF_VALUE, END_OF_KEY, ESCAPE = 31, 30, 27
# Only in these can the chain put one of those three characters.
FREE_TYPES = ("text", "string", "array")
_ZEROS = {"s": "000000", "ms": "000", "us": "", "ns": ""}
_DIGITS = "'^-?[0-9]+$'"
# In ClickHouse, text and bytes are one type.
_PRINTABLE = "'^[[:print:]]*$'"
_HEX_PREFIXES = ("\\x", "0x")
_ARRAY_OF_IDS = r"""^[\[{]?(?: *(?:"[^",]+"|'[^',]+'|[^"',\[\]{} ]*) *(?:,|[\]}]?$))*$"""


def type_of(column: Column, expected: Value) -> str | None:
    """What a column is compared as. None leaves it to the way it is served."""
    if column.type:
        # `hex` and `text` say nothing against what the decoder knows of the value.
        finer = {"hex": ("hash",), "text": ("address", "xdr", "asset", "string")}.get(column.type, ())
        return expected.type if expected.type in finer else column.type
    if expected.type == "timed":
        raise Refusal("add `type: time` for milliseconds, or `type: integer` for a number")
    if column.decimals or expected.type == "int64":
        return "wide_integer" if expected.width == "wide" else "integer"
    if expected.kind in ("scval", "json"):
        return "json" if expected.kind == "json" else None
    return expected.type or {"integer": "integer", "boolean": "boolean"}.get(expected.kind, "text")


@dataclass
class Texts:
    """One column. `ours` compiles for the engine that runs the models, and `theirs` for the served one."""

    column: Column
    ours: Compiler
    theirs: Compiler
    sample: bytes | None
    # It is a key of a JSON file, whose strings are read without their quotes.
    is_member: bool = False

    def both(self, column_type: str | None, expected: Value, served: Value) -> tuple[str, str, str]:
        """The type, the expected text and the served text."""
        by_storage = {"integer": "integer", "decimal": "integer", "boolean": "boolean", "json": "json"}
        column_type = column_type or by_storage.get(served.kind, "string")
        if expected.kind == "scval" and column_type == "json":
            expected = Value(self.ours.part_of(expected, "plain_json"), "text")
        if self.column.empty is not None:
            is_empty = self.theirs.compared("=", served, self.theirs.literal(self.column.empty))
            served = replace(served, sql=f"case when {is_empty.sql} then null else {served.sql} end")
        method = {"wide_integer": "integer", "asset": "text"}.get(column_type, column_type)
        expected_text, served_text = getattr(self, f"_{method}")(expected, served)
        return column_type, expected_text, served_text

    def _integer(self, expected: Value, served: Value) -> tuple[str, str]:
        if served.kind == "float":
            raise Refusal(
                "the served column is a float, which cannot hold every amount. Export it as an integer, or "
                "compare it with `type: float`"
            )
        text = self._served_text(served)
        served_text = self.theirs.form("plain_decimal", text) if served.kind in ("text", "json") else text
        if self.column.decimals:
            expected = self.ours.converted(f"scaled:{self.column.decimals}", expected)
        return self.ours.text(expected).sql, served_text

    def _float(self, expected: Value, served: Value) -> tuple[str, str]:
        text, form = self.ours.text(expected).sql, self.ours.form
        bits = form("float_bits", form("float", f"({text} || 'e-{self.column.decimals}')"))
        if expected.kind != "integer":
            bits = f"case when {form('matches', text, _DIGITS)} then {bits} else '!' || {text} end"
        number = served.sql if served.kind == "float" else f"nullif({self._served_text(served)}, '')"
        return bits, self.theirs.form("float_bits", self.theirs.form("float", number))

    def _time(self, expected: Value, served: Value) -> tuple[str, str]:
        """In microseconds since 1970, or nanoseconds if those are served."""
        unit = self.column.unit
        if served.kind in ("integer", "decimal") or (unit and served.kind == "text"):
            served_text = _with_zeros(self.theirs.text(served).sql, _ZEROS[unit or "s"])
        else:
            unit, served_text = None, self.theirs.form("text", microseconds(self.theirs, served))
        zeros = "000000" if unit == "ns" else "000"
        return _with_zeros(self.ours.text(self.ours.integer(expected)).sql, zeros), served_text

    def _boolean(self, expected: Value, served: Value) -> tuple[str, str]:
        text = self._served_text(served)
        if served.kind != "boolean":
            lowered = self.theirs.form("ascii_lower", text)
            text = (
                f"case when {lowered} in ('t', 'true', '1', 'y', 'yes') then 'true'"
                f" when {lowered} in ('f', 'false', '0', 'n', 'no') then 'false' else {text} end"
            )
        return self.ours.text(expected if expected.kind == "scval" else self.ours.boolean(expected)).sql, text

    def _hash(self, expected: Value, served: Value) -> tuple[str, str]:
        return self.ours.text(expected).sql, hash_text(self.theirs, served)

    def _hex(self, expected: Value, served: Value) -> tuple[str, str]:
        if self.column.encoding == "base64":
            return self.ours.converted("hex_as_base64", expected).sql, self._served_text(served)
        return self.ours.text(expected).sql, hex_text(self.theirs, served)

    def _address(self, expected: Value, served: Value) -> tuple[str, str]:
        encoding = address_encoding(self.column.encoding, self.sample)
        if encoding == "strkey":
            return self.ours.text(expected).sql, strkey_text(self.theirs, served)
        return self.ours.converted(encoding, expected).sql, hex_text(self.theirs, served)

    def _text(self, expected: Value, served: Value) -> tuple[str, str]:
        text = self.theirs.form("base64", served) if served.kind == "bytes" else self._served_text(served)
        return self.ours.text(expected).sql, text

    def _xdr(self, expected: Value, served: Value) -> tuple[str, str]:
        expected_text, text = self._text(expected, served)
        if self.theirs.dialect.name == "clickhouse":
            text = f"if(match({text}, {_PRINTABLE}), {text}, {self.theirs.form('base64', text)})"
        return expected_text, text

    def _string(self, expected: Value, served: Value) -> tuple[str, str]:
        """Bytes are compared exactly. Text is compared with as much of them as it can hold."""
        if served.kind == "bytes":
            return self.ours.converted("text_as_hex", expected).sql, self.theirs.form("hex", served)
        conversion = "utf8_without_nul" if self.theirs.dialect.name == "postgres" else "utf8"
        return (
            self.ours.converted(conversion, expected).sql,
            self.theirs.form("spelled_nul", self._served_text(served)),
        )

    def _json(self, expected: Value, served: Value) -> tuple[str, str]:
        if not self.theirs.dialect.has_udfs and self.theirs.dialect.name != "postgres":
            raise Refusal(
                "JSON in ClickHouse can be compared only where our UDFs are. Compare its parts with ->>"
            )
        if self.is_member:
            expected_text = self.ours.converted("unquoted_json", expected).sql
            return expected_text, self.theirs.converted("unquoted_json", served).sql
        is_jsonb = self.theirs.dialect.name == "postgres" and served.type == "jsonb"
        document = self.theirs.json(served) if served.kind in ("text", "json", "array") else served
        return (
            self.ours.converted("jsonb" if is_jsonb else "canonical_json", expected).sql,
            self.theirs.form("canonical_json", document),
        )

    def _array(self, expected: Value, served: Value) -> tuple[str, str]:
        """Elements joined by commas. The decoders write a comma inside one in another way."""
        form, text = self.theirs.form, self.theirs.dialect.text
        if served.kind == "array":
            item = f"replace({form('text', 'item')}, ',', {text(COMMA)})"
            marks = f"when item is null then {text(2 * EMPTY)} when {item} = '' then {text(EMPTY)}"
            spelled = f"case {marks} else {item} end"
            joined = form("joined", served, spelled)
            return self.ours.text(expected).sql, joined
        whole = self._served_text(served)
        bare = form("substituted", whole, text(r"""^[\[{]? *["']?|["']? *[\]}]?$"""), "''")
        bare = form("substituted", bare, text(r"""["']? *, *["']?"""), "','")
        is_list = form("matches", whole, text(_ARRAY_OF_IDS))
        return self.ours.text(expected).sql, f"case when {is_list} then {bare} else '!' || {whole} end"

    def _served_text(self, served: Value) -> str:
        return self.theirs.text(served).sql


def row_text(compiler: Compiler, columns: list[tuple[str, str, bool]]) -> str:
    """The named texts of a row as one: its key, then the rest. Each has a name, a type and a key flag."""
    ends = {code: compiler.form("character", code) for code in (ESCAPE, END_OF_VALUE, END_OF_KEY)}
    lines = []
    for is_key in (True, False):
        for name, column_type, _ in (column for column in columns if column[2] == is_key):
            for number, character in enumerate(ends.values() if column_type in FREE_TYPES else ()):
                name = f"replace({name}, {character}, {ends[ESCAPE]} || '{number}')"
            lines.append(f"{compiler.form('or_empty', name)}, {ends[END_OF_VALUE]}")
        lines.append(ends[END_OF_KEY] if is_key else "''")
    return ",\n".join(lines)


def microseconds(compiler: Compiler, served: Value) -> str:
    if served.kind not in ("timestamp", "text"):
        raise Refusal(f"a served value of type {served.type or served.kind} is no time")
    moment = compiler.form("timestamp", f"nullif({served.sql}, '')") if served.kind == "text" else served.sql
    return compiler.form("microseconds", moment)


def hash_text(compiler: Compiler, served: Value) -> str:
    """A hash is 32 bytes, so its size tells how it is written."""
    form = compiler.form
    if served.kind == "bytes":
        as_text = form("ascii_lower", form("ascii", served))
        return f"case when {form('byte_count', served)} = 64 then {as_text} else {form('hex', served)} end"
    text = compiler.text(served).sql
    ascii_in_hex = form("matches", text, compiler.dialect.text(r"^\\x([346][0-9]){64}$"))
    inner = form("ascii_lower", form("ascii", form("from_hex", form("substring", text, 3, 128))))
    raw = f" when 32 then {form('hex', text)}" if compiler.dialect.name == "clickhouse" else ""
    return (
        f"case {form('text_size', text)} when 64 then {form('ascii_lower', text)}{raw}"
        f" when 66 then {_without_prefix(compiler, text)} when 44 then {form('base64_hash', text)}"
        f" when 130 then case when {ascii_in_hex} then {inner} else {text} end else {text} end"
    )


def hex_text(compiler: Compiler, served: Value) -> str:
    if served.kind == "bytes":
        return compiler.form("hex", served)
    text = compiler.text(served).sql
    if compiler.dialect.name != "clickhouse":
        return _without_prefix(compiler, text)
    return f"if(match({text}, {_PRINTABLE}), {_without_prefix(compiler, text)}, lower(hex({text})))"


def strkey_text(compiler: Compiler, served: Value) -> str:
    return compiler.form("ascii", served) if served.kind == "bytes" else compiler.text(served).sql


def address_encoding(given: str | None, sample: bytes | None) -> str:
    return given or {32: "key", 33: "versioned_key"}.get(len(sample or b""), "strkey")


def _without_prefix(compiler: Compiler, text: str) -> str:
    prefixes = ", ".join(map(compiler.dialect.text, _HEX_PREFIXES))
    rest = compiler.form("substring", text, 3, 2**30)
    return compiler.form(
        "ascii_lower",
        f"case when {compiler.form('left', text, 2)} in ({prefixes}) then {rest} else {text} end",
    )


def _with_zeros(number: str, zeros: str) -> str:
    return f"case when {number} = '0' then '0' else {number} || '{zeros}' end" if zeros else number
