"""A served row has the text of an expected row only if it has the same values, on every engine."""

import json
from decimal import Decimal
from itertools import product

import pytest

from fixtures.values import i128, string, struct, vec
from layouts.databases import with_decoded
from layouts.random_expressions import BOUNDARIES, TEXTS
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Table
from stellar_completeness.layouts.targets import Target

pytestmark = pytest.mark.xdist_group("expressions")
HASH, OTHER = "ab12" * 16, "ab12" * 15 + "ab13"
A, B = "C" + "A" * 55, "C" + "B" * 55
# How the decoders write a NUL, a comma inside an element, and an element that is empty.
NUL, COMMA, EMPTY = "\U0010ff00", "\U0010ff2c", "\U0010ff01"
PARTS = [(2**53 + 1, 'é "quoted" \\'), (2**127 - 1, "null"), (-(2**127), "")]
ENGINE_TYPES = {
    "duckdb": {"bytes": "blob", "wide": "bignum", "texts": "text[]", "document": "json"},
    "postgres": {"bytes": "bytea", "wide": "numeric", "texts": "text[]", "document": "json"},
    "clickhouse": {"texts": "Array(Nullable(String))", "wide": "Int256", "bytes": "text", "document": "text"},
}


def texts_of(database, declared, chain_rows, served_types, served_rows, **table):
    types = {name: ENGINE_TYPES[database.name].get(kind, kind) for name, kind in served_types.items()}
    if database.name == "clickhouse":
        types = {name: kind if "Array" in kind else f"Nullable({kind})" for name, kind in types.items()}
    database.create("rows_served", types, served_rows)
    rows = database.decoded(declared, chain_rows)
    layout = Table(**{"source": "random", "columns": dict(zip(types, declared, strict=False)), **table})
    target = Target("mine", "rows_served", layout, rows)
    target.read(database.served("rows_served"), None)
    target.note()
    sql = target.compiled(is_gated=False)
    expected = (
        f"select {sql['expected_text']} from ({sql['expected_sql']}) as it order by row_ledger_sequence"
    )
    served = f"select {sql['served_text']} from ({sql['served_sql']}) as it order by row_place"
    return [[text for (text,) in database.ask(select)] for select in (with_decoded(rows, expected), served)]


def assert_matches(database, column_type, served_type, right, wrong, **options):
    """`right` pairs a decoded value with one way to serve it. Each of `wrong` is none of those values."""
    chain = list(dict.fromkeys(value for value, _ in right))
    cases = [*right, *(("no value", value) for value in wrong)]
    expected, served = texts_of(
        database,
        {"decoded_value": column_type},
        [[value] for value in chain],
        {"served_value": served_type},
        [[value] for _, value in cases],
        columns={"served_value": {"expected": "decoded_value", **options}},
    )

    found = [
        ([value for value, own in zip(chain, expected, strict=True) if own == text] or ["no value"], given)
        for (_, given), text in zip(cases, served, strict=True)
    ]
    assert found == [([value], given) for value, given in cases]


def test_a_separator_inside_a_value_is_not_the_end_of_it(database):
    pieces = ["", "a", "\x1f", "\x1e", "\x1b", "\x1b1", "\x1b0", "\x1f\x1e"]
    rows = [[one, other, "a"] for one, other in product(pieces, pieces)] + [
        ["a", "", it] for it in pieces[2:]
    ]
    declared = {"first_text": "string", "second_text": "text", "third_text": "string"}

    expected, served = texts_of(
        database, declared, rows, dict.fromkeys(declared, "text"), rows, key="first_text"
    )

    assert (len(set(expected)), served) == (len(rows), expected)


def test_free_text_is_compared_as_it_stands(database):
    assert_matches(database, "string", "text", [(text, text) for text in TEXTS], ["a ", "AB", "a\r\nb"])


def test_76_integers_are_exact_at_every_width(database):
    fitting = [number for number in BOUNDARIES if -(2**255) <= number < 2**255]
    doubled = [(number, 2 * number + 1) for number in fitting if abs(number) < 2**254]
    malformed = ["7.5", "0x07", "7e0", "- 7", "--7", "7 7", "7.", "٧", "1,7"]  # noqa: RUF001

    assert_matches(database, "wide_integer", "wide", [(it, it) for it in fitting[::2]], fitting[1::2])
    assert_matches(database, "wide_integer", "wide", doubled, [2**129], expected="decoded_value * 2 + 1")
    right = [(2**256 - 1, 2**256 - 1), (7, "7"), (7, "7.000"), (70, "70"), (-7, "-7"), (0, "0"), (None, None)]
    assert_matches(database, "wide_integer", "text", right, [2**256 - 2, *malformed])


