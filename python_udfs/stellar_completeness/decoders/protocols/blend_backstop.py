"""Blend's backstops, V1 and V2, whose deposits insure the pools."""

from functools import partial

from stellar_completeness.decoders import Source, address, event, i128, seconds, void

POOL, USER = address("pool"), address("user_address")
AMOUNT, SHARES = i128("amount"), i128("shares")

row = partial(event, rows="event")

EVENTS = [
    row("deposit", POOL, USER, body=[AMOUNT, SHARES]),
    row("withdraw", POOL, USER, body=[SHARES, AMOUNT]),
    row("queue_withdrawal", POOL, USER, body=[AMOUNT, seconds("unlock_time")]),
    row("dequeue_withdrawal", POOL, USER, body=AMOUNT),
    row("claim", USER, body=AMOUNT),
    row("donate", POOL, address("donor"), body=AMOUNT),
    row("draw", POOL, body=[address("recipient"), AMOUNT]),
    row(("distribute", "gulp_emissions"), body=AMOUNT),
    row("gulp_emissions", POOL, body=[AMOUNT, i128("pool_emissions")]),
    row(("rw_zone", "rw_zone_add"), body=[POOL, address("removed_pool") | void]),
    row("rw_zone_remove", body=POOL),
]

BLEND_BACKSTOP = Source(
    "blend_backstop",
    "Deposits, withdrawals, emissions and reward zone changes of Blend's backstops.",
    EVENTS,
    genesis=51_499_546,
    default_role="backstop",
)
