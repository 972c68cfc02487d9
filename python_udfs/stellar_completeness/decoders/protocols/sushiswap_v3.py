"""SushiSwap V3 pools. Their events name no tokens, so those come from the factory's announcement."""

from collections.abc import Iterator
from hashlib import sha256

from stellar_completeness.decoders import (
    TRADE,
    Child,
    Operation,
    Problem,
    Row,
    Source,
    address,
    event,
    i32,
    i128,
    optional,
    u128,
)

NEW_POOL = {"pool_address": address, "token0": address, "token1": address}
POSITION = {
    "owner": address,
    "tick_lower": i32,
    "tick_upper": i32,
    "amount0": u128("amount_0"),
    "amount1": u128("amount_1"),
}
RESIZED = POSITION | {"amount": u128("liquidity")}
POOL_GOVERNANCE = ("init", "upgraded", "migrated", "admin_xfer", "upg_revoked", "paused", "unpaused")
FACTORY_FEES = ("set_protocol_fee", "fee_amount_enabled")
FACTORY_UPGRADES = (
    "wasm_approved",
    "wasm_revoked",
    "pool_upgraded",
    "pool_migrated",
    "upgrade_frozen",
    "upgrade_disabled",
)

EVENTS = [
    event("swap", body={"amount0": i128, "amount1": i128, "recipient": address}, record="swap"),
    event("mint", body=RESIZED | {"sender": optional(address)}, record="position"),
    event("burn", body=RESIZED, record="position"),
    event("collect", body=POSITION | {"recipient": optional(address)}, record="position"),
    event(("collect_p", "flash_begin", "flash_end")),  # the protocol's fees, and flash loans
    event(POOL_GOVERNANCE),
    event(
        "pool_created",
        body=NEW_POOL,
        role="factory",
        announces=Child("pool_address", tokens=["token0", "token1"]),
    ),
    event(FACTORY_FEES + FACTORY_UPGRADES, role="factory"),
]


def name_tokens(operation: Operation) -> Iterator[Row | Problem]:
    """A swap holds the pool's signed gains. Without one gain and one loss it is no trade."""
    tokens = operation.tokens
    for record in operation.records:
        if len(tokens) != 2:
            yield record.problem("The pool's tokens are unknown. Give them in the registry.")
        elif record.kind == "position":
            yield record.row("position", **record.values, token_0=tokens[0], token_1=tokens[1])
        else:
            (loss, bought), (gain, sold) = sorted(
                zip((record["amount0"], record["amount1"]), tokens, strict=True)
            )
            if loss < 0 < gain:
                amounts = {"base_amount": gain, "quote_amount": -loss}
                yield record.row(
                    "trade", base_asset=sold, quote_asset=bought, **amounts, taker=record["recipient"]
                )


SUSHISWAP_V3 = Source(
    "sushiswap_v3",
    "Swaps and position changes of SushiSwap V3 pools.",
    EVENTS,
    genesis=61_487_379,
    default_role="pool",
    salts=lambda tokens: [sha256(tokens + fee.to_bytes(4)).digest() for fee in (100, 500, 3000, 10000)],
    combine=name_tokens,
    makes={
        "trade": TRADE,
        "position": {"event_name": "text"}
        | dict.fromkeys(("owner", "sender", "recipient", "token_0", "token_1"), "address")
        | dict.fromkeys(("tick_lower", "tick_upper"), "integer")
        | dict.fromkeys(("liquidity", "amount_0", "amount_1"), "wide_integer"),
    },
)
