"""Rows that take several events: Soroswap's swap and sync, and Phoenix's fields."""

import pytest

from decoders.harness import POOL, decode, decode_group, is_recognized, named, raw, run
from fixtures.values import ALICE, TOKEN_A, TOKEN_B, address, i128, string, struct, symbol, u32

A, TA, TB = map(address, (ALICE, TOKEN_A, TOKEN_B))
TOKENS = f"{TOKEN_A},{TOKEN_B}"
TRADE = {
    "kind": "trade",
    "base_asset": TOKEN_A,
    "quote_asset": TOKEN_B,
    "taker": ALICE,
    "base_amount": "5",
    "quote_amount": "4",
}
NO_SYNC = {"problem": "The swap has no sync beside it."}


def pair_event(name, **amounts):
    return [string("SoroswapPair"), symbol(name)], struct(
        to=A, **{key: i128(n) for key, n in amounts.items()}
    )


def swap(in_0=5, in_1=0, out_0=0, out_1=4):
    return pair_event("swap", amount_0_in=in_0, amount_1_in=in_1, amount_0_out=out_0, amount_1_out=out_1)


SYNC = pair_event("sync", new_reserve_0=1, new_reserve_1=1)
DEPOSIT = pair_event("deposit", amount_0=1, amount_1=1, liquidity=1, new_reserve_0=1, new_reserve_1=1)


def soroswap(*events, tokens=TOKENS):
    indexes = [10 * (number + 1) for number in range(len(events))]
    rows = decode_group("soroswap", "pool", events, tokens, indexes)
    return [row for row in rows if row.get("kind") != "liquidity"]


@pytest.mark.parametrize(
    ("events", "rows"),
    [
        pytest.param([SYNC, swap()], [TRADE | {"at": 20}], id="sync first"),
        pytest.param([swap(), SYNC], [TRADE | {"at": 10}], id="swap first"),
        pytest.param([SYNC, swap(), SYNC, swap()], [TRADE | {"at": 20}, TRADE | {"at": 40}], id="two swaps"),
        pytest.param([SYNC, DEPOSIT, SYNC, swap(), SYNC], [TRADE | {"at": 40}], id="other syncs"),
        pytest.param([SYNC, SYNC], [], id="bare syncs"),
        pytest.param([swap()], [NO_SYNC | {"at": 10}], id="no sync"),
        pytest.param([SYNC, DEPOSIT, swap()], [NO_SYNC | {"at": 30}], id="only a deposit's sync"),
        pytest.param(
            [SYNC, swap(), swap()], [TRADE | {"at": 20}, NO_SYNC | {"at": 30}], id="second lacks it"
        ),
        pytest.param([swap(), swap(), SYNC], [NO_SYNC | {"at": 10}, TRADE | {"at": 20}], id="first lacks it"),
        pytest.param([SYNC, swap(in_1=1)], [], id="paid in on both sides"),
        pytest.param([SYNC, swap(out_0=1)], [], id="paid out on both sides"),
        pytest.param([SYNC, swap(out_1=0)], [TRADE | {"at": 20, "quote_amount": "0"}], id="nothing bought"),
    ],
)
def test_soroswap_pairs_each_swap_with_one_sync(events, rows):
    assert soroswap(*events) == rows


def test_soroswap_swap_of_token_1_has_it_as_base():
    swapped = TRADE | {"at": 20, "base_asset": TOKEN_B, "quote_asset": TOKEN_A}
    assert soroswap(SYNC, swap(0, 5, 4, 0)) == [swapped]


@pytest.mark.parametrize("event", [swap(), DEPOSIT])
def test_soroswap_pair_with_unknown_tokens_is_a_problem(event):
    (row,) = soroswap(SYNC, event, tokens=None)
    assert row == {"at": 20, "problem": "The pair's tokens are unknown. Give them in the registry."}


def test_soroswap_swap_that_lacks_a_field_is_a_problem_at_its_own_index():
    (row,) = soroswap(SYNC, pair_event("swap", amount_0_in=1))
    assert row == {"at": 20, "problem": "It does not fit its declaration: body.amount_1_in is missing."}


def test_event_of_a_group_decoded_alone_is_a_problem_rather_than_nothing():
    (row,) = decode("soroswap", "pool", *swap())
    assert "with the others of its operation" in row["problem"]


