"""One case for every event that the first sources declare, with its rows stated in full."""

import pytest
from stellar_sdk import scval

from decoders.harness import decode, decode_group, is_recognized
from fixtures.values import (
    ALICE,
    BOB,
    TOKEN_A,
    TOKEN_B,
    TOKEN_C,
    VOID,
    address,
    binary,
    boolean,
    contract,
    i32,
    i128,
    string,
    struct,
    symbol,
    u32,
    u64,
    u128,
    u256,
    vec,
)
from stellar_completeness.decoders.catalogue import load_catalogue

A, B, TA, TB, TC = map(address, (ALICE, BOB, TOKEN_A, TOKEN_B, TOKEN_C))
CHILD = contract("child")
ASSET = string("native")
BIG = 2**100 + 1
CASES = []


def case(source, role, topics, body, *rows):
    topics = [symbol(topic) if isinstance(topic, str) else topic for topic in topics]
    name = "-".join(str(scval.to_native(topic))[:24] for topic in topics[:2] if topic.sym or topic.str)
    CASES.append(pytest.param(source, role, topics, body, list(rows), id=f"{source}-{role}-{name}"))


def row(kind, event_name=None, **cells):
    cells = {column: cell if column in ("at", "item") else str(cell) for column, cell in cells.items()}
    return {"kind": kind, **({"event_name": event_name} if event_name else {}), **cells}


def amounts(*numbers):
    return vec(*map(i128, numbers))


def pool(name, topics, body, kind=None, role="pool", **cells):
    case("aquarius", role, [name, *topics], body, *([row(kind, name, **cells)] if kind else []))


SOLD = {"base_asset": TOKEN_A, "quote_asset": TOKEN_B, "taker": ALICE}
pool("trade", [TA, TB, A], amounts(BIG, 7, 3), "trade", **SOLD, base_amount=BIG, quote_amount=7, fee=3)
pool("trade", [TA, TB, A], amounts(0, 7, 0), "trade", **SOLD, base_amount=0, quote_amount=7, fee=0)
for name in ("update_reserves", "reserves_sync"):
    case(
        "aquarius",
        "pool",
        [name],
        amounts(5, 6),
        row("reserve", name, reserve=5),
        row("reserve", name, reserve=6, item=1),
    )
for name in ("deposit_liquidity", "withdraw_liquidity"):
    first = row("liquidity", name, shares=589573, token=TOKEN_A, amount=43449585)
    second = row("liquidity", name, shares=589573, token=TOKEN_B, amount=8000, item=1)
    case("aquarius", "pool", [name, TA, TB], amounts(589573, 43449585, 8000), first, second)
FEES = {"fee_protocol0_new": 1, "fee_protocol0_old": 2, "fee_protocol1_new": 3, "fee_protocol1_old": 4}
pool("set_protocol_fee", [], struct(**{key: u32(fee) for key, fee in FEES.items()}), "protocol_fee", **FEES)
pool("set_protocol_fee", [], vec(u32(9)), "protocol_fee", fee_protocol0_new=9, fee_protocol1_new=9)
pool("claim_protocol_fee", [TA], vec(B, i128(4)), "protocol_fee", token=TOKEN_A, recipient=BOB, amount=4)
for part in ("deposit", "swap", "claim", "gauges_claim"):
    pool(f"kill_{part}", [], VOID, "kill_switch")
    pool(f"unkill_{part}", [], VOID, "kill_switch")
pool("pool_state", [], vec(u256(2**200), i32(-1), i128(1)), "reward")
pool("claim_reward", [TA, A], amounts(5), "reward", token=TOKEN_A, user_address=ALICE, amount=5)
pool(
    "rewards_gauge_claim",
    [TA, A],
    vec(u128(2**127)),
    "reward",
    token=TOKEN_A,
    user_address=ALICE,
    amount=2**127,
)
pool("claim", [A], i128(5), "reward", user_address=ALICE, amount=5)
pool("deposit", [TA, A], amounts(1, 2), "reward", user_address=ALICE)
pool("claim_fees", [A, TA, TB], amounts(1, 2), "reward", user_address=ALICE)
pool("position_update", [A], vec(i32(-5), i32(5), i128(1)), "reward", user_address=ALICE)
pool("set_rewards_config", [], vec(u64(1), u128(8)), "reward", amount=8)
pool("rewards_gauge_schedule_reward", [TA], vec(u64(1), u64(2), u128(8)), "reward", token=TOKEN_A, amount=8)
pool("set_rewards_state", [A], vec(boolean(True)), "reward", user_address=ALICE)
pool("rewards_gauge_add", [], vec(TA, TB), "reward")
pool("config_rewards", [vec(TA, TB)], vec(TC, u128(8), u64(1)), "reward", "router", pool=TOKEN_C, amount=8)
for role in ("pool", "router"):
    for step in ("apply", "commit"):
        pool(f"{step}_upgrade", [], vec(binary(b"\xab\x01"), binary(b"x")), "admin", role, target="ab01")
        pool(f"{step}_transfer_ownership", ["Admin"], vec(B), "admin", role, owner_role="Admin", target=BOB)
    pool("set_privileged_addrs", [], vec(A, A, A, vec(B)), "admin", role)
    pool("set_privileged_addrs", [], vec(A, A, A, vec(), B), "admin", role)
    pool("enable_emergency_mode", [], VOID, "admin", role)
    pool("disable_emergency_mode", [], VOID, "admin", role)
