"""Reflector's three oracles, which run one contract. A price's symbol is a ticker or a token's address."""

from stellar_completeness.decoders import Source, address, each, event, i128, milliseconds, symbol

PRICES = {"update_data": [each([symbol("symbol") | address("symbol"), i128("price")])]}
UPDATE = event("REFLECTOR", "update", milliseconds("priced_at"), body=PRICES, rows="price")

REFLECTOR = [
    Source(name, f"Reflector's prices of {subject}.", [UPDATE], genesis=genesis, default_role="oracle")
    for name, subject, genesis in [
        ("reflector-dex", "tokens traded on Stellar", 50_644_229),
        ("reflector-cex", "assets traded on outside exchanges", 50_644_239),
        ("reflector-fx", "currencies", 56_733_481),
    ]
]
