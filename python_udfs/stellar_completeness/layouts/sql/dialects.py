"""How each engine spells the few operations that layouts compile to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

WIDTH = 110
# Inside a literal, these would change when the SQL around them is indented.
_LINE_ENDS = frozenset("\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029")
_PIECES = re.compile(f"[^{''.join(_LINE_ENDS)}]{{1,70}}|.", re.DOTALL)
_PLAIN_NAME = re.compile(r"(?!current_|session_|system_|try_|pivot_)[a-z][a-z0-9]*(_[a-z0-9]+)+")
_WHOLE = "^[+-]?[0-9]+$"
_76_DIGITS = "^[+-]?0*[0-9]{{1,76}}$"
_IN_64_BITS = f"between {-(2**63)} and {2**63 - 1}"
_TRUTH = "(?i)^(t|true|y|yes|1|f|false|n|no|0)$"
_ZERO_FRACTION = "^(-?[0-9]+)(?:([.][0-9]*[1-9])0*|[.]0+)$"
_WITHOUT_ZEROS = f"regexp_replace({{0}}, '{_ZERO_FRACTION}', '\\1\\2')"
_BASE64_HASH = "^[A-Za-z0-9+/]{{42}}[AEIMQUYcgkosw048]=$"
# A NUL, as chain.text.lossless spells it.
_NUL = "1113856"


@dataclass(frozen=True)
class Dialect:
    name: str
    # The integers that its widest exact type holds. Wider ones are text, and go through a UDF.
    huge: range
    forms: Mapping[str, str]
    has_udfs: bool = True

    def form(self, name: str, *arguments: object) -> str:
        return self.forms[name].format(*arguments)

    def text(self, value: str) -> str:
        """A literal. A long one is cut into pieces, so that its lines can be read."""
        quoted = [
            self.form("line_end", ord(piece), piece.encode().hex())
            if piece in _LINE_ENDS
            else self._quoted(piece, "'")
            for piece in _PIECES.findall(value) or [""]
        ]
        while len(quoted) > 1:  # a function of Postgres takes at most 100 arguments
            quoted = [f"concat({', '.join(quoted[at : at + 90])})" for at in range(0, len(quoted), 90)]
        return quoted[0]

    def name_of(self, *parts: str) -> str:
        """A word alone might be a keyword, so it is quoted."""
        return ".".join(part if _PLAIN_NAME.fullmatch(part) else self._quoted(part, '"') for part in parts)

    def without_udfs(self) -> "Dialect":
        return replace(self, has_udfs=False)

    def _quoted(self, value: str, quote: str) -> str:
        escaped = value.replace("\\", "\\\\") if self.name == "clickhouse" else value
        return quote + escaped.replace(quote, 2 * quote) + quote


_DUCKDB = {
    "udf": "stellar_{0}({1})",
    "small": "cast({0} as bigint)",
    "huge": "cast({0} as hugeint)",
    "text": "cast({0} as text)",
    "float": "cast({0} as double)",
    "boolean": "cast({0} as boolean)",
    "timestamp": "cast({0} as timestamptz)",
    # The text {0}, or null if it is empty. Unless {1} holds, the run stops with the message {2}.
    "checked": "case when {1} then {0} when {0} <> '' then error({2} || {0}) end",
    # DuckDB's own cast would round 1.5.
    "is_small": f"regexp_matches({{0}}, '{_WHOLE}') and try_cast({{0}} as bigint) is not null",
    "is_huge": f"regexp_matches({{0}}, '{_WHOLE}') and try_cast({{0}} as hugeint) is not null",
    "is_boolean": "try_cast({0} as boolean) is not null",
    "decoded_integer": "try_cast({0} as hugeint)",
    "div": "({0} // {1})",
    "matches": "regexp_matches({0}, {1})",
    "substituted": "regexp_replace({0}, {1}, {2}, 'g')",
    "plain_decimal": f"case when contains({{0}}, '.') then {_WITHOUT_ZEROS} else {{0}} end",
    "ordered": "{0}",
    "like": "({0} like {1} escape '\\')",
    "lower": "lower({0})",
    "upper": "upper({0})",
    "length": "length({0})",
    "substring": "substring({0}, {1}, {2})",
    "left": "left({0}, {1})",
    "right": "right({0}, {1})",
    "lpad": "lpad({0}, {1}, {2})",
    "rpad": "rpad({0}, {1}, {2})",
    "position": "strpos({0}, {1})",
    "starts_with": "starts_with({0}, {1})",
    "split_part": "split_part({0}, {1}, {2})",
    "trim": "trim({0}, {1})",
    "ltrim": "ltrim({0}, {1})",
    "rtrim": "rtrim({0}, {1})",
    "md5": "md5({0})",
    "character": "chr({0})",
    "line_end": "chr({0})",
    "or_empty": "{0}",
    "spelled_nul": f"replace({{0}}, chr(0), chr({_NUL}))",
    "byte_count": "octet_length({0})",
    "text_size": "strlen({0})",
    "ascii_lower": "lower({0})",
    "hex": "lower(hex({0}))",
    "from_hex": "unhex({0})",
    "base64": "to_base64({0})",
    "ascii": "cast({0} as text)",
    "base64_hash": f"case when regexp_matches({{0}}, '{_BASE64_HASH}') then lower(hex(from_base64({{0}})))"
    " else {0} end",
    "microseconds": "epoch_us({0})",
    "float_bits": "cast(cast(cast({0} as bit) as bigint) as text)",
    "json_of_nested": "to_json({0})",
    "json_member": "json_extract({0}, {1})",
    "json_text": "json_extract_string({0}, {1})",
    "canonical_json": "stellar_convert('canonical_json', cast({0} as text))",
    "joined": "array_to_string(list_transform({0}, lambda item: {1}), ',')",
}

_POSTGRES = _DUCKDB | {
    "udf": "stellar_udfs.stellar_{0}({1})",
    "huge": "cast({0} as numeric)",
    "float": "cast({0} as double precision)",
    # Plain SQL can raise no error, except by a cast that fails.
    "checked": "case when {1} then {0} when {0} <> '' then cast(cast({2} || {0} as bigint) as text) end",
    "is_small": f"case when {{0}} ~ '{_WHOLE}' then cast({{0}} as numeric) {_IN_64_BITS} end",
    "is_huge": f"{{0}} ~ '{_WHOLE}'",
    "is_boolean": f"{{0}} ~ '{_TRUTH}'",
    "decoded_integer": "cast({0} as numeric)",
    "div": "div({0}, {1})",
    "small_div": "({0} / {1})",
    "matches": "({0} ~ {1})",
    "plain_decimal": f"case when strpos({{0}}, '.') > 0 then {_WITHOUT_ZEROS} else {{0}} end",
    "ordered": '({0} collate "C")',
    "substring": "substr({0}, cast({1} as integer), cast({2} as integer))",
    "trim": "btrim({0}, {1})",
    "spelled_nul": "{0}",
    "text_size": "octet_length({0})",
    # Under a locale, `lower` would take a fifth of the time that a row's digest does.
    "ascii_lower": '(lower({0} collate "C") collate "default")',
    "hex": "encode({0}, 'hex')",
    "from_hex": "decode({0}, 'hex')",
    "base64": "translate(encode({0}, 'base64'), chr(10), '')",
    "ascii": "encode({0}, 'escape')",
    "base64_hash": f"case when {{0}} ~ '{_BASE64_HASH}' then encode(decode({{0}}, 'base64'), 'hex')"
    " else {0} end",
    "microseconds": "cast(extract(epoch from {0}) * 1000000 as bigint)",
    "float_bits": "cast(cast(cast('x' || encode(float8send({0}), 'hex') as bit(64)) as bigint) as text)",
    "json_of_nested": "to_jsonb({0})",
    # jsonb refuses a NUL.
    "json_of_text": r"cast(regexp_replace(nullif(cast({0} as text), ''), '(?<!\\)((?:\\\\)*)\\u0000',"
    r" '\1\\udbff\\udf00', 'g') as jsonb)",
    "json_member": "jsonb_extract_path({0}, {1})",
    "json_text": "jsonb_extract_path_text({0}, {1})",
    "canonical_json": "cast({0} as text)",
    "joined": "array_to_string(array(select {1} from unnest({0}) with ordinality as items (item, place)"
    " order by place), ',')",
}

_CLICKHOUSE = _DUCKDB | {
    "small": "toInt64({0})",
    "huge": "toInt256({0})",
    "text": "toString({0})",
    "float": "toFloat64({0})",
    "boolean": "toBool(lower({0}))",
    "timestamp": "parseDateTime64BestEffort(nullif(toString({0}), ''), 6, 'UTC')",
    "checked": "if(throwIf(coalesce({0} <> '' and not ({1}), false), {2}) = 0, nullif({0}, ''), null)",
    # ClickHouse's own casts wrap.
    "is_small": f"match({{0}}, '{_76_DIGITS}') and toInt256OrZero({{0}}) {_IN_64_BITS}",
    "is_huge": f"match({{0}}, '{_76_DIGITS}')",
    "is_boolean": f"match({{0}}, '{_TRUTH}')",
    "decoded_integer": "toInt256OrNull({0})",
    "div": "intDiv({0}, {1})",
    "matches": "match({0}, {1})",
    "substituted": "replaceRegexpAll({0}, {1}, {2})",
    "plain_decimal": f"replaceRegexpOne({{0}}, '{_ZERO_FRACTION}', '\\\\1\\\\2')",
    "like": "({0} like {1})",
    "lower": "lowerUTF8({0})",
    "upper": "upperUTF8({0})",
    "length": "toInt64(lengthUTF8({0}))",
    "substring": "substringUTF8({0}, {1}, {2})",
    "left": "leftUTF8({0}, {1})",
    "right": "rightUTF8({0}, {1})",
    "lpad": "leftPadUTF8({0}, {1}, {2})",
    "rpad": "rightPadUTF8({0}, {1}, {2})",
    "position": "toInt64(positionUTF8({0}, {1}))",
    "starts_with": "startsWith({0}, {1})",
    "split_part": "if({0} is null, null, splitByString({1}, coalesce({0}, ''))[{2}])",
    "trim": "trimBoth({0}, {1})",
    "ltrim": "trimLeft({0}, {1})",
    "rtrim": "trimRight({0}, {1})",
    "md5": "lower(hex(MD5({0})))",
    "character": "char({0})",
    "line_end": "unhex('{1}')",
    "or_empty": "coalesce({0}, '')",
    "spelled_nul": "replace({0}, char(0), unhex('F48FBC80'))",
    "byte_count": "length({0})",
    "text_size": "length({0})",
    "base64": "base64Encode({0})",
    "ascii": "{0}",
    "base64_hash": f"if(match({{0}}, '{_BASE64_HASH}'), lower(hex(tryBase64Decode({{0}}))), {{0}})",
    "microseconds": "toUnixTimestamp64Micro(toDateTime64({0}, 6))",
    "float_bits": "toString(reinterpretAsInt64({0}))",
    "json_of_nested": "toJSONString({0})",
    "json_member": "nullif(JSONExtractRaw({0}, {1}), '')",
    "json_text": "if(JSONType({0}, {1}) = 'String', JSONExtractString({0}, {1}),"
    " nullif(nullif(JSONExtractRaw({0}, {1}), ''), 'null'))",
    "canonical_json": "stellar_convert('canonical_json', toString({0}))",
    "joined": "arrayStringConcat(arrayMap(item -> {1}, {0}), ',')",
}

DIALECTS = {
    "duckdb": Dialect("duckdb", range(-(2**127), 2**127), _DUCKDB),
    "postgres": Dialect("postgres", range(-(2**100_000), 2**100_000), _POSTGRES),
    "clickhouse": Dialect("clickhouse", range(-(2**255), 2**255), _CLICKHOUSE),
}


def wrapped(sql: str, indent: str = "    ") -> str:
    """An expression that we wrote, in lines that can be read. Each but the first is indented further."""
    if len(indent) + len(sql) <= WIDTH:
        return indent + sql
    lines = [indent]
    for word in _words(sql):
        if lines[-1].strip() and (len(lines[-1]) + len(word) > WIDTH or word in ("when ", "else ")):
            lines.append(indent + "    ")
        lines[-1] += word
    return "\n".join(line.rstrip(" ") for line in lines)


def _words(sql: str) -> Iterator[str]:
    """Cut after each space or opening bracket that is outside quotes."""
    start, quote = 0, ""
    for at, letter in enumerate(sql):
        if letter in "'\"" and quote in ("", letter):
            quote = "" if quote else letter
        elif not quote and (letter == " " or (letter == "(" and at - start > WIDTH // 3)):
            yield sql[start : at + 1]
            start = at + 1
    yield sql[start:]