def test_a_scaled_amount_is_exact(database):
    right = [(10**30 + 1, f"{10**23}.0000001"), (10**7, "1"), (10**8, "10"), (-5, "-0.0000005"), (0, "0")]

    assert_matches(database, "integer", "decimal(38, 8)", right, [f"{10**23}", "1.00000001"], decimals=7)


def test_66_a_hash_may_have_one_prefix_and_nothing_else(database):
    right = [(HASH, spelled) for spelled in (HASH, HASH.upper(), f"0x{HASH}", f"\\x{HASH}")]
    wrong = [f"xX\\xx{HASH}", f"xx{HASH}", f"0x0x{HASH}", f"{HASH} ", f"0{HASH}", HASH[:-1], HASH[1:], OTHER]

    for column_type in ("hash", "hex"):
        assert_matches(database, column_type, "text", [*right, (None, None)], wrong)
    stored = [(HASH, bytes.fromhex(HASH)), (HASH, HASH.encode())]
    assert_matches(
        database, "hash", "bytes", stored, [bytes.fromhex(OTHER), OTHER.encode(), b"\0" + stored[0][1]]
    )


def test_66_an_array_keeps_its_nulls_and_its_empty_elements(database):
    right = [
        (f"{A},{B}", [A, B]),
        (f"{B},{A}", [B, A]),
        (f"{A}{COMMA}{B}", [f"{A},{B}"]),
        (EMPTY, [""]),
        ("", []),
    ]
    assert_matches(database, "array", "texts", right, [[None, A, B], [A, B, None], [A, "", B], [None], [A]])

    right = [(f"{A},{B}", text) for text in (f"{{{A},{B}}}", f'["{A}", "{B}"]', f"['{A}','{B}']")] + [
        ("", "[]")
    ]
    wrong = [
        f"[NULL, {A}, {B}]",
        f"[, {A}, {B}]",
        f'["{A},{B}"]',
        f'["", "{A}", "{B}"]',
        f"[[{A}], {B}]",
        '[""]',
    ]
    assert_matches(database, "array", "text", right, wrong)


def test_65_booleans_and_times(database):
    right = [(True, "true"), (True, "T"), (True, "1"), (False, "False"), (False, "0"), (None, None)]
    assert_matches(database, "boolean", "text", right, ["2", "null", "tru"])

    kind = "DateTime64(6, 'UTC')" if database.name == "clickhouse" else "timestamp"
    right = [(1_700_000_000_123, "2023-11-14 22:13:20.123"), (0, "1970-01-01 00:00:00"), (None, None)]
    assert_matches(database, "time", kind, right, ["2023-11-14 22:13:20.123001", "2023-11-14 22:13:20"])
    assert_matches(
        database, "time", "bigint", [(1_700_000_000_000, 1_700_000_000)], [1_700_000_000_000, 1_700_000]
    )


def test_89_a_nul_is_not_lost(database):
    assert_matches(
        database,
        "string",
        "text",
        [(f"a{NUL}b", "a\ufffdb" if database.name == "postgres" else "a\0b")],
        ["ab", "a"],
    )
    right = [
        (r'{"memo":"a\u0000b"}', r'{ "memo": "a\u0000b" }'),
        (r'{"memo":"a\\u0000b"}', r'{"memo": "a\\u0000b"}'),
    ]
    right += [('{"b":1,"a":[2]}', '{"a": [2], "b": 1}'), (f'{{"a":{2**64}}}', f'{{"a": {2**64}}}')]
    wrong = ['{"memo": "ab"}', '{"memo": "a"}', '{"a": ["2"], "b": 1}', f'{{"a": {2**64 + 1}}}']
    assert_matches(database, "json", "document", right, wrong)


