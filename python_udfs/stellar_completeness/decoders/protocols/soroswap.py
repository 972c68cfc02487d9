"""Soroswap pairs. Their events name no tokens, so those come from the factory's announcement."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from stellar_completeness.decoders import (
    TRADE,
    Child,
    Operation,
    Problem,
    Record,
    Row,
    Source,
    address,
    either,
    event,
    i128,
    optional,
    strings,
    token_events,
)

PAIR, FACTORY = strings("SoroswapPair"), strings("SoroswapFactory")
RESERVES = {"new_reserve_0": i128, "new_reserve_1": i128}
SWAP = {"amount_0_in": i128, "amount_1_in": i128, "amount_0_out": i128, "amount_1_out": i128}
LIQUIDITY = {"amount_0": i128, "amount_1": i128, "liquidity": i128, **RESERVES}
SKIM = either(
    {"skimmed_0": i128("amount_0"), "skimmed_1": i128("amount_1"), "to": optional(address("to_address"))},
    {"amount_0": i128, "amount_1": i128, "to": optional(address("to_address"))},
)
NEW_PAIR = {"pair": address, "token_0": address, "token_1": address}

EVENTS = [
    event(PAIR, "swap", body={**SWAP, "to": address("taker")}, record="swap"),
    event(PAIR, "sync", body=RESERVES, record="sync"),
    event(PAIR, ("deposit", "withdraw"), body={**LIQUIDITY, "to": address("provider")}, record="liquidity"),
    event(PAIR, "skim", body=SKIM, rows="skim"),
    *token_events(),
    event(
        FACTORY,
        "new_pair",
        body=NEW_PAIR,
        role="factory",
        announces=Child("pair", tokens=["token_0", "token_1"]),
    ),
    event(FACTORY, ("init", "fee_to", "setter", "fees"), role="factory"),
]


def pair_swaps_with_syncs(operation: Operation) -> Iterator[Row | Problem]:
    """A pair syncs once per swap, deposit and withdrawal, and may also sync alone."""
    waiting: Record | None = None
    has_sync = False
    for record in operation.records:
        if record.kind == "sync":
            if waiting:
                yield from _trade(waiting, operation.tokens)
            waiting, has_sync = None, waiting is None
        elif len(operation.tokens) != 2:
            yield record.problem("The pair's tokens are unknown. Give them in the registry.")
        elif record.kind == "liquidity":
            has_sync = False
            token_0, token_1 = operation.tokens
            yield record.row("liquidity", **record.values, token_0=token_0, token_1=token_1)
        elif has_sync:
            has_sync = False
            yield from _trade(record, operation.tokens)
        else:
            if waiting:
                yield waiting.problem("The swap has no sync beside it.")
            waiting = record
    if waiting:
        yield waiting.problem("The swap has no sync beside it.")


def _trade(swap: Record, tokens: Sequence[str]) -> Iterator[Row]:
    """A swap that pays in or out on both sides has no direction, so it is no trade."""
    paid, received = (swap["amount_0_in"], swap["amount_1_in"]), (swap["amount_0_out"], swap["amount_1_out"])
    for sold, bought in ((0, 1), (1, 0)):
        if not paid[bought] and not received[sold] and (paid[sold] or received[bought]):
            assets = {"base_asset": tokens[sold], "quote_asset": tokens[bought]}
            yield swap.row(
                "trade", **assets, base_amount=paid[sold], quote_amount=received[bought], taker=swap["taker"]
            )


SOROSWAP = Source(
    "soroswap",
    "Swaps, liquidity changes and skims of Soroswap pairs.",
    EVENTS,
    genesis=50_746_266,
    default_role="pool",
    salts=lambda tokens: [sha256(tokens).digest()],
    combine=pair_swaps_with_syncs,
    makes={
        "trade": TRADE,
        "liquidity": {"event_name": "text"}
        | dict.fromkeys(("provider", "token_0", "token_1"), "address")
        | dict.fromkeys(LIQUIDITY, "integer"),
    },
)
