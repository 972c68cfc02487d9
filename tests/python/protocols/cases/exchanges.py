"""Comet, SushiSwap V3 and the Soroswap router."""

from decoders.harness import POOL as EMITTER
from fixtures.operations import Call
from fixtures.values import ALICE, BOB, TOKEN_A, TOKEN_B, TOKEN_C, contract, i32, u32, u64, u128
from protocols.case import Case, announcement, emitter, row, scval

A_FOR_B = row("trade", base_asset=TOKEN_A, base_amount=30, quote_asset=TOKEN_B, quote_amount=20, taker=ALICE)
B_FOR_A = row("trade", base_asset=TOKEN_B, base_amount=30, quote_asset=TOKEN_A, quote_amount=20, taker=ALICE)

comet = emitter("comet", "pool")
PAID_IN = {"caller": ALICE, "token_in": TOKEN_A, "token_amount_in": 30}
PAID_OUT = {"caller": ALICE, "token_out": TOKEN_B, "token_amount_out": 20}
ADDED, REMOVED = (
    {"caller": ALICE, "token": TOKEN_A, "amount": 30},
    {"caller": ALICE, "token": TOKEN_B, "amount": 20},
)
COMET_CASES = [
    comet(["POOL", "swap"], PAID_IN | PAID_OUT, A_FOR_B),
    comet(["POOL", "join_pool"], PAID_IN, row("liquidity", event_name="join_pool", **ADDED)),
    comet(["POOL", "deposit"], PAID_IN, row("liquidity", event_name="deposit", **ADDED)),
    comet(["POOL", "exit_pool"], PAID_OUT, row("liquidity", event_name="exit_pool", **REMOVED)),
    comet(
        ["POOL", "withdraw"], PAID_OUT | {"pool_amount_in": 4}, row("liquidity", **REMOVED, pool_amount_in=4)
    ),
]

sushi = emitter("sushiswap_v3", "pool", tokens=[TOKEN_A, TOKEN_B])
sushi_factory = emitter("sushiswap_v3", "factory")
POOL = contract("pool")
NEW_POOL = {
    "pool_address": POOL,
    "token0": TOKEN_B,
    "token1": TOKEN_A,
    "fee": u32(500),
    "tick_spacing": i32(10),
}
AMOUNTS = {"amount0": u128(1), "amount1": u128(2)}
RANGE = {"owner": ALICE, "tick_lower": i32(-60), "tick_upper": i32(60), **AMOUNTS}
RESIZED = RANGE | {"amount": u128(2**128 - 1)}
POSITION = row("position", owner=ALICE, tick_lower=-60, tick_upper=60, amount_0=1, amount_1=2)
POSITION |= {"token_0": TOKEN_A, "token_1": TOKEN_B}
LIQUIDITY = {"liquidity": "340282366920938463463374607431768211455"}
UNKNOWN_TOKENS = {"problem": "The pool's tokens are unknown. Give them in the registry."}


def swap(amount_0, amount_1):
    return {"amount0": amount_0, "amount1": amount_1, "recipient": ALICE, "sender": BOB, "tick": i32(5)}


SUSHI_CASES = [
    sushi(["swap"], swap(30, -20), A_FOR_B),
    sushi(["swap"], swap(-20, 30), B_FOR_A),
    *(sushi(["swap"], swap(*no_exchange)) for no_exchange in [(1, 0), (0, -1), (1, 2), (-1, -2), (0, 0)]),
    emitter("sushiswap_v3", "pool")(["swap"], swap(30, -20), UNKNOWN_TOKENS),
    sushi(["mint"], RESIZED | {"sender": BOB}, POSITION | LIQUIDITY | {"event_name": "mint", "sender": BOB}),
    sushi(["burn"], RESIZED, POSITION | LIQUIDITY | {"event_name": "burn"}),
    sushi(["collect"], RANGE | {"recipient": BOB}, POSITION | {"event_name": "collect", "recipient": BOB}),
    *(sushi([name], {}) for name in ("init", "upgraded", "migrated")),
    sushi(["collect_p"], {"sender": ALICE, "recipient": BOB, **AMOUNTS}),
    sushi(
        ["flash_begin"], {"initiator": ALICE, "recipient": BOB, **AMOUNTS, "fee0": u128(1), "fee1": u128(1)}
    ),
    sushi(["flash_end"], {"paid0": u128(1), "paid1": u128(1)}),
    sushi(["admin_xfer"], {"old_admin": ALICE, "new_admin": BOB}),
    *(sushi([name], {"admin": ALICE}) for name in ("upg_revoked", "paused", "unpaused")),
    sushi_factory(["fee_amount_enabled"], {"fee": u32(500), "tick_spacing": i32(10)}),
    sushi_factory(["wasm_revoked"], {"wasm_hash": bytes(32)}),
    sushi_factory(["upgrade_frozen"], {"frozen": True}),
    sushi_factory(["upgrade_disabled"], {"disabled": True}),
    sushi_factory(["pool_created"], NEW_POOL, announcement(POOL, "pool", TOKEN_B, TOKEN_A)),
    *(
        sushi_factory([name], {})
        for name in ("wasm_approved", "pool_upgraded", "pool_migrated", "set_protocol_fee")
    ),
]


def routed(function, **amounts):
    arguments = [scval(value) for value in (30, 20, [TOKEN_A, TOKEN_C, TOKEN_B], BOB, u64(2**64 - 1))]
    route = {"path": f"{TOKEN_A},{TOKEN_C},{TOKEN_B}", "recipient": BOB, "deadline": 2**64 - 1}
    asked = row("swap", event_name=function, **amounts, **route, is_top_level="true", occurrence=0)
    return Case("soroswap-router", "router", [], [asked], call=Call(EMITTER, function, arguments))


CASES = [
    *COMET_CASES,
    *SUSHI_CASES,
    routed("swap_exact_tokens_for_tokens", amount_in=30, amount_out=20),
    routed("swap_tokens_for_exact_tokens", amount_out=30, amount_in=20),
]
