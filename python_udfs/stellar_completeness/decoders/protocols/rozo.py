"""Rozo's payment contracts."""

from stellar_completeness.decoders import Source, address, event, i128, optional, string

SENT = {"destination": address, "amount": i128}
PAYMENT = SENT | {"from": address("from_address"), "memo": string}

# The release with the short names repeats the payer, or the destination, as a second topic.
EVENTS = [
    event(("payment_event", "payment"), optional(address), body=PAYMENT, rows="event"),
    event(("flush_event", "flush"), optional(address), body=SENT | {"token": address}, rows="event"),
]

ROZO = Source(
    "rozo", "Payments and flushes of Rozo's bridge.", EVENTS, genesis=60_829_397, default_role="bridge"
)
