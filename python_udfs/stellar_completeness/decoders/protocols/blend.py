"""Blend lending pools, V1 and V2, and their factories."""

from functools import partial

from stellar_completeness.decoders import (
    Child,
    Source,
    address,
    anything,
    event,
    i128,
    joined,
    map_of,
    optional,
    u32,
    u64,
)

ASSET, USER, AMOUNT = address("asset"), address("user_address"), i128("amount")
ADMIN, TARGET = address("admin"), address("target")
POSITION_CHANGES = ("supply", "withdraw", "supply_collateral", "withdraw_collateral", "borrow", "repay")
# The underlying tokens moved, and the b-tokens or d-tokens minted or burnt for them.
MOVED = [i128("token_amount"), i128("reserve_token_amount")]
AUCTION_TYPE, FILL = u32("auction_type"), [address("filler"), i128("fill_percent")]
AUCTION = {
    "bid": map_of(address("bid_assets"), i128("bid_amounts")),
    "lot": map_of(address("lot_assets"), i128("lot_amounts")),
    "block": u32,
}
RESERVE_CONFIG = dict.fromkeys(("index", "decimals", "c_factor", "l_factor", "util", "max_util"), anything)

auction = partial(event, rows="auction")
emission = partial(event, rows="emission")
admin = partial(event, rows="admin")

EVENTS = [
    event(POSITION_CHANGES, ASSET, USER, body=MOVED, rows="position"),
    event("flash_loan", ASSET, USER, address("counterparty"), body=MOVED, rows="position"),
    auction("new_auction", AUCTION_TYPE, USER, body=[u32("percent"), AUCTION]),
    auction("fill_auction", AUCTION_TYPE, USER, body=[*FILL, AUCTION]),
    auction("delete_auction", AUCTION_TYPE, USER),
    emission(("gulp", "defaulted_debt"), ASSET, body=AMOUNT),
    emission("bad_debt", USER, ASSET, body=AMOUNT),
    emission(("gulp_emissions", "update_emissions"), body=AMOUNT),
    emission("claim", USER, body=[[joined(u32("reserve_token_ids"))], AMOUNT]),
    emission("reserve_emission_update", body=[u32, u64, u64]),
    admin("set_admin", ADMIN, body=TARGET),
    admin("update_pool", ADMIN, body=[u32, u32, optional(i128)]),
    admin("queue_set_reserve", ADMIN, body=[ASSET, RESERVE_CONFIG]),
    admin("cancel_set_reserve", ADMIN, body=ASSET),
    admin("set_reserve", body=[ASSET, u32]),
    admin("set_status", optional(ADMIN), body=u32),
    admin("deploy", body=TARGET, role="factory", announces=Child("target")),
    # V1 only.
    auction("new_auction", AUCTION_TYPE, body=AUCTION),
    auction("fill_auction", USER, AUCTION_TYPE, body=FILL),
    emission("bad_debt", USER, body=[ASSET, AMOUNT]),
    admin("new_liquidation_auction", TARGET, body=AUCTION),
    admin("delete_liquidation_auction", TARGET),
]

BLEND = Source(
    "blend",
    "Positions, auctions, emissions and governance of Blend lending pools.",
    EVENTS,
    genesis=51_499_546,
    default_role="pool",
)
