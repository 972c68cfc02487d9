"""Random expressions over random rows give Python's exact result on every engine, or are refused.

For a longer search, set EXPRESSION_SEEDS to a number of seeds.
"""

import os
from random import Random

import pytest

from layouts.databases import as_text, with_decoded
from layouts.random_expressions import BOUNDARIES, TEXTS, Expressions
from stellar_completeness.layouts.readings import Reading
from stellar_completeness.layouts.sql.dialects import wrapped
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.parsing import Refusal

pytestmark = [
    pytest.mark.xdist_group("expressions"),
    pytest.mark.parametrize("seed", range(int(os.environ.get("EXPRESSION_SEEDS", 1)))),
]
EXPRESSION_COUNT, ROW_COUNT, PER_SELECT = 200, 30, 25


def signed(bits):
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1))


def digits(count):
    return range(1 - 10**count, 10**count)


DECODED = {"int64": signed(64), "integer": signed(128), "wide_integer": range(-(2**255), 2**256)}
SERVED = {
    "duckdb": {
        **{
            f"{size}int": signed(bits)
            for size, bits in {"tiny": 8, "small": 16, "big": 64, "huge": 128}.items()
        },
        **{f"u{size}int": range(2**bits) for size, bits in {"tiny": 8, "big": 64, "huge": 128}.items()},
        **{"integer": signed(32), "uinteger": range(2**32), "bignum": signed(258)},
        **{f"decimal({count}, 0)": digits(count) for count in (9, 18, 38)},
    },
    "postgres": {
        **{"smallint": signed(16), "integer": signed(32), "bigint": signed(64), "numeric": signed(258)},
        **{f"numeric({count}, 0)": digits(count) for count in (18, 39, 78)},
    },
    "clickhouse": {
        **{f"Int{bits}": signed(bits) for bits in (8, 32, 64, 128, 256)},
        **{f"UInt{bits}": range(2**bits) for bits in (8, 32, 64, 128, 256)},
        **{f"Decimal({count}, 0)": digits(count) for count in (9, 18, 38, 76)},
    },
}
OTHERS = {
    "from": ("text", TEXTS),
    "txHash": ("text", TEXTS),
    "order": ("boolean", [True, False]),
    "is_set": ("boolean", [True, False]),
    "amount_text": (
        "digits",
        [str(number) for number in BOUNDARIES if number in signed(128)] + ["007", "+5"],
    ),
}


def random_table(random, spans):
    """By name, each column's kind, its type if it is an integer, and its values."""
    columns = {name: (kind, None, values) for name, (kind, values) in OTHERS.items()}
    for number, (column_type, span) in enumerate(spans.items()):
        values = [value for value in BOUNDARIES if value in span]
        likely = [span.start, span.stop - 1, 0, 1, 3, *[-1, -7] * (span.start < 0)]
        columns[f"number_{number}"] = ("integer", column_type, values + likely * (len(values) // 6))
    rows = [
        {name: None if random.random() < 0.1 else random.choice(it[2]) for name, it in columns.items()}
        for _ in range(ROW_COUNT)
    ]
    names = {kind: [name for name in columns if columns[name][0] == kind] for kind, _, _ in columns.values()}
    expressions = Expressions(random, names)
    return columns, rows, [expressions.any() for _ in range(EXPRESSION_COUNT)]


def check(database, compiler, terms, rows, select, most_refused):
    compiled = []
    for term in terms:
        try:
            compiled.append((term, compiler.text(compiler.compile(term.text)).sql))
        except Refusal:
            continue
    assert len(compiled) >= len(terms) * (1 - most_refused)

    def mistakes(some):
        statement = select({f"result_{number}": sql for number, (_, sql) in enumerate(some)})
        # As the models place it.
        statement = "\n    ".join(statement.splitlines())
        try:
            answers = database.ask(statement)
        except Exception as error:
            if len(some) > 1:
                return [mistake for one in some for mistake in mistakes([one])]
            return [f"{some[0][0].text!r}: {str(error)[:400]!r}"]
        wrong = {}
        for row, answer in zip(rows, answers, strict=True):
            for (term, _), got in zip(some, answer, strict=True):
                if got != (wanted := as_text(term.value(row))):
                    read = {name: value for name, value in row.items() if name in term.text}
                    wrong[term.text] = f"{term.text!r} gave {got!r} for {wanted!r} on {read}"
        return wrong.values()

    found = [
        it for at in range(0, len(compiled), PER_SELECT) for it in mistakes(compiled[at : at + PER_SELECT])
    ]
    assert not found, "\n".join(sorted(found, key=len)[:10])


def test_decoded_side(database, seed):
    columns, rows, terms = random_table(Random(seed), DECODED)
    declared = {
        name.lower(): it[1] or {"boolean": "boolean"}.get(it[0], "string") for name, it in columns.items()
    }
    decoded = database.decoded(declared, [row.values() for row in rows])

    def select(named):
        listed = ",\n".join(wrapped(f"{sql} as {name}") for name, sql in named.items())
        return with_decoded(decoded, f"select {listed} from {decoded.name} order by ledger_sequence")

    check(database, Compiler(decoded.dialect, decoded.column), terms, rows, select, most_refused=0.1)


@pytest.mark.parametrize("has_udfs", [True, False], ids=["beside our UDFs", "with nothing installed"])
def test_served_side(database, seed, has_udfs):
    columns, rows, terms = random_table(Random(f"{seed} {has_udfs}"), SERVED[database.name])
    types = {name: it[1] or {"boolean": "boolean"}.get(it[0], "text") for name, it in columns.items()}
    if database.name == "clickhouse":
        has_null = {name for row in rows for name, value in row.items() if value is None}
        types = {name: f"Nullable({kind})" if name in has_null else kind for name, kind in types.items()}
    database.create("random_rows", types, [row.values() for row in rows])
    reading = Reading(database.served("random_rows", has_udfs=has_udfs), "random_rows", "here", {})

    def select(named):
        return f"{reading.select(named)} order by ledger"

    most_refused = 0.1 if has_udfs or database.name == "postgres" else 0.5
    check(database, reading.compiler, terms, rows, select, most_refused)
