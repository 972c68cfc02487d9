"""Whole-number arithmetic that is exact at any width.

Each value carries the span in which it must lie. An operation runs in the narrowest type that holds its
operands and any result, so nothing can overflow. Past the engine's widest type it runs in a UDF.
"""

import operator
from dataclasses import replace

from stellar_completeness.layouts.sql.constants import require_possible
from stellar_completeness.layouts.sql.parsing import Refusal
from stellar_completeness.layouts.sql.values import WIDTHS, Value, Values, Width

MAX_BITS = 4096
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Arithmetic(Values):
    def calculated(self, sign: str, left: Value, right: Value) -> Value:
        """`sign` is +, -, *, div or %. Division rounds towards zero, and by zero gives null."""
        if "decimal" in (left.kind, right.kind) and sign in _OPERATIONS:
            return self._with_decimal(sign, left, right)
        one, other = self.integer(left), self.integer(right)
        span = _span(sign, one.span, other.span)
        if max(-span.start, span.stop).bit_length() > MAX_BITS:
            raise Refusal(f"its result could have more than {MAX_BITS} bits")
        # The quotient counts for % too, since engines work it out on the way.
        quotient = _span("div", one.span, other.span) if sign == "%" else span
        width = widest(one.width, other.width, self.width_of(span), self.width_of(quotient))
        if width == "wide":
            sql = self.udf("calculate", sign, self.text(one), self.text(other))
        else:
            sql = self._native(sign, self.in_width(one, width), other, width)
        column_type = "timed" if {left.type, right.type} & {"time", "timed"} else None
        return self.in_width(Value(sql, "integer", span, width, True, type=column_type), self.width_of(span))

    def compared(self, sign: str, left: Value, right: Value) -> Value:
        if sign in ("=", "<>"):
            require_possible(left, right)
            require_possible(right, left)
        one, other = self.alike(left, right)
        if "wide" in (one.width, other.width):
            if sign not in ("=", "<>"):
                order = self.udf("calculate", "compare", self.text(one), self.text(other))
                return Value(f"({self.form('small', order)} {sign} 0)", "boolean")
            one, other = self.text(one), self.text(other)
        elif any("decimal" in (value.type or "") for value in (one, other) if value.kind == "integer"):
            # Left to themselves, engines compare as decimals, which hold less.
            one, other = (self.in_width(it, it.width) if it.kind == "integer" else it for it in (one, other))
        first = self.form("ordered", one) if one.kind == "text" and sign not in ("=", "<>") else one.sql
        return Value(f"({first} {sign} {other.sql})", "boolean")

    def merged(self, template: str, *values: Value) -> Value:
        """One of several values, chosen by SQL in which `{}` stands for each in turn."""
        if all(value.kind == "null" for value in values):
            return values[0]
        # A word beside a number is no comparison, so here both are text.
        has_word = any(isinstance(value.constant, str) and not _is_number(value.constant) for value in values)
        is_text = has_word and any(value.kind == "integer" for value in values)
        choices = [self.text(value) for value in values] if is_text else self.alike(*values)
        present = [choice for value, choice in zip(values, choices, strict=True) if value.kind != "null"]
        kinds = {choice.kind for choice in present}
        scales = [choice.type for choice in present if choice.kind == "decimal"]
        if self.dialect.name != "postgres" and len(scales) > 1 and (len(set(scales)) > 1 or None in scales):
            raise Refusal("a choice between decimals of different scales may be rounded")
        types = {choice.type for choice in present if choice.constant is None} - {"literal"}
        result = Value("", max(kinds, key=("integer", "decimal", "float", *kinds).index))
        if "string" in types or len(types) == 1:
            result = replace(result, type="string" if "string" in types else types.pop())
        if result.kind == "integer":
            span = range(min(item.span.start for item in present), max(item.span.stop for item in present))
            width = widest(*(choice.width for choice in choices))
            if width != "small" or self.dialect.name == "clickhouse":
                choices = [self.in_width(choice, width) for choice in choices]
            result = replace(result, span=span, width=width, is_cast=all(item.is_cast for item in choices))
        return replace(result, sql=template.format(*(choice.sql for choice in choices)))

    def _native(self, sign: str, one: Value, other: Value, width: Width) -> str:
        is_plain = other.constant is not None and not other.is_cast
        second = other.sql if is_plain else self.in_width(other, width).sql
        if sign in ("div", "%") and (0 in other.span or other.constant is None):
            second = f"nullif({second}, 0)"
        if sign != "div":
            return f"({one.sql} {sign} {second})"
        return self.form(f"{width}_div" if f"{width}_div" in self.dialect.forms else "div", one, second)

    def _with_decimal(self, sign: str, left: Value, right: Value) -> Value:
        """DuckDB and Postgres stop where a decimal would overflow. ClickHouse may not."""
        one, other = self.alike(left, right)
        if self.dialect.name != "postgres" and sign == "*" and "decimal" == one.kind == other.kind:
            raise Refusal("the product of two decimals may be rounded")
        if self.dialect.name == "clickhouse" or "float" in (one.kind, other.kind):
            raise Refusal("this arithmetic on a decimal may not be exact. Use `decimals` to scale a column")
        return Value(f"({one.sql} {sign} {other.sql})", "decimal")


def widest(*widths: Width) -> Width:
    return max(widths, key=WIDTHS.index)


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and text == str(int(text))


def _span(sign: str, one: range, other: range) -> range:
    low, high = one.start, one.stop - 1
    if sign in _OPERATIONS:
        ends = [_OPERATIONS[sign](a, b) for a in (low, high) for b in (other.start, other.stop - 1)]
    elif sign == "%":
        limit = max(abs(other.start), abs(other.stop - 1), 1) - 1
        ends = [0, max(low, -limit), min(high, limit)]
    else:
        divisor = max(other.start, 1)
        ends = [0, -(-low // divisor), high // divisor, *((-low, -high) if other.start < 0 else ())]
        ends += [low // divisor, -(-high // divisor)]
    return range(min(ends), max(ends) + 1)
