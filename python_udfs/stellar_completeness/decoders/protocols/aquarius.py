"""Aquarius pools and their router."""

from functools import partial

from stellar_completeness.decoders import (
    Child,
    Source,
    address,
    binary,
    boolean,
    both,
    each,
    either,
    event,
    i32,
    i128,
    joined,
    optional,
    symbol,
    token_events,
    u32,
    u64,
    u128,
    u256,
    void,
)

USER, TOKEN, AMOUNT = address("user_address"), address("token"), i128("amount")
FEES = {f"fee_protocol{token}_{age}": u32 for token in (0, 1) for age in ("new", "old")}
SWITCHES = tuple(
    f"{verb}_{part}" for verb in ("kill", "unkill") for part in ("deposit", "swap", "claim", "gauges_claim")
)
STABLE_POOL_SETTINGS = ("ramp_a", "stop_ramp_a", "commit_new_fee", "apply_new_fee", "revert_new_parameters")
GAUGE_SETTINGS = ("rewards_gauge_remove", "rewards_gauge_kill_claim", "rewards_gauge_unkill_claim")
RESERVES = [each(i128("reserve"), at_least=1)]

reward = partial(event, rows="reward")
governed = partial(event, role=("pool", "router"))
admin = partial(governed, rows="admin")
router = partial(event, role="router")

EVENTS = [
    event(
        "trade",
        address("base_asset"),
        address("quote_asset"),
        address("taker"),
        body=[i128("base_amount"), i128("quote_amount"), i128("fee")],
        rows="trade",
    ),
    event("update_reserves", body=RESERVES, rows="reserve"),
    # Item 0 is the token's old reserve and item 1 its new one. Published captures leave the token out.
    event("reserves_sync", optional(TOKEN), body=both([i128, i128], RESERVES), rows="reserve"),
    # The shares come first, then one amount per token.
    event(
        ("deposit_liquidity", "withdraw_liquidity"),
        each(TOKEN, at_least=1),
        body=[i128("shares"), each(AMOUNT)],
        rows="liquidity",
    ),
    event(
        "set_protocol_fee",
        body=either(FEES, [both(u32("fee_protocol0_new"), u32("fee_protocol1_new"))]),
        rows="protocol_fee",
    ),
    event("claim_protocol_fee", TOKEN, body=[address("recipient"), AMOUNT], rows="protocol_fee"),
    event(SWITCHES, rows="kill_switch"),
    reward("pool_state", body=[u256, i32, i128]),
    reward("claim_reward", TOKEN, USER, body=[AMOUNT]),
    reward("rewards_gauge_claim", TOKEN, USER, body=[u128("amount")]),
    reward("claim", USER, body=AMOUNT),
    reward("deposit", address, USER, body=[i128, i128]),
    reward("claim_fees", USER, address, address, body=[i128, i128]),
    reward("position_update", USER, body=[i32, i32, i128]),
    reward("set_rewards_config", body=[u64, u128("amount")]),
    reward("rewards_gauge_schedule_reward", TOKEN, body=[u64, u64, u128("amount")]),
    reward("set_rewards_state", USER, body=[boolean]),
    reward("rewards_gauge_add", body=[address, address]),
    reward("config_rewards", [joined(address)], body=[address("pool"), u128("amount"), u64], role="router"),
    admin(("apply_upgrade", "commit_upgrade"), body=[binary("target"), joined(binary)]),
    admin("set_privileged_addrs", body=[address, address, address, [joined(address)], optional(address)]),
    admin(
        ("apply_transfer_ownership", "commit_transfer_ownership"),
        symbol("owner_role"),
        body=[address("target")],
    ),
    admin(("enable_emergency_mode", "disable_emergency_mode"), body=void),
    event(STABLE_POOL_SETTINGS + GAUGE_SETTINGS),
    governed("revert_upgrade"),
    governed("revert_transfer_ownership", symbol),
    router("set_protocol_fee", body=[u32]),
    router("pool_gauge_switch_token", address("target"), body=[boolean], rows="admin"),
    router("add_pool", ..., body=[address("pool"), ...], announces=Child("pool")),
    # The router repeats what its pools have already said.
    router(("swap", "deposit", "withdraw", "claim"), ..., body=[...]),
    *token_events(),
]

AQUARIUS = Source(
    "aquarius",
    "Trades, reserves, liquidity, rewards and governance of Aquarius pools.",
    EVENTS,
    genesis=52_728_375,
    default_role="pool",
)
