import random
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import pyarrow as pa
import pytest
from stellar_sdk import xdr

from decoders.harness import POOL, decode, decode_group, is_recognized, raw, recognize, run
from decoders.test_declared_events import CASES
from fixtures.operations import Atom, Call, Invocation, Trade
from fixtures.values import ALICE, VOID, address, i128, string, struct, symbol, u32, vec
from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED
from stellar_completeness.decoders.shapes import ValueType
from stellar_completeness.udfs import UDFS

A = address(ALICE)
TRADE, AMOUNTS = [symbol("trade"), A, A, A], vec(i128(1), i128(2), i128(3))


def specific(topics, body):
    claims = recognize(topics, body)
    return [(row["source"], row["role"]) for row in claims if row["is_named"] and not row["is_shared"]]


def test_value_types_are_those_of_the_sdk():
    assert all(xdr.SCValType[f"SCV_{member.name}"].value == member for member in ValueType)


@pytest.mark.parametrize(
    ("role", "topics", "body"),
    [
        pytest.param("pool", [symbol("trade_v2"), A, A, A], AMOUNTS, id="new name"),
        pytest.param("pool", [string("trade"), A, A, A], AMOUNTS, id="a String for the Symbol"),
        pytest.param("pool", [*TRADE, A], AMOUNTS, id="one more topic"),
        pytest.param("pool", TRADE[:3], AMOUNTS, id="one topic fewer"),
        pytest.param("pool", [*TRADE[:3], u32(1)], AMOUNTS, id="a topic of another type"),
        pytest.param("pool", TRADE, struct(sold=i128(1)), id="a body of another type"),
        pytest.param("router", TRADE, AMOUNTS, id="another role"),
        pytest.param("pool", [], AMOUNTS, id="no topics"),
    ],
)
def test_changed_shape_is_unrecognized_and_gives_no_row(role, topics, body):
    assert not is_recognized("aquarius", role, topics, body)
    assert decode("aquarius", role, topics, body) == []


def test_first_row_describes_the_shape_in_printable_text():
    first = recognize([string(b"it's\0\xff"), symbol("x"), A], VOID)[0]
    assert first["source"] is None
    assert first["description"] == "(string \"it's\\x00\\xff\", symbol 'x', address) -> void"


def test_shape_with_nulls_or_types_from_the_future_is_described():
    rows = run("recognize_shapes", [None, "15,99"], [None, b"\0"], [None, None], [None, 99])
    assert rows[1][0]["description"] == "(symbol '', type 99) -> type 99"
    assert not any(claim["is_named"] for claims in rows for claim in claims)


def test_only_a_shape_that_one_protocol_declares_is_specific():
    assert specific(TRADE, AMOUNTS) == [("aquarius", "pool")]
    assert specific([symbol("transfer"), A, A], i128(1)) == []
    assert specific([symbol("claim"), A], i128(1)) == []  # Blend's backstop emits it too


def test_plugin_for_the_same_protocol_leaves_the_shape_specific(plugin):
    plugin('S = Source("mine", "", [event("trade", ...)])')
    assert specific(TRADE, AMOUNTS) == [("aquarius", "pool"), ("mine", "contract")]


def test_plugin_that_takes_every_event_makes_no_shape_specific(plugin):
    plugin('S = Source("mine", "", [event(..., decode=print)], makes={"r": {}})')
    assert is_recognized("mine", "contract", [symbol("any")], VOID)
    assert specific([symbol("any")], VOID) == []


def test_union_arm_from_a_newer_protocol_is_a_problem_that_names_the_upgrade():
    newer = raw(A)[:4] + (77).to_bytes(4) + raw(A)[8:]
    for rows in (
        decode("aquarius", "pool", [*TRADE[:3], newer], AMOUNTS),
        decode_group("soroswap", "pool", [([], vec(A).to_xdr_bytes()[:12] + newer)]),
    ):
        (row,) = rows
        assert "SCAddress has no arm 77" in row["problem"]
        assert "upgrade stellar-sdk" in row["problem"]


@pytest.mark.parametrize(
    ("topics", "body"),
    [
        pytest.param([*TRADE[:2], raw(A) * 2], AMOUNTS, id="two topics in one entry"),
        pytest.param([*TRADE[:2], raw(A)[:8], raw(A)[8:] + raw(A)], AMOUNTS, id="a topic over two entries"),
        pytest.param([*TRADE, b""], AMOUNTS, id="an empty topic"),
        pytest.param(TRADE, raw(AMOUNTS) + bytes(4), id="bytes after the body"),
        pytest.param(TRADE, b"", id="no body"),
        pytest.param(TRADE, raw(AMOUNTS)[:8] + b"\xff" * 4, id="a huge count"),
        pytest.param(TRADE, raw(vec(VOID))[:12] * 100_000, id="endless nesting"),
    ],
)
def test_malformed_event_is_one_problem(topics, body):
    (row,) = decode("aquarius", "pool", topics, body)
    assert row["problem"].startswith("The XDR")


