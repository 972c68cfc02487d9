"""Trades on the classic exchange: one per claim atom of an operation's result."""

from stellar_completeness.decoders import Source

# Base is what the maker sold. The taker is the operation's source, which the result does not hold.
COLUMNS = {
    "base_asset": "string",
    "quote_asset": "string",
    "base_amount": "integer",
    "quote_amount": "integer",
    "maker": "text",
    "offer_id": "integer",
    "taker_offer_id": "integer",
    "is_pool": "boolean",
    "has_plain_codes": "boolean",
}

SDEX = Source(
    "sdex",
    "Order book and liquidity pool trades of the classic exchange.",
    genesis=2,
    pubnet_only=False,
    reads="trades",
    makes={"trade": COLUMNS},
)
