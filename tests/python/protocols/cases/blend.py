from stellar_sdk import scval

from fixtures.values import ALICE, BOB, TOKEN_A, TOKEN_B, address, contract, i128, u32, u64
from protocols.case import announcement, emitter, row

POOL, OTHER_POOL, BACKSTOP = contract("pool"), contract("other pool"), contract("backstop")
pool, factory = emitter("blend", "pool"), emitter("blend", "factory")
backstop, minter = emitter("blend_backstop", "backstop"), emitter("blend_emitter", "emitter")

MOVED = {"asset": TOKEN_A, "user_address": ALICE, "token_amount": 2**100, "reserve_token_amount": 7}
BID, LOT = scval.to_map({address(TOKEN_A): i128(11)}), scval.to_map({address(TOKEN_B): i128(12)})
AUCTION = {"bid": BID, "lot": LOT, "block": u32(900)}
LOTS = {"bid_assets": TOKEN_A, "bid_amounts": 11, "lot_assets": TOKEN_B, "lot_amounts": 12, "block": 900}
LIQUIDATION = {"auction_type": 0, "user_address": ALICE}
FILLED = LIQUIDATION | {"filler": BOB, "fill_percent": 40}
DEBT = row("emission", user_address=ALICE, asset=TOKEN_A, amount=5)
V1_CONFIG = dict.fromkeys(("index", "decimals", "c_factor", "l_factor", "util", "max_util", "r_base"), u32(1))
V2_CONFIG = V1_CONFIG | {"supply_cap": 10**20, "enabled": True}
RESERVE_CHANGE = row("admin", admin=ALICE, asset=TOKEN_A)

POOL_CASES = [
    *(
        pool([name, TOKEN_A, ALICE], [2**100, 7], row("position", event_name=name, **MOVED))
        for name in ("supply", "withdraw", "supply_collateral", "withdraw_collateral", "borrow", "repay")
    ),
    pool(["flash_loan", TOKEN_A, ALICE, BOB], [2**100, 7], row("position", counterparty=BOB, **MOVED)),
    pool(
        ["new_auction", u32(0), ALICE], [u32(60), AUCTION], row("auction", percent=60, **LIQUIDATION, **LOTS)
    ),
    pool(["fill_auction", u32(0), ALICE], [BOB, 40, AUCTION], row("auction", **FILLED, **LOTS)),
    pool(["delete_auction", u32(0), ALICE], None, row("auction", **LIQUIDATION)),
    pool(["gulp", TOKEN_A], 5, row("emission", asset=TOKEN_A, amount=5)),
    pool(["defaulted_debt", TOKEN_A], 5, row("emission", asset=TOKEN_A, amount=5)),
    pool(["bad_debt", ALICE, TOKEN_A], 5, DEBT),
    pool(["gulp_emissions"], 5, row("emission", amount=5)),
    pool(
        ["claim", ALICE],
        [[u32(1), u32(3)], 5],
        row("emission", user_address=ALICE, reserve_token_ids="1,3", amount=5),
    ),
    pool(["reserve_emission_update"], [u32(1), u64(2), u64(3)], row("emission")),
    pool(["set_admin", ALICE], BOB, row("admin", admin=ALICE, target=BOB)),
    pool(["update_pool", ALICE], [u32(1), u32(2), 3], row("admin", admin=ALICE)),
    pool(["queue_set_reserve", ALICE], [TOKEN_A, V2_CONFIG], RESERVE_CHANGE),
    pool(["cancel_set_reserve", ALICE], TOKEN_A, RESERVE_CHANGE),
    pool(["set_reserve"], [TOKEN_A, u32(2)], row("admin", asset=TOKEN_A)),
    pool(["set_status"], u32(1), row("admin")),
    pool(["set_status", ALICE], u32(1), row("admin", admin=ALICE)),
    factory(["deploy"], POOL, row("admin", target=POOL), announcement(POOL, "pool")),
]

V1_POOL_CASES = [
    pool(["new_auction", u32(2)], AUCTION, row("auction", auction_type=2, **LOTS)),
    pool(["fill_auction", ALICE, u32(0)], [BOB, 40], row("auction", **FILLED)),
    pool(["bad_debt", ALICE], [TOKEN_A, 5], DEBT),
    pool(["update_emissions"], 5, row("emission", amount=5)),
    pool(["update_pool", ALICE], [u32(1), u32(2)], row("admin", admin=ALICE)),
    pool(["queue_set_reserve", ALICE], [TOKEN_A, V1_CONFIG], RESERVE_CHANGE),
    pool(["new_liquidation_auction", ALICE], AUCTION, row("admin", target=ALICE, **LOTS)),
    pool(["delete_liquidation_auction", ALICE], None, row("admin", target=ALICE)),
]

DEPOSITOR = {"pool": POOL, "user_address": ALICE}
BACKSTOP_CASES = [
    backstop(["deposit", POOL, ALICE], [100, 80], row("event", **DEPOSITOR, amount=100, shares=80)),
    backstop(["withdraw", POOL, ALICE], [80, 100], row("event", **DEPOSITOR, amount=100, shares=80)),
    backstop(
        ["queue_withdrawal", POOL, ALICE],
        [80, u64(9)],
        row("event", **DEPOSITOR, amount=80, unlock_time=9000),
    ),
    backstop(["dequeue_withdrawal", POOL, ALICE], 80, row("event", **DEPOSITOR, amount=80)),
    backstop(["claim", ALICE], 5, row("event", user_address=ALICE, amount=5)),
    backstop(["donate", POOL, ALICE], 5, row("event", pool=POOL, donor=ALICE, amount=5)),
    backstop(["draw", POOL], [BOB, 5], row("event", pool=POOL, recipient=BOB, amount=5)),
    backstop(["distribute"], 5, row("event", amount=5)),
    backstop(["gulp_emissions"], 5, row("event", amount=5)),
    backstop(["gulp_emissions", POOL], [7, 3], row("event", pool=POOL, amount=7, pool_emissions=3)),
    backstop(["rw_zone"], [POOL, OTHER_POOL], row("event", pool=POOL, removed_pool=OTHER_POOL)),
    backstop(["rw_zone_add"], [POOL, None], row("event", pool=POOL)),
    backstop(["rw_zone_remove"], POOL, row("event", pool=POOL)),
]

SWAP = {"new_backstop": BACKSTOP, "new_backstop_token": TOKEN_A}
DROPPED = row("event", recipient=ALICE, amount=1), row("event", recipient=BOB, amount=2, item=1)
EMITTER_CASES = [
    minter(["distribute"], [BACKSTOP, 5], row("event", backstop=BACKSTOP, amount=5)),
    minter(["drop"], [[ALICE, 1], [BOB, 2]], *DROPPED),
    minter(["drop"], []),
    *(
        minter(
            [name], SWAP | {"unlock_time": u64(9)}, row("event", event_name=name, **SWAP, unlock_time=9000)
        )
        for name in ("q_swap", "del_swap", "swap")
    ),
]

CASES = POOL_CASES + V1_POOL_CASES + BACKSTOP_CASES + EMITTER_CASES