pool("pool_gauge_switch_token", [TA], vec(boolean(False)), "admin", "router", target=TOKEN_A)
for name in ("swap", "deposit", "withdraw"):
    pool(name, [vec(TA, TB), A], vec(TC, u128(1)), role="router")
pool("claim", [vec(TA, TB), A], vec(TC, TA, u128(1)), role="router")
ANNOUNCED = row("announcement", contract_id=CHILD, role="pool")
case("aquarius", "router", ["add_pool", vec(TA, TB)], vec(address(CHILD), symbol("constant")), ANNOUNCED)

PAIR, FACTORY = string("SoroswapPair"), string("SoroswapFactory")
RESERVES = {"new_reserve_0": i128(50), "new_reserve_1": i128(60)}
NEW_PAIR = struct(token_0=TA, token_1=TB, pair=address(CHILD), new_pairs_length=u32(1))
case("soroswap", "factory", [FACTORY, "new_pair"], NEW_PAIR, ANNOUNCED | {"tokens": f"{TOKEN_A},{TOKEN_B}"})
for name in ("init", "fee_to", "setter", "fees"):
    case("soroswap", "factory", [FACTORY, name], struct(setter=A))
case("soroswap", "pool", [PAIR, "sync"], struct(**RESERVES))
for name in ("deposit", "withdraw"):
    body = struct(to=A, amount_0=i128(1), amount_1=i128(2), liquidity=i128(3), **RESERVES)
    moved = {"amount_0": 1, "amount_1": 2, "liquidity": 3, "new_reserve_0": 50, "new_reserve_1": 60}
    case(
        "soroswap",
        "pool",
        [PAIR, name],
        body,
        row("liquidity", name, provider=ALICE, token_0=TOKEN_A, token_1=TOKEN_B, **moved),
    )
SKIMMED = row("skim", "skim", amount_0=1, amount_1=2)
case("soroswap", "pool", [PAIR, "skim"], struct(skimmed_0=i128(1), skimmed_1=i128(2)), SKIMMED)
case(
    "soroswap",
    "pool",
    [PAIR, "skim"],
    struct(amount_0=i128(1), amount_1=i128(2), to=B),
    SKIMMED | {"to_address": BOB},
)


def prose(first, second, body, kind=None, name=None, role="pool", **cells):
    case(
        "phoenix", role, [string(first), string(second)], body, *([row(kind, name, **cells)] if kind else [])
    )


SWAP = struct(
    sender=A, sell_token=TA, buy_token=TB, offer_amount=i128(5), return_amount=i128(4), spread_amount=i128(1)
)
case("phoenix", "pool", ["swap"], SWAP, row("trade", "swap", **SOLD, base_amount=5, quote_amount=4))
PROVIDED = struct(sender=A, token_a=TA, token_b=TB, actual_received_a=i128(1), actual_received_b=i128(2))
BOTH = {"sender": ALICE, "amount_a": 1, "amount_b": 2}
case(
    "phoenix",
    "pool",
    ["provide_liquidity"],
    PROVIDED,
    row("liquidity", "provide_liquidity", token_a=TOKEN_A, token_b=TOKEN_B, **BOTH),
)
WITHDRAWN = struct(sender=A, shares_amount=i128(9), return_amount_a=i128(1), return_amount_b=i128(2))
case(
    "phoenix",
    "pool",
    ["withdraw_liquidity"],
    WITHDRAWN,
    row("liquidity", "withdraw_liquidity", shares_amount=9, **BOTH),
)
for name in ("distribute_rewards", "create_distribution_flow"):
    prose(name, "asset", TA, "stake", name, "stake", token=TOKEN_A)
prose(
    "Stake: Migration: ", "Start of migration for user: ", A, "stake", "migration_started", user_address=ALICE
)
prose("Stake: Migration: ", "Query for user completed: ", A, "stake", "migration_queried", user_address=ALICE)
prose(
    "Stake",
    "Migration for user completed and stored: ",
    A,
    "stake",
    "migration_completed",
    user_address=ALICE,
)
for name in ("token_a", "token_b"):
    prose("initialize", f"XYK LP {name}", TA, "initialize", name, token=TOKEN_A)
