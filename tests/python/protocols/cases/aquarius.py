"""Aquarius's reserve syncs, and the settings of its pools and router that give no row."""

from fixtures.values import TOKEN_A, contract, u32, u64, u128
from protocols.case import emitter, row

pool, router = emitter("aquarius", "pool"), emitter("aquarius", "router")
OLD, NEW = row("reserve", token=TOKEN_A, reserve=5), row("reserve", token=TOKEN_A, reserve=6, item=1)

CASES = [
    pool(["reserves_sync", TOKEN_A], [5, 6], OLD, NEW),
    pool(["ramp_a"], [u128(100), u64(9)]),
    pool(["stop_ramp_a"], [u128(100)]),
    pool(["commit_new_fee"], [u32(30)]),
    pool(["apply_new_fee"], [u32(30)]),
    pool(["revert_new_parameters"]),
    pool(["rewards_gauge_remove"], [TOKEN_A, contract("gauge")]),
    pool(["rewards_gauge_kill_claim"]),
    pool(["rewards_gauge_unkill_claim"]),
    *(governed(["revert_upgrade"]) for governed in (pool, router)),
    *(governed(["revert_transfer_ownership", "Admin"]) for governed in (pool, router)),
    router(["set_protocol_fee"], [u32(5000)]),
]
