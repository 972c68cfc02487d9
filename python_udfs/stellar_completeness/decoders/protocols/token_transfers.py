"""Every movement of every token, as CAP-67 has them emitted."""

from stellar_completeness.decoders import Source, address, anything, event, i128, optional
from stellar_completeness.decoders.patterns import asset_name
from stellar_completeness.decoders.source import FEE_ROLE
from stellar_completeness.decoders.tokens import MOVED

FROM, TO = address("from_address"), address("to_address")
REST = optional(asset_name("asset") | anything), ...

TOKEN_TRANSFERS = Source(
    "token_transfers",
    "Transfers, mints, burns, clawbacks and fees of every token.",
    [
        event("transfer", FROM, TO, *REST, body=MOVED, rows="transfer"),
        # Before protocol 23 an asset contract put its admin first, and many other tokens still do.
        event("mint", address, TO, *REST, body=MOVED, rows="transfer"),
        event("mint", TO, *REST, body=MOVED, rows="transfer"),
        event("clawback", address, FROM, *REST, body=MOVED, rows="transfer"),
        event(("burn", "clawback"), FROM, *REST, body=MOVED, rows="transfer"),
        # A refund has a negative amount.
        event(
            "fee", FROM, body=i128("amount"), rows="transfer", role=FEE_ROLE, constants={"asset": "native"}
        ),
    ],
    genesis=2,
    default_role="token",
    pubnet_only=False,
    needs_classic_events=True,
    is_open=True,
)