prose(
    "XYK Pool: ", "Admin replacement requested by old admin: ", A, "admin", "replace_requested", admin=ALICE
)
prose("XYK Pool: ", "Replace with new admin: ", B, "admin", "replace_set", admin=BOB)
prose("XYK Pool: ", "Undo admin change: ", VOID, "admin", "undo")
prose("XYK Pool: ", "Accepted new admin: ", B, "admin", "accepted", admin=BOB)
prose("Factory", "Updated Config", VOID, "admin", "factory_config_updated", "factory")
prose("blend_pool", "set_delegate", A, "admin", "blend_set_delegate", admin=ALICE)
for name in ("set_min_trading_a", "set_min_trading_b"):
    prose("blend_pool", name, i128(3), "admin", f"blend_{name}", amount=3)
prose("withdraw_liquidity", "auto unbonded", vec(i128(1), u64(2)))
prose("initialize", "LP Share token staking contract", TA, role="stake")
prose("toggle_trading", "enabled", boolean(True))
case("phoenix", "factory", [string("create"), string("liquidity_pool")], address(CHILD), ANNOUNCED)


def token(topics, body, kind, **cells):
    """A token event gives its row in one source, and is a no-op in the other and on pools."""
    expected = row(kind, topics[0], **cells, **{"asset": "native"} if ASSET in topics else {})
    case("sep41_transfers", "token", topics, body, *([expected] if kind == "transfer" else []))
    case("sep41_supply", "token", topics, body, *([expected] if kind == "supply" else []))
    case("soroswap", "pool", topics, body)
    case("aquarius", "pool", topics, body)


MOVED = {"from_address": ALICE, "to_address": BOB}
token(["transfer", A, B], i128(BIG), "transfer", **MOVED, amount=BIG)
token(["transfer", VOID, B], i128(-1), "transfer", to_address=BOB, amount=-1)
NUMBERED = {"to_muxed_id": 1, "to_muxed_number": 1}
MEMOS = [(VOID, {}), (u64(1), NUMBERED), (string("é"), {"to_muxed_id": "é"})]
for memo, cells in [*MEMOS, (binary(bytes(32)), {"to_muxed_id": "00" * 32})]:
    body = struct(amount=i128(5), to_muxed_id=memo)
    token(["transfer", A, B, ASSET], body, "transfer", **MOVED, **cells, amount=5)
for body in (vec(i128(5), u32(99)), struct(amount=i128(5), live_until_ledger=u32(99))):
    token(["approve", A, B, ASSET], body, "transfer", **MOVED, amount=5, live_until_ledger=99)
token(["set_admin", A, ASSET], B, "transfer", **MOVED)
token(["set_admin"], B, "transfer", to_address=BOB)
token(["set_authorized", B, ASSET], boolean(False), "transfer", to_address=BOB, authorized="false")
token(["set_authorized", A, B, ASSET], boolean(True), "transfer", to_address=BOB, authorized="true")
token(["burn", B], i128(5), "supply", counterparty=BOB, amount=5)
for name in ("mint", "clawback"):
    token([name, A, B, ASSET], i128(5), "supply", counterparty=BOB, amount=5)
    body = struct(amount=i128(5), to_muxed_id=u64(1))
    token([name, B, ASSET], body, "supply", counterparty=BOB, amount=5, **NUMBERED)


def movement(topics, body=None, role="token", **cells):
    case("token_transfers", role, topics, body or i128(5), row("transfer", topics[0], amount=5, **cells))


movement(["transfer", A, B, ASSET], **MOVED, asset="native")
movement(["transfer", A, B, u32(1), u32(2)], struct(amount=i128(5), to_muxed_id=u64(1)), **MOVED, **NUMBERED)
movement(["mint", A, B], to_address=BOB)
movement(["mint", B, ASSET], to_address=BOB, asset="native")
movement(["clawback", A, B], from_address=BOB)
movement(["clawback", B], from_address=BOB)
movement(["burn", B], from_address=BOB)
movement(["fee", B], role="fee", from_address=BOB, asset="native")


@pytest.mark.parametrize(("source", "role", "topics", "body", "rows"), CASES)
def test_declared_event_is_recognized_and_gives_its_rows(source, role, topics, body, rows):
    assert is_recognized(source, role, topics, body)
    if load_catalogue()[source].is_grouped:
        assert decode_group(source, role, [(topics, body)], f"{TOKEN_A},{TOKEN_B}") == rows
    if not load_catalogue()[source].is_grouped or role == "factory":
        assert decode(source, role, topics, body) == rows