def test_sliced_columns_with_nulls_keep_their_rows_apart():
    topics = pa.array([[b"junk"], list(map(raw, TRADE)), None, [None], list(map(raw, TRADE))])[1:]
    bodies = pa.array([b"junk", None, raw(AMOUNTS), raw(AMOUNTS), raw(AMOUNTS)])[1:]
    decoded = run("decode_events", pa.array(["x"] + ["aquarius"] * 4)[1:], ["pool"] * 4, topics, bodies)
    assert [[row["row_kind"] for row in rows] for rows in decoded] == [[None], [None], [None], ["trade"]]


@pytest.mark.parametrize(
    "udf", [udf for udf in UDFS if udf.module.startswith("decoders.")], ids=lambda udf: udf.name
)
def test_empty_batch_gives_an_empty_result(udf):
    assert run(udf.name, *([] for _ in udf.arguments)) == []


def corrupted(data, chance):
    """Mostly changes that still look like XDR, since those get furthest."""
    if chance.random() < 0.5 or not data:
        return data
    at = 4 * chance.randrange(len(data) // 4)
    word = chance.choice([chance.randrange(24), chance.randrange(24), chance.getrandbits(32)]).to_bytes(4)
    return chance.choice(
        [data[:at] + word + data[at + 4 :]] * 4 + [data[:at], data[:at] + word + data[at:], data[: at + 1]]
    )


def is_valid(kind, data):
    try:
        return kind.from_xdr_bytes(data).to_xdr_bytes() == data
    except Exception:
        return False


def test_corrupted_events_never_crash_and_are_problems_exactly_when_the_sdk_refuses_them():
    chance = random.Random(FUZZ_SEED)
    cases = [case.values for case in islice(cycle(CASES), FUZZ_INPUTS // 10)]
    sources, roles = [case[0] for case in cases], [case[1] for case in cases]
    topics = [
        [corrupted(raw(topic), chance) if chance.random() < 0.3 else raw(topic) for topic in case[2]]
        for case in cases
    ]
    bodies = [corrupted(raw(case[3]), chance) for case in cases]
    count = len(cases)

    plain = run("decode_events", ["contract_events"] * count, ["contract"] * count, topics, bodies)
    are_valid = [
        all(is_valid(xdr.SCVal, part) for part in [*parts, body])
        for parts, body in zip(topics, bodies, strict=True)
    ]
    assert [row["problem"] is None for (row,) in plain] == are_valid
    assert 0.2 < sum(are_valid) / count < 0.8

    decoded = run("decode_events", sources, roles, topics, bodies)
    assert all(rows[0]["problem"] for rows, valid in zip(decoded, are_valid, strict=True) if not valid)
    events = [[0]] * count, [[b"".join(parts)] for parts in topics], [[body] for body in bodies]
    run("decode_event_groups", sources, roles, [POOL] * count, ["A,B"] * count, *events, bodies, [[]] * count)


def test_corrupted_results_and_calls_are_problems_exactly_when_the_sdk_refuses_them():
    chance = random.Random(FUZZ_SEED)
    count, result = FUZZ_INPUTS // 20, raw(Trade([Atom(1, 2), Atom(3, 4, kind="v0")]).result())
    results = [corrupted(result, chance) for _ in range(count)]
    refused = [any(row["problem"] for row in rows) for rows in run("decode_trades", [""] * count, results)]
    assert refused == [not is_valid(xdr.OperationResult, data) for data in results]

    body = raw(Call(POOL, args=[AMOUNTS], auth=[Invocation(POOL, "run", [A])]).body())
    bodies = [corrupted(body, chance) for _ in range(count)]
    refused = [bool(rows) for rows in run("decode_calls", ["band"] * count, [POOL] * count, bodies)]
    assert refused == [not is_valid(xdr.OperationBody, data) for data in bodies]


def test_threads_that_meet_new_declarations_at_once_get_the_same_rows(plugin):
    cases = [case.values[:4] for case in CASES if case.values[0] == "aquarius"]
    expected = [decode(*case) for case in cases]
    plugin('S = Source("fresh")')
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda case: decode(*case), cases)) == expected
