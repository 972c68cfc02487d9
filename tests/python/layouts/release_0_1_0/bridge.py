from stellar_completeness.decoders import Source, address, event, i128, string

SENT = {"destination": address, "amount": i128}

BRIDGE = Source(
    "bridge",
    "Payments through my bridge.",
    [
        event("payment_event", body=SENT | {"from": address("payer"), "memo": string}, rows="payment"),
        event("flush_event"),  # known, and makes no row
    ],
    genesis=64_000_000,
    contracts={"CAC5SKP5FJT2ZZ7YLV4UCOM6Z5SQCCVPZWHLLLVQNQG2RWWOOSP3IYRL": "contract"},
)