def fields(action, values):
    return [([string(action), string(field)], value) for field, value in values.items()]


OLD_SWAP = fields(
    "swap",
    {
        "sender": A,
        "sell_token": TA,
        "offer_amount": i128(5),
        "buy_token": TB,
        "return_amount": i128(4),
        "spread_amount": i128(1),
        "referral_fee_amount": i128(0),
    },
)
SWAP = [*OLD_SWAP[:3], *fields("swap", {"actual received amount": i128(6)}), *OLD_SWAP[3:]]
PHOENIX_TRADE = TRADE | {"event_name": "swap"}
STAKE = {"user": A, "token": TA, "amount": i128(3)}
STAKED = {"kind": "stake", "user_address": ALICE, "token": TOKEN_A}
LIQUIDITY = {"kind": "liquidity", "sender": ALICE, "amount_a": "1", "amount_b": "2"}
ACTIONS = {
    "bond": (STAKE, STAKED | {"amount": "3"}),
    "unbond": (STAKE, STAKED | {"amount": "3"}),
    "provide_liquidity": (
        {"sender": A, "token_a": TA, "token_a-amount": i128(1), "token_b": TB, "token_b-amount": i128(2)},
        LIQUIDITY | {"token_a": TOKEN_A, "token_b": TOKEN_B},
    ),
    "withdraw_liquidity": (
        {"sender": A, "shares_amount": i128(9), "return_amount_a": i128(1), "return_amount_b": i128(2)},
        LIQUIDITY | {"shares_amount": "9"},
    ),
}


@pytest.mark.parametrize("action", ACTIONS)
def test_phoenix_action_is_one_row_when_whole_and_a_problem_when_cut_short(action):
    values, row = ACTIONS[action]
    events = fields(action, values)
    assert all(is_recognized("phoenix", "stake", *event) for event in events)
    assert decode_group("phoenix", "pool", events) == [row | {"event_name": action}]
    problem = f"The {action} has no event for {list(values)[-1]}."
    assert decode_group("phoenix", "pool", events[:-1]) == [{"problem": problem}]


def test_phoenix_swaps_of_seven_and_eight_fields_each_stand_at_their_first_event():
    rows = decode_group("phoenix", "pool", OLD_SWAP + SWAP + OLD_SWAP)
    assert rows == [PHOENIX_TRADE, PHOENIX_TRADE | {"at": 7}, PHOENIX_TRADE | {"at": 15}]


def test_phoenix_swap_that_lacks_a_field_is_a_problem_and_spares_the_next():
    rows = decode_group("phoenix", "pool", SWAP[:4] + SWAP)
    assert rows == [
        {"problem": "The swap has no event for buy_token, return_amount."},
        PHOENIX_TRADE | {"at": 4},
    ]


def test_phoenix_actions_may_interleave():
    bond = fields("bond", STAKE)
    rows = decode_group("phoenix", "pool", [bond[0], *SWAP, *bond[1:]])
    assert [(row["event_name"], row.get("at", 0)) for row in rows] == [("bond", 0), ("swap", 1)]


@pytest.mark.parametrize("event", fields("swap", {"new_field": i128(1), "offer_amount": u32(1)}))
def test_phoenix_field_of_another_name_or_type_is_unrecognized(event):
    assert not is_recognized("phoenix", "pool", *event)


def test_groups_of_several_sources_in_one_batch_stay_apart():
    groups = [("soroswap", [swap()]), ("soroswap", [SYNC]), ("phoenix", []), ("phoenix", SWAP)]
    sources = [source for source, _ in groups]
    indexes = [list(range(len(events))) for _, events in groups]
    topics = [[b"".join(map(raw, event[0])) for event in events] for _, events in groups]
    bodies = [[raw(event[1]) for event in events] for _, events in groups]
    decoded = run(
        "decode_event_groups",
        sources,
        ["pool"] * 4,
        [POOL] * 4,
        [TOKENS] * 4,
        indexes,
        topics,
        bodies,
        [None] * 4,
        [None] * 4,
    )
    assert list(map(named, sources, decoded)) == [[NO_SYNC], [], [], [PHOENIX_TRADE]]