@pytest.mark.parametrize(
    ("served", "wanted"),
    [
        ("cast(fine * 1000 as bigint)", "1251"),
        ("fine + coarse", "2.501"),
        ("- fine", "-1.251"),
        ("coalesce(nullif(coarse, 1.25), fine)", "1.251"),
        ("greatest(coarse, fine)", "1.251"),
        ("case when fine > 1.25 and coarse = 1.25 and fine <> coarse then fine end", "1.251"),
        ("case when rough = 9007199254740993 then 1 else 2 end", "2"),
    ],
)
def test_a_fraction_is_exact_or_refused(database, served, wanted):
    types = {"coarse": "decimal(38, 2)", "fine": "decimal(18, 3)", "rough": "double precision"}
    columns = {"amount": {"served": served, "expected": "amount", "decimals": 3}}
    chain = [[int(Decimal(wanted) * 1000)]]
    try:
        expected, found = texts_of(
            database, {"amount": "integer"}, chain, types, [["1.25", "1.251", 2**53]], columns=columns
        )
    except UserError as refusal:
        assert "at tables.rows_served.columns.amount: " in str(refusal)
        assert database.name != "postgres" or "rough" in served
    else:
        assert found == expected


@pytest.mark.parametrize(
    ("served", "value", "wanted"),
    [
        ("cast(given as bigint)", "1.5", "a whole number of 64 bits"),
        ("cast(given as bigint)", 2**63, "a whole number of 64 bits"),
        ("cast(given as bigint)", 2**256 + 5, "a whole number of 64 bits"),
        ("given + 1", "native", "a whole number that this engine holds"),
        ("given + 1", "1e3", "a whole number that this engine holds"),
        ("case when given then 1 end", "maybe", "true or false"),
    ],
)
def test_text_that_is_no_number_stops_the_run_at_its_key(database, served, value, wanted):
    columns = {"amount": {"served": served, "expected": "amount"}}

    with pytest.raises(
        Exception, match=f"Layout mine, at tables.rows_served.columns.amount: a value is not {wanted}"
    ):
        texts_of(database, {"amount": "integer"}, [[1]], {"given": "text"}, [["1"], [value]], columns=columns)


@pytest.mark.parametrize("served", ["document", "text"])
def test_a_part_of_a_contracts_value_equals_that_part_of_served_json(database, served):
    values = [struct(amounts=vec(i128(1), i128(amount)), to=string(name)) for amount, name in PARTS]
    documents = [[json.dumps({"amounts": [1, amount], "it's": {"to": name}})] for amount, name in PARTS]
    columns = {
        "amount": {
            "expected": "value.amounts[1] - 1",
            "served": "cast(data -> 'amounts' ->> 1 as numeric) - 1",
        },
        "name": {"expected": "value['to']", "served": "data -> 'it''s' ->> 'to'"},
        "absent": {"expected": "value.memo", "served": "data ->> 'memo'"},
    }

    expected, found = texts_of(
        database,
        {"value": "xdr"},
        [[value.to_xdr()] for value in values],
        {"data": served},
        documents,
        columns=columns,
    )

    assert expected == found == [f"\x1e{amount - 1}\x1f{name}\x1f\x1f" for amount, name in PARTS]


def test_text_is_read_as_a_number_up_to_the_last_one_that_fits(database):
    right = [(2**63 - 1, 2**63 - 1), (-(2**63), -(2**63)), (7, "+007"), (None, "")]

    assert_matches(database, "integer", "text", right, [2**63 - 2], served="cast(served_value as bigint)")


def test_a_fraction_in_served_json_keeps_every_digit(database):
    def document(amount):
        return f'{{"note": "\\": 123456789.5,", "amount": {amount}}}'

    right = [
        (10**17 + 1, document("10000000000.0000001")),
        (1, document("0.0000001")),
        (15, document("0.0000015")),
    ]

    assert_matches(
        database,
        "integer",
        "text",
        right,
        [document("10000000000.0000002")],
        served="served_value ->> 'amount'",
        decimals=7,
    )


def test_concat_ws_skips_nulls_and_a_row_that_is_not_stored_stops_no_run(database):
    columns = {"joined": "concat_ws('--', memo, null, kind)", "customer": "cast(memo as bigint)"}

    expected, served = texts_of(
        database,
        {"memo": "text", "kind": "text"},
        [["7", "mine"], ["no number", "other"]],
        {"joined": "text", "customer": "text"},
        [["7--mine", "7"]],
        columns=columns,
        write_filter="kind = 'mine'",
    )

    assert expected[:1] == served
