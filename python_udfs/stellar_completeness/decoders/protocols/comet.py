"""Comet weighted pools. A join or an exit emits one event per token."""

from functools import partial

from stellar_completeness.decoders import Source, address, event, i128, token_events

SWAP = {
    "caller": address("taker"),
    "token_in": address("base_asset"),
    "token_out": address("quote_asset"),
    "token_amount_in": i128("base_amount"),
    "token_amount_out": i128("quote_amount"),
}
PAID_IN = {"caller": address, "token_in": address("token"), "token_amount_in": i128("amount")}
PAID_OUT = {"caller": address, "token_out": address("token"), "token_amount_out": i128("amount")}

liquidity = partial(event, "POOL", rows="liquidity")

EVENTS = [
    event("POOL", "swap", body=SWAP, rows="trade"),
    liquidity(("join_pool", "deposit"), body=PAID_IN),
    liquidity("exit_pool", body=PAID_OUT),
    liquidity("withdraw", body=PAID_OUT | {"pool_amount_in": i128}),
    *token_events(),
]

COMET = Source(
    "comet", "Swaps and liquidity changes of Comet pools.", EVENTS, genesis=51_499_546, default_role="pool"
)
