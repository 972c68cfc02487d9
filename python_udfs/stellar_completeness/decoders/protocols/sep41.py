"""Movements and supply changes of watched tokens, classic operations' events included."""

from stellar_completeness.decoders import Source, token_events

TRANSFERS = Source(
    "sep41_transfers",
    "Transfers, approvals and admin changes of watched tokens.",
    token_events(transfers="transfer"),
    default_role="token",
    pubnet_only=False,
    needs_classic_events=True,
    ignores_other_events=True,
)

SUPPLY = Source(
    "sep41_supply",
    "Mints, burns and clawbacks of watched tokens.",
    token_events(supply="supply"),
    default_role="token",
    pubnet_only=False,
    needs_classic_events=True,
    ignores_other_events=True,
)
