"""Trades on the classic exchange: one per claim atom of an operation's result."""

from stellar_completeness.decoders import Source
from stellar_completeness.decoders.protocols.ledger import asset_columns

# Base is what the maker sold. The taker is the operation's source, which the result does not hold.
COLUMNS = {
    **asset_columns("base_asset"),
    **asset_columns("quote_asset"),
    "base_amount": "int64",
    "quote_amount": "int64",
    "maker": "text",  # an account, or a pool's id in hex
    "pool_address": "address",
    "offer_id": "int64",
    "taker_offer_id": "int64",
    "is_pool": "boolean",
    "has_plain_codes": "boolean",
    # The operation's type, except that a passive offer's result may be that of `manage_sell_offer`.
    "result_type": "text",
    # The operation's earlier trades, with offers and with pools.
    "offers_before": "int64",
    "pools_before": "int64",
}

SDEX = Source(
    "sdex",
    "Order book and liquidity pool trades of the classic exchange.",
    genesis=2,
    pubnet_only=False,
    reads="trades",
    makes={"trade": COLUMNS},
)
