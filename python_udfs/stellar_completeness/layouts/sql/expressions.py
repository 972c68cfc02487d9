"""Compiles a parsed expression. A kind of node that is not listed here is refused."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from sqlglot import exp

from stellar_completeness.layouts.sql.arithmetic import Arithmetic
from stellar_completeness.layouts.sql.constants import require_possible
from stellar_completeness.layouts.sql.dialects import Dialect
from stellar_completeness.layouts.sql.parsing import Refusal, parse
from stellar_completeness.layouts.sql.values import NULL, Value

MAX_SQL_LENGTH = 200_000
LONGEST_TEXT = 2**30
_SIGNS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.IntDiv: "div", exp.Mod: "%"}
_COMPARISONS: dict[type, str] = {
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<"},
    **{exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
}
# Text functions: the form of each, and its arguments after the first. One with a number must be a constant
# of at least that.
_TEXT_FUNCTIONS: dict[type, tuple[str, dict[str, int | None]]] = {
    exp.Lower: ("lower", {}),
    exp.Upper: ("upper", {}),
    exp.MD5: ("md5", {}),
    exp.Left: ("left", {"expression": 0}),
    exp.Right: ("right", {"expression": 0}),
    exp.SplitPart: ("split_part", {"delimiter": None, "part_index": 1}),
}
# Our own functions of a decoded value: the conversion or the form of ScVal, and the type of the result.
CONVERSIONS = {"utf8": ("go_utf8", "string"), "without_nul": ("without_nul", "string")}
SCVAL_FORMS = {"to_xdr": "xdr", "to_js_json": "json", "to_sep51_json": "json", "to_plain_json": "json"}
_STRING_OR_FRACTION = r'("(?:[^"\\]|\\.)*")|(-?[0-9]+[.eE][-+.eE0-9]*)'
_LONG_FRACTION = r"[:,\[]\s*-?([0-9]+[.][0-9]{8}|[0-9]{9,}[.]|0[.]0000|[0-9.]+[eE])"
_TYPES = exp.DataType.Type
_64_BITS = {_TYPES.TINYINT, _TYPES.SMALLINT, _TYPES.INT, _TYPES.BIGINT}
# Given a table, or '', and a name: the column.
Columns = Callable[[str, str], Value]
# Given a JSON column and a path: the SQL of that part, if the column has been parsed already.
Members = Callable[[exp.Expr, list[Any]], str | None]


class Compiler(Arithmetic):
    def __init__(self, dialect: Dialect, columns: Columns, members: Members = lambda *_: None) -> None:
        super().__init__(dialect)
        self._columns, self._members = columns, members

    def compile(self, text: str) -> Value:
        return self.value(parse(text))

    def condition(self, text: str) -> Value:
        return self.boolean(self.compile(text))

    def value(self, node: exp.Expr) -> Value:
        value = self._logic(node) or self._number(node) or self._words(node) or self._other(node)
        if len(value.sql) > MAX_SQL_LENGTH:
            raise Refusal(f"its SQL would be longer than {MAX_SQL_LENGTH:,} characters")
        return value

    def _logic(self, node: exp.Expr) -> Value | None:
        match node:
            case exp.And() | exp.Or():
                sql = f" {node.key} ".join(self._test(part) for part in node.flatten(unnest=False))
            case exp.Not():
                sql = f"not {self._test(node.this)}"
            case _ if type(node) in _COMPARISONS:
                return self.compared(_COMPARISONS[type(node)], *self._values(node.this, node.expression))
            case exp.Between() if not node.args.get("symmetric"):
                tested, low, high = self._values(node.this, node.args["low"], node.args["high"])
                sql = f"{self.compared('>=', tested, low).sql} and {self.compared('<=', tested, high).sql}"
            case exp.In() if node.expressions:
                sql = self._membership(*self._values(node.this, *node.expressions))
            case exp.Is(expression=exp.Null()):
                tested = self.value(node.this)
                sql = f"{self.text(tested).sql if tested.kind == 'scval' else tested.sql} is null"
            case exp.Is(expression=exp.Boolean() as wanted):
                sql = f"coalesce({self._test(node.this)} = {str(wanted.this).lower()}, false)"
            case exp.NullSafeEQ() | exp.NullSafeNEQ():
                one, other = self.alike(*self._values(node.this, node.expression))
                same = self.compared("=", one, other).sql
                sql = f"coalesce({same}, {one.sql} is null and {other.sql} is null)"
                sql = f"not {sql}" if isinstance(node, exp.NullSafeNEQ) else sql
            case exp.Like() | exp.ILike():
                return self._like(node, "\\")
            case exp.Escape(this=exp.Like() | exp.ILike()):
                return self._like(node.this, self._constant_text(node.expression))
            case exp.StartsWith():
                sql = self.form("starts_with", *self._texts(node.this, node.expression))
            case _:
                return None
        return Value(f"(not ({sql}))" if node.args.get("negate") else f"({sql})", "boolean")

    def _number(self, node: exp.Expr) -> Value | None:
        match node:
            case exp.Div():
                raise Refusal("engines disagree on what / means. Write div(a, b), which rounds towards zero")
            case _ if type(node) in _SIGNS:
                return self.calculated(_SIGNS[type(node)], *self._values(node.this, node.expression))
            case exp.Neg():
                value = self.value(node.this)
                if type(value.constant) is int:
                    return self.literal(-value.constant)
                if value.kind in ("decimal", "float"):
                    return replace(value, sql=f"(- {value.sql})")
                return self.calculated("-", self.literal(0), value)
            case exp.Abs():
                value = self.integer(self.value(node.this))
                is_negative = _as_template(self.compared("<", value, self.literal(0)).sql)
                negated = self.calculated("-", self.literal(0), value)
                return self.merged(f"case when {is_negative} then {{}} else {{}} end", negated, value)
            case exp.BitwiseLeftShift() | exp.BitwiseRightShift() | exp.BitwiseAnd():
                return self._bits(node, self.integer(self.value(node.this)))
            case exp.Length():
                return Value(self.form("length", *self._texts(node.this)), "integer", range(2**31))
            case exp.StrPosition() if not node.args.get("position"):
                found = self.form("position", *self._texts(node.this, node.args["substr"]))
                return Value(found, "integer", range(2**31))
            case exp.Least() | exp.Greatest():
                values = self._values(node.this, *node.expressions)
                result = self.merged(f"{node.key}({', '.join(['{}'] * len(values))})", *values)
                if result.kind == "text" or result.width == "wide":
                    raise Refusal(f"{node.key} is exact only for numbers of up to 128 bits. Use case")
                return result
        return None

    def _words(self, node: exp.Expr) -> Value | None:
        given = node.args
        match node:
            case exp.DPipe():
                sql = "({} || {})".format(*(value.sql for value in self._texts(node.this, node.expression)))
            case exp.ConcatWs(expressions=[first, *rest]) if rest:
                separator = self._constant_text(first)
                parts = (
                    f"coalesce({self.dialect.text(separator)} || {it.sql}, '')" for it in self._texts(*rest)
                )
                sql = self.form("substring", f"({' || '.join(parts)})", len(separator) + 1, LONGEST_TEXT)
            case exp.Concat() if type(node) is exp.Concat:
                parts = (f"coalesce({value.sql}, '')" for value in self._texts(*node.expressions))
                sql = f"({' || '.join(parts)})"
            case exp.Replace() if given.get("replacement"):
                parts = (value.sql for value in self._texts(node.this, node.expression, given["replacement"]))
                sql = f"replace({', '.join(parts)})"
            case exp.Substring() if given.get("start"):
                size = self._at_least(given["length"], 0) if given.get("length") else LONGEST_TEXT
                sql = self.form("substring", *self._texts(node.this), self._at_least(given["start"], 1), size)
            case exp.Trim():
                name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(given.get("position") or "", "trim")
                letters = self._constant_text(node.expression) if node.expression else " "
                if not letters.isascii():
                    raise Refusal("only ASCII characters can be trimmed on every engine")
                sql = self.form(name, *self._texts(node.this), self.dialect.text(letters))
            case exp.Pad():
                fill = self._constant_text(given["fill_pattern"]) if given.get("fill_pattern") else " "
                sizes = (self._constant_number(node.expression, 1), self.dialect.text(fill))
                sql = self.form("lpad" if given["is_left"] else "rpad", *self._texts(node.this), *sizes)
            case _ if type(node) in _TEXT_FUNCTIONS:
                name, others = _TEXT_FUNCTIONS[type(node)]
                constants = (
                    self.dialect.text(self._constant_text(given[key]))
                    if least is None
                    else self._constant_number(given[key], least)
                    for key, least in others.items()
                )
                sql = self.form(name, *self._texts(node.this), *constants)
            case _:
                return None
        is_free = any(self._is_free_text(column) for column in node.find_all(exp.Column))
        return Value(sql, "text", type="string" if is_free else None)

    def _other(self, node: exp.Expr) -> Value:
        match node:
            case exp.Column() if isinstance(node.this, exp.Identifier) and not node.args.get("db"):
                return self._columns(node.table, node.name)
            case exp.Paren():
                return self.value(node.this)
            case exp.Null():
                return NULL
            case exp.Boolean():
                return self.literal(bool(node.this))
            case exp.Literal():
                return self._literal(node)
            case exp.Case():
                return self._case(node)
            case exp.If():
                return self._case(exp.Case(ifs=[node.copy()], default=node.args.get("false")))
            case exp.Coalesce():
                values = self._values(node.this, *node.expressions)
                return self.merged(f"coalesce({', '.join(['{}'] * len(values))})", *values)
            case exp.Nullif():
                value, unwanted = self._values(node.this, node.expression)
                is_same = _as_template(self.compared("=", value, unwanted).sql)
                return self.merged(f"case when {is_same} then null else {{}} end", value)
            case exp.Cast() if type(node) is exp.Cast:
                return self._cast(self.value(node.this), node.to)
            case exp.Bracket() if len(node.expressions) == 1:
                return self._inside(node.this, [self._step(node.expressions[0])], False)
            case exp.JSONExtract() | exp.JSONExtractScalar() if isinstance(node.expression, exp.JSONPath):
                steps = [step.this for step in node.expression.expressions[1:]]
                return self._inside(node.this, steps, isinstance(node, exp.JSONExtractScalar))
            case exp.Encode() if (form := self._constant_text(node.args["charset"])) in ("hex", "base64"):
                return self._encoded(self.value(node.this), form)
            case exp.Anonymous(expressions=[argument]) if (name := node.name.lower()) in CONVERSIONS:
                conversion, column_type = CONVERSIONS[name]
                return self.converted(conversion, self.value(argument), column_type)
            case exp.Anonymous(expressions=[argument]) if (name := node.name.lower()) in SCVAL_FORMS:
                part = self.part_of(self._scval(argument), name.removeprefix("to_"))
                return Value(part, "text", type=SCVAL_FORMS[name])
        raise Refusal(f"{node.sql('postgres')[:80]!r} is not among the expressions that a layout may use")

    def _values(self, *nodes: exp.Expr) -> list[Value]:
        return [self.value(node) for node in nodes]

    def _texts(self, *nodes: exp.Expr) -> Iterator[Value]:
        return (self.text(self.value(node)) for node in nodes)

    def _test(self, node: exp.Expr) -> str:
        return self.boolean(self.value(node)).sql

    def _is_free_text(self, column: exp.Column) -> bool:
        """Whether the column may hold any bytes that the chain put there."""
        value = self._columns(column.table, column.name)
        return value.type == "string" or (value.type == "xdr" and isinstance(column.parent, exp.Bracket))

    def _literal(self, node: exp.Literal) -> Value:
        whole, _, fraction = node.this.partition(".")
        if node.is_string or (node.this.isdecimal() and len(whole) < 1000):
            return self.literal(node.this if node.is_string else int(node.this))
        if not (whole + fraction).isdecimal() or len(whole + fraction) > 18:
            raise Refusal(f"write {node.this[:80]} out in digits")
        return Value(f"cast('{node.this}' as decimal(18, {len(fraction)}))", "decimal", type="literal")

    def _constant_text(self, node: exp.Expr) -> str:
        if not (isinstance(constant := self.value(node).constant, str) and constant):
            raise Refusal(f"{node.sql('postgres')[:80]} must be some text in quotes")
        return constant

    def _constant_number(self, node: exp.Expr, least: int) -> int:
        constant = self.value(node).constant
        if type(constant) is not int or not least <= constant <= 10_000:
            raise Refusal(f"{node.sql('postgres')[:80]} must be a number from {least} to 10000")
        return constant

    def _at_least(self, node: exp.Expr, least: int) -> str:
        value = self.integer(self.value(node))
        if value.width != "small" or value.span.start < least:
            raise Refusal(f"{node.sql('postgres')[:80]} could be below {least}. Use greatest({least}, ...)")
        return value.sql

    def _membership(self, tested: Value, *choices: Value) -> str:
        for choice in choices:
            require_possible(tested, choice)
        tested, *alike = self.alike(tested, *choices)
        is_simple = tested.kind == "text" or {value.width for value in (tested, *alike)} == {"small"}
        if is_simple and all(value.constant is not None for value in alike):
            listed = f"{tested.sql} in ({', '.join(value.sql for value in alike)})"
            # ClickHouse may say false for a null.
            return (
                f"if({tested.sql} is null, null, {listed})" if self.dialect.name == "clickhouse" else listed
            )
        return " or ".join(self.compared("=", tested, choice).sql for choice in alike)

    def _like(self, node: exp.Expr, escape: str) -> Value:
        (tested,), pattern = self._texts(node.this), ""
        letters = iter(self._constant_text(node.expression))
        for letter in letters:
            literal = next(letters, escape) if letter == escape else letter if letter == "\\" else None
            pattern += letter if literal is None else "\\" * (literal in "%_\\") + literal
        if isinstance(node, exp.ILike):
            tested, pattern = Value(self.form("lower", tested), "text"), pattern.lower()
        sql = self.form("like", tested, self.dialect.text(pattern))
        return Value(f"(not {sql})" if node.args.get("negate") else sql, "boolean")

    def _bits(self, node: exp.Expr, value: Value) -> Value:
        """As in two's complement, which rounds down where div rounds towards zero."""
        if isinstance(node, exp.BitwiseAnd):
            mask = self.value(node.expression).constant
            if type(mask) is not int or mask < 0 or mask & (mask + 1):
                raise Refusal("& takes a mask of low bits, such as 4095")
            unit = self.literal(mask + 1)
            steps = (("%", unit), ("+", unit), ("%", unit))
            return reduce(lambda result, step: self.calculated(step[0], result, step[1]), steps, value)
        unit = self.literal(2 ** self._constant_number(node.expression, 0))
        if isinstance(node, exp.BitwiseLeftShift):
            return self.calculated("*", value, unit)
        is_short = self.compared("<", self.calculated("%", value, unit), self.literal(0))
        return self.calculated("-", self.calculated("div", value, unit), is_short)

    def _case(self, node: exp.Case) -> Value:
        arms: list[exp.If] = node.args["ifs"]
        subject = node.this and self.value(node.this)
        tests = (
            self.compared("=", subject, self.value(arm.this)).sql if subject else self._test(arm.this)
            for arm in arms
        )
        template = "".join(f"when {_as_template(test)} then {{}} " for test in tests)
        results = [arm.args["true"] for arm in arms]
        if default := node.args.get("default"):
            template, results = template + "else {} ", [*results, default]
        return self.merged(f"case {template}end", *self._values(*results))

    def _cast(self, value: Value, target: exp.DataType) -> Value:
        """A whole number stays as it is, since a narrower type could only lose it."""
        has_fraction = len(target.expressions) > 1 and target.expressions[1].name != "0"
        is_integer = target.this in exp.DataType.INTEGER_TYPES or target.is_type("decimal", "hugeint")
        if is_integer and not has_fraction and not target.is_type("bit"):
            if value.kind == "decimal" and target.is_type("decimal"):
                return value
            return self.integer(value, "small" if target.this in _64_BITS else "huge")
        if target.is_type("boolean"):
            return self.boolean(value)
        if target.this in exp.DataType.TEXT_TYPES and not target.expressions:
            return self.text(value)
        if target.is_type("json", "jsonb") and value.kind in ("text", "json"):
            return value
        if target.is_type("timestamp", "timestamptz") and value.kind in ("text", "timestamp"):
            return self.alike(value, Value("", "timestamp"))[0]
        raise Refusal(f"a cast from {value.kind} to {target.sql('postgres')} is not exact on every engine")

    def _step(self, node: exp.Expr) -> int | str:
        step = self.value(node).constant
        if not isinstance(step, int | str) or isinstance(step, bool) or (isinstance(step, int) and step < 0):
            raise Refusal("between [ and ], write a key in quotes, or a position that counts from 0")
        return step

    def _scval(self, node: exp.Expr) -> Value:
        if isinstance(node, exp.Column) and node.name == "topics":
            node = exp.column("topics_xdr")
        value = self.value(node)
        if value.kind != "scval" and value.type != "xdr":
            raise Refusal(f"{node.sql('postgres')[:80]} is not a contract's value")
        return replace(value, kind="scval", type=None)

    def _inside(self, node: exp.Expr, steps: list[Any], as_text: bool) -> Value:
        """A part of a contract's value on the decoded side, or of JSON on either side."""
        value = self.value(node)
        if value.kind == "scval" or value.type == "xdr" or (value.type == "array" and node.name == "topics"):
            value = self._scval(node)
            value = replace(value, path=(*value.path, *steps))
            return self.text(value) if as_text else value
        if as_text and value.kind in ("text", "json") and (member := self._members(node, steps)):
            return Value(member, "text")
        if self.dialect.name == "duckdb":
            keys = (f"[{step}]" if isinstance(step, int) else f".{json.dumps(step)}" for step in steps)
            path = self.dialect.text("$" + "".join(keys))
        elif self.dialect.name == "postgres":
            path = ", ".join(self.dialect.text(str(step)) for step in steps)
        else:
            path = ", ".join(
                str(step + 1) if isinstance(step, int) else self.dialect.text(step) for step in steps
            )
        document = self.json(value).sql
        document = document if value.type == "jsonb" else self.exact_json(document)
        member = self.form("json_text" if as_text else "json_member", document, path)
        return Value(member, "text") if as_text else Value(member, "json", type="jsonb")

    def exact_json(self, document: str) -> str:
        """DuckDB and ClickHouse read a fraction as a float. Where that could change one, all are quoted."""
        if self.dialect.name == "postgres":
            return document
        text, mark, form = self.dialect.text, self.form("character", 1), self.form
        document = form("text", document)
        marked = form(
            "substituted",
            document,
            text(_STRING_OR_FRACTION),
            f" || {mark} || ".join(map(text, (r"\1", r"\2", ""))),
        )
        quoted = f"replace(replace({marked}, {mark} || {mark}, ''), {mark}, '\"')"
        return (
            f"case when {form('matches', document, text(_LONG_FRACTION))} then {quoted} else {document} end"
        )

    def json(self, value: Value) -> Value:
        if value.kind == "array":
            return Value(self.form("json_of_nested", value), "json")
        if value.kind not in ("text", "json"):
            raise Refusal(f"a value of type {value.type or value.kind} is not JSON")
        if value.type != "jsonb" and "json_of_text" in self.dialect.forms:
            return Value(self.form("json_of_text", value), "json")
        return Value(f"nullif({value.sql}, '')", "json") if value.kind == "text" else value

    def _encoded(self, value: Value, form: str) -> Value:
        if value.kind == "bytes":
            return Value(self.form(form, value), "text")
        if value.type not in ("hex", "hash"):
            raise Refusal("encode takes bytes, or a decoded hash or hex value")
        return value if form == "hex" else self.converted("hex_as_base64", value)


def _as_template(sql: str) -> str:
    return sql.replace("{", "{{").replace("}", "}}")
