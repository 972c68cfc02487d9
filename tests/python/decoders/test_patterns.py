"""Each kind of pattern, declared in a plug-in as the body of an event named `e`."""

import pytest
from stellar_sdk import MuxedAccount, StrKey, scval

from decoders.harness import decode, is_recognized
from fixtures.values import (
    ALICE,
    BOB,
    VOID,
    address,
    binary,
    boolean,
    i128,
    string,
    struct,
    symbol,
    u32,
    u64,
    u256,
    vec,
)

A, B = address(ALICE), address(BOB)
MUXED, POOL = MuxedAccount(ALICE, 7).account_muxed, StrKey.encode_liquidity_pool(bytes(32))
ONE, TWO = u32(1), u32(2)


@pytest.fixture
def read(plugin):
    def run(pattern, body, topics=(), topic_patterns=""):
        plugin(f'S = Source("s", "", [event("e", {topic_patterns} body={pattern}, rows="r")])')
        rows = decode("s", "contract", [symbol("e"), *topics], body)
        return [{key: cell for key, cell in row.items() if key not in ("kind", "event_name")} for row in rows]

    return run


@pytest.mark.parametrize(
    ("pattern", "body", "rows"),
    [
        ("u256('a')", u256(2**256 - 1), [{"a": str(2**256 - 1)}]),
        ("[joined(address('a'))]", vec(address(MUXED), address(POOL)), [{"a": f"{MUXED},{POOL}"}]),
        (
            "[seconds('a'), seconds('b'), milliseconds('c')]",
            vec(u64(5), u64(0), u64(5)),
            [{"a": "5000", "b": "0", "c": "5"}],
        ),
        ("timepoint('a')", scval.to_timepoint(5), [{"a": "5000"}]),
        ("[binary('a'), boolean('b')]", vec(binary(b"\xab"), boolean(True)), [{"a": "ab", "b": "true"}]),
        (
            "[string('a'), u32('b')]",
            vec(string(b"'\"\xc3\xa9\0\xff"), ONE),
            [{"a": "'\"é\U0010ff00\U0010ffff", "b": "1"}],
        ),
        ("[joined(string('a'))]", vec(string("é"), string("x"), string("ü")), [{"a": "é,x,ü"}]),
        ("{'a': {'b': [u32, u32('c')]}}", struct(a=struct(b=vec(ONE, TWO)), z=VOID), [{"c": "2"}]),
        ("{'a': optional(u32), 'b': optional(u32), 'c': optional(u32)}", struct(b=VOID, c=ONE), [{"c": "1"}]),
        ("[u32('a') | void, optional(u32('b')), optional(u32('c'))]", vec(VOID, ONE), [{"b": "1"}]),
        ("[optional(u32('a')), ...]", vec(), [{}]),
        ("[optional(u32('a')), ...]", vec(ONE, TWO, A), [{"a": "1"}]),
        ("either([u32('a'), address], [u32('b'), u32])", vec(ONE, TWO), [{"b": "1"}]),
        ("either([each([u32('a'), address])], anything)", vec(vec(ONE, A), vec(ONE, TWO)), [{}]),
        (
            "[address('a'), [each(u32('b'))]]",
            vec(A, vec(ONE, TWO)),
            [{"a": ALICE, "b": "1"}, {"a": ALICE, "b": "2", "item": 1}],
        ),
        ("[each(u32('a'))]", vec(), []),
        ("[each(optional(u32('a')))]", vec(VOID, TWO), [{}, {"a": "2", "item": 1}]),
        ("[each([joined(u32('a'))])]", vec(vec(ONE, TWO), vec(ONE)), [{"a": "1,2"}, {"a": "1", "item": 1}]),
        (
            "[each(u32('a'))]",
            vec(*map(u32, range(1, 601))),
            [{"a": "1"}] + [{"a": str(n + 1), "item": n} for n in range(1, 600)],
        ),
        (
            "[each(string('a'))]",
            vec(*[string("é")] * 40),
            [{"a": "é"}] + [{"a": "é", "item": n} for n in range(1, 40)],
        ),
        ("map_of(address('a'), u32('b'))", scval.to_map({A: ONE}), [{"a": ALICE, "b": "1"}]),
        ("packed({'a': u32})", binary(struct(a=ONE).to_xdr_bytes()), [{"a": "1"}]),
        ("[symbols('x', 'y')('a')]", vec(symbol("y")), [{"a": "y"}]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_body_that_fits_gives_its_columns(read, pattern, body, rows):
    assert read(pattern, body) == rows


@pytest.mark.parametrize(
    ("pattern", "body", "complaint"),
    [
        ("[i128]", vec(ONE), "body[0] is u32, not i128"),
        ("[u32, u32]", vec(ONE), "body[1] is missing"),
        ("[u32]", vec(ONE, TWO), "body has more than 1 elements"),
        ("[u32 | void]", vec(A), "body[0] is address, not void or u32"),
        ("{'a': {'b': u32}}", struct(a=struct(c=ONE)), "body.a.b is missing"),
        ("{'a': u32}", scval.to_map({string("a"): ONE}), "body.a is missing"),
        ("{'a': optional(u32)}", struct(a=A), "body.a is address, not void or u32"),
        ("either({'a': i128}, i128)", struct(a=ONE), "body.a is u32, not i128"),
        ("[each(u32('a'))]", vec(ONE, A), "body[*] is address, not u32"),
        ("[u32, joined(u32, at_least=2)]", vec(ONE, TWO), "body has fewer than 3 elements"),
        (
            "[[each(u32)], [each(u32)]]",
            vec(vec(ONE), vec()),
            "body[1] has a different number of items than the list beside it",
        ),
        ("map_of(address, u32)", struct(a=ONE), "body[*] is symbol, not address"),
        ("packed(u32)", binary(ONE.to_xdr_bytes() + bytes(4)), "body holds no valid XDR value"),
        ("packed(u32)", binary(b""), "body holds no valid XDR value"),
        ("['x']", vec(symbol("xx")), "body[0] is not 'x'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_body_of_the_right_type_that_does_not_fit_is_one_problem(read, pattern, body, complaint):
    assert read(pattern, body) == [{"problem": f"It does not fit its declaration: {complaint}."}]


@pytest.mark.parametrize(
    ("patterns", "topics", "is_routed"),
    [
        ("address,", [], False),
        ("address,", [A, B], False),
        ("address,", [ONE], False),
        ("optional(address),", [], True),
        ("optional(address),", [A, B], False),
        ("address, ...,", [A, ONE, B], True),
        ("joined(address, at_least=1),", [], False),
        ("joined(address, at_least=1),", [A, ONE], False),
        ("either('x', 'y'),", [symbol("y")], True),
        ("either('x', 'y'),", [symbol("z")], False),
        ("'x',", [string("x")], False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_decoding_and_recognition_agree_on_topics(read, patterns, topics, is_routed):
    assert read("i128", i128(1), topics, patterns) == ([{}] if is_routed else [])
    assert is_recognized("s", "contract", [symbol("e"), *topics], i128(1)) == is_routed


def test_literal_that_is_no_part_of_the_shape_is_checked_while_decoding(read):
    rows = read("void", VOID, [A, symbol("y")], "address, 'x',")
    assert rows == [{"problem": "It does not fit its declaration: topics[2] is not 'x'."}]


def test_one_event_can_give_a_row_and_an_announcement(plugin):
    plugin(
        'S = Source("s", "", [event("e", body=address("a"), rows="r", constants={"c": "é"},'
        ' announces=Child("a", "pool"))])'
    )
    assert decode("s", "contract", [symbol("e")], A) == [
        {"kind": "r", "event_name": "e", "a": ALICE, "c": "é"},
        {"kind": "announcement", "contract_id": ALICE, "role": "pool"},
    ]
