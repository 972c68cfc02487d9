"""How many transactions of each kind a ledger holds on average."""

from dataclasses import dataclass

from benchmarks.workload import soroban
from benchmarks.workload.classic import LIQUIDITY_POOL as POOL
from benchmarks.workload.classic import ORDER_BOOK as BOOK
from benchmarks.workload.classic import create_claimable_balance, manage_offer, mint, path_payment, payment
from benchmarks.workload.operation import Recipe, failing, without_meta
from benchmarks.workload.population import LONG_CODE, NATIVE, SHORT_CODE


@dataclass(frozen=True)
class Kind:
    """`runs` lists the transaction's operations: a recipe, and how many in a row."""

    per_ledger: float
    runs: list[tuple[Recipe, int]]
    is_successful: bool = True
    is_fee_bump: bool = False


ROUND_TRIP = NATIVE, SHORT_CODE, LONG_CODE, SHORT_CODE, NATIVE
LONG_TRIP = SHORT_CODE, LONG_CODE, SHORT_CODE, NATIVE, LONG_CODE, SHORT_CODE
THREE_HOPS = path_payment("Send", ROUND_TRIP[:4], (POOL, BOOK, POOL))
FOUR_HOPS = path_payment("Receive", ROUND_TRIP, (POOL, POOL, BOOK, POOL))
CROSSING_OFFER = manage_offer("Buy", NATIVE, SHORT_CODE, crossed=2)
FAILED_SEND = failing(path_payment("Send", LONG_TRIP), -12)

# The proportions of pubnet ledgers 63092987 to 63093001.
BUSY = [
    Kind(55, [(FAILED_SEND, 1)], is_successful=False),
    Kind(7.4, [(THREE_HOPS, 1), (FAILED_SEND, 1)], is_successful=False),
    Kind(35, [(failing(path_payment("Receive", LONG_TRIP), -12), 1)], is_successful=False),
    Kind(5, [(failing(payment(SHORT_CODE)), 12)], is_successful=False),
    Kind(2.5, [(failing(manage_offer("Sell", SHORT_CODE, NATIVE), -7), 2)], is_successful=False),
    Kind(1, [(failing(create_claimable_balance), 100)], is_successful=False),
    Kind(9, [(failing(soroban.unowned_call), 1)], is_successful=False, is_fee_bump=True),
    Kind(32, [(manage_offer("Sell", SHORT_CODE, NATIVE), 1)]),
    Kind(16, [(manage_offer("Sell", LONG_CODE, SHORT_CODE), 4)]),
    Kind(19, [(manage_offer("Buy", NATIVE, LONG_CODE), 1)]),
    Kind(16, [(manage_offer("Buy", SHORT_CODE, NATIVE), 4)]),
    Kind(1.5, [(CROSSING_OFFER, 1)]),
    Kind(8.3, [(THREE_HOPS, 2)]),
    Kind(3, [(FOUR_HOPS, 2)]),
    Kind(8, [(payment(NATIVE), 1)]),
    Kind(5, [(payment(SHORT_CODE), 1)], is_fee_bump=True),
    Kind(7, [(payment(SHORT_CODE, has_memo=True), 3)]),
    Kind(3, [(payment(LONG_CODE), 18)]),
    Kind(5, [(mint(SHORT_CODE), 2)]),
    Kind(1, [(create_claimable_balance, 85)]),
    Kind(0.73, [(soroban.aquarius_swap, 1)]),
    Kind(0.13, [(soroban.soroswap_swap, 1)]),
    Kind(0.07, [(soroban.phoenix_swap, 1)], is_fee_bump=True),
    Kind(0.4, [(soroban.unowned_call, 1)]),
]

# The same 77 trades a ledger and nothing else, to reach millions of served rows.
TRADES_ONLY = [
    Kind(1.5, [(without_meta(CROSSING_OFFER), 1)]),
    Kind(8.35, [(without_meta(THREE_HOPS), 2)]),
    Kind(3, [(without_meta(FOUR_HOPS), 2)]),
]

# Enough of the rare calls to time their decoders.
SWAPS_ONLY = [Kind(100, [(soroban.aquarius_swap, 1)]), Kind(100, [(soroban.soroswap_swap, 1)])]

MIXES = {"busy": BUSY, "trades": TRADES_ONLY, "swaps": SWAPS_ONLY}
