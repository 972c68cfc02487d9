"""Random expressions, each with a Python function that gives the exact value that it has in Postgres."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from hashlib import md5
from math import trunc
from typing import NamedTuple

from layouts.databases import as_text

BOUNDARIES = sorted(
    {
        sign * edge + step
        for edge in [
            0,
            7,
            10**18,
            10**38,
            *(2**bits for bits in (7, 8, 15, 16, 31, 32, 53, 63, 64, 127, 128, 255, 256)),
        ]
        for sign in (1, -1)
        for step in (-1, 0, 1)
    }
)
TEXTS = [
    *("", " ", "a", "A", "ab", " a b ", "a,b,,c", "abab", "10", "9", "true", "null", "NULL", "\\N"),
    *(
        "é",
        "É€😀x",
        "e\u0301",
        "'",
        "it's",
        '"',
        "\\",
        "a\\",
        "\\x41",
        "%",
        "_",
        "a%b",
        "{0}",
        "{{ 1 }}",
        "{p1:String}",
    ),
    *(
        "$1",
        "?",
        "%s",
        "--",
        "/*",
        "a\nb",
        "a \n b",
        "\t",
        "\r\n",
        "\x1b0",
        "\x1e",
        "\x1f",
        "\u2028",
        "x y" * 60,
    ),
]
COMPARISONS = {
    **{"=": operator.eq, "<>": operator.ne, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


class Term(NamedTuple):
    text: str
    value: Callable


def term(template, function, *parts, takes_nulls=False):
    def value(row):
        given = [part.value(row) for part in parts]
        return function(*given) if takes_nulls or None not in given else None

    return Term(template.format(*(part.text for part in parts)), value)


def constant(value):
    text = "'" + value.replace("'", "''") + "'" if isinstance(value, str) else as_text(value)
    return Term("null" if value is None else f"({text})" if text[0] == "-" else text, lambda row: value)


def divided(one, other):
    return trunc(Fraction(one, other)) if other else None


def remainder(one, other):
    return one - other * divided(one, other) if other else None


def present(*values):
    return [value for value in values if value is not None]


def every(*truths):
    return False if False in truths else None if None in truths else True


def some(*truths):
    return True if True in truths else None if None in truths else False


def like(text, pattern):
    letters = re.findall(r"\\.|.", pattern, re.DOTALL)
    parts = ({"%": ".*", "_": "."}.get(letter) or re.escape(letter[-1]) for letter in letters)
    return bool(re.fullmatch("".join(parts), text, re.DOTALL))


class Expressions:
    """`columns` has names under `integer`, `text`, `boolean` and `digits`, which is a number as text."""

    def __init__(self, random, columns):
        self.random, self.columns = random, columns

    def any(self):
        return self.of(
            self.random.choice(["integer", "integer", "text", "boolean"]), self.random.randint(1, 3)
        )

    def of(self, kind, depth):
        if depth <= 0:
            return self._leaf(kind)
        forms = [*getattr(self, f"_{kind}")(), *self._choices(kind)]
        template, function, *parts = self.random.choice(forms)
        takes_nulls = template.startswith("?")
        parts = [
            self.of(it, depth - self.random.randint(1, 2)) if isinstance(it, str) else it for it in parts
        ]
        return term(template.lstrip("?"), function, *parts, takes_nulls=takes_nulls)

    def _leaf(self, kind):
        choice = self.random.random()
        if choice < 0.7 or kind == "digits":
            name = self.random.choice(self.columns[kind])
            return Term(name, lambda row: row[name])
        values = {"integer": self.random.choice([BOUNDARIES, range(-12, 13)]), "text": TEXTS}
        return constant(None if choice > 0.98 else self.random.choice(values.get(kind, [True, False])))

    def _one_of(self, *values):
        return constant(self.random.choice(values))

    def _choices(self, kind):
        """A template that starts with ? has a function that takes nulls."""
        yield "?coalesce({}, {})", lambda *both: [*present(*both), None][0], kind, kind
        yield "?nullif({}, {})", lambda one, other: None if one == other else one, kind, kind
        yield "?case when {} then {} else {} end", lambda test, a, b: a if test else b, "boolean", kind, kind
        yield (
            "?case {} when {} then {} end",
            lambda one, other, result: result if one == other and one is not None else None,
            *("integer", "integer", kind),
        )

    def _integer(self):
        for _ in range(3):
            yield "({} + {})", operator.add, "integer", "integer"
            yield "({} - {})", operator.sub, "integer", "integer"
            yield "({} * {})", operator.mul, "integer", "integer"
            yield "div({}, {})", divided, "integer", "integer"
            yield "({} % {})", remainder, "integer", "integer"
        yield "mod({}, {})", remainder, "integer", "integer"
        yield "({} - {} * {} + {})", lambda a, b, c, d: a - b * c + d, *["integer"] * 4
        yield "(- {})", operator.neg, "integer"
        yield "abs({})", abs, "integer"
        yield "({} << {})", operator.lshift, "integer", self._one_of(0, 1, 12, 32, 64, 130)
        yield "({} >> {})", operator.rshift, "integer", self._one_of(0, 1, 12, 32, 64, 130)
        yield "({} & {})", operator.and_, "integer", self._one_of(0, 1, 4095, 2**63 - 1, 2**64 - 1)
        yield "?least({}, {})", lambda *both: min(present(*both), default=None), "integer", "integer"
        yield "?greatest({}, {})", lambda *both: max(present(*both), default=None), "integer", "integer"
        yield "cast({} as numeric)", int, "integer"
        yield "cast({} as numeric)", int, self._leaf("digits")
        yield "({} + {})", lambda digits, number: int(digits) + number, self._leaf("digits"), "integer"
        yield "cast({} as integer)", int, "boolean"
        yield "length({})", len, "text"
        yield "strpos({}, {})", lambda text, part: text.find(part) + 1, "text", "text"

    def _text(self):
        size, letters = self._one_of(1, 2, 5), self._one_of("a", "ab", " ", "\\", "'")
        yield "({} || {})", operator.add, "text", "text"
        yield "({} || {})", lambda text, number: f"{text}{number}", "text", "integer"
        yield (
            "?concat({}, {}, {})",
            lambda *all: "".join(map(as_text, present(*all))),
            "text",
            "integer",
            "text",
        )
        yield "cast({} as text)", as_text, "integer"
        yield "({})::text", as_text, "boolean"
        yield "lower({})", str.lower, "text"
        yield "upper({})", str.upper, "text"
        yield "md5({})", lambda text: md5(text.encode()).hexdigest(), "text"
        yield (
            "replace({}, {}, {})",
            lambda text, old, new: text.replace(old, new) if old else text,
            *["text"] * 3,
        )
        yield "left({}, {})", lambda text, n: text[:n], "text", self._one_of(0, 1, 3)
        yield "right({}, {})", lambda text, n: text[-n:] if n else "", "text", self._one_of(0, 1, 3)
        yield "substr({}, {})", lambda text, n: text[n - 1 :], "text", size
        yield (
            "substring({} from {} for {})",
            lambda text, n, m: text[n - 1 :][:m],
            "text",
            size,
            self._one_of(0, 2),
        )
        yield (
            "split_part({}, {}, {})",
            lambda text, by, n: [*text.split(by), *[""] * n][n - 1],
            "text",
            letters,
            size,
        )
        yield "trim({})", lambda text: text.strip(" "), "text"
        yield "ltrim({}, {})", str.lstrip, "text", letters
        yield "rtrim({}, {})", str.rstrip, "text", letters
        yield (
            "lpad({}, {}, {})",
            lambda text, n, pad: (pad * n)[: max(n - len(text), 0)] + text[:n],
            "text",
            size,
            letters,
        )
        yield "rpad({}, {}, {})", lambda text, n, pad: (text + pad * n)[:n], "text", size, letters

    def _boolean(self):
        for kind in ("integer", "integer", "text", "boolean"):
            sign, compare = self.random.choice(list(COMPARISONS.items()))
            yield f"({{}} {sign} {{}})", compare, kind, kind
        kind = self.random.choice(["integer", "text", "boolean"])

        def among(one, *others):
            return some(*(None if None in (one, other) else one == other for other in others))

        def between(one, low, high):
            return every(
                *(None if None in pair else pair[0] <= pair[1] for pair in [(low, one), (one, high)])
            )

        def negated(function):
            return lambda *values: {True: False, False: True}.get(function(*values))

        yield "?({} in ({}, {}))", among, kind, kind, kind
        yield "?({} not in ({}, {}))", negated(among), kind, kind, kind
        yield "?({} between {} and {})", between, kind, kind, kind
        yield "?({} not between {} and {})", negated(between), kind, kind, kind
        yield "?({} is null)", lambda one: one is None, kind
        yield "?({} is not null)", lambda one: one is not None, kind
        yield "?({} is distinct from {})", operator.ne, kind, kind
        yield "?({} is not distinct from {})", operator.eq, kind, kind
        yield "?({} is true)", lambda one: one is True, "boolean"
        yield "?({} is not false)", lambda one: one is not False, "boolean"
        yield "(not {})", operator.not_, "boolean"
        yield "?({} or {} and {})", lambda a, b, c: some(a, every(b, c)), *["boolean"] * 3
        yield "?({} and not {})", lambda a, b: every(a, negated(lambda: b)()), "boolean", "boolean"
        yield "({} = 'true')", bool, "boolean"
        yield "({} = 'False')", operator.not_, "boolean"
        yield "cast({} as boolean)", bool, "integer"
        yield "starts_with({}, {})", str.startswith, "text", "text"
        pattern = self._one_of("a%", "%b", "_", "a_b", "%\\%%", "\\_", "%\\\\", "%'%", "_€_x", "%.%")
        yield "({} like {})", like, "text", pattern
        yield "({} not ilike {})", lambda text, it: not like(text.lower(), it), "text", pattern
