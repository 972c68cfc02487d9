"""The events of SEP-41 tokens and Stellar Asset Contracts, which pools also emit for their shares."""

from collections.abc import Sequence
from dataclasses import replace

from stellar_completeness.decoders.declarations import Declaration, event
from stellar_completeness.decoders.patterns import (
    address,
    anything,
    asset_name,
    binary,
    boolean,
    both,
    either,
    i128,
    optional,
    string,
    u32,
    u64,
    void,
)

AMOUNT = i128("amount") | {"amount": i128}
_ASSET = optional(asset_name("asset"))
# The id of a muxed destination, or else the transaction's memo: a number, text, or bytes as hex.
_NUMBER, _TEXT, _HEX = (replace(kind, column_type="string")("to_muxed_id") for kind in (u64, string, binary))
_MUXED_ID = either(both(_NUMBER, u64("to_muxed_number")), _TEXT, _HEX, anything)
MOVED = i128("amount") | {"amount": i128, "to_muxed_id": optional(_MUXED_ID)}
_FROM, _TO = address("from_address") | void, address("to_address") | void
_ALLOWANCE = either([i128("amount"), u32("live_until_ledger")], {"amount": i128, "live_until_ledger": u32})


def token_events(
    role: str | Sequence[str] = (), transfers: str | None = None, supply: str | None = None
) -> list[Declaration]:
    """Every token event. They are no-ops, unless `transfers` or `supply` names a row kind for them."""
    holder = address("counterparty")
    return [
        event("transfer", _FROM, _TO, _ASSET, body=MOVED, rows=transfers, role=role),
        # Before protocol 23 an asset contract put its admin first in mint, clawback and set_authorized.
        event(("mint", "clawback"), address, holder, _ASSET, body=MOVED, rows=supply, role=role),
        event(("mint", "clawback", "burn"), holder, _ASSET, body=MOVED, rows=supply, role=role),
        event("approve", _FROM, _TO, _ASSET, body=_ALLOWANCE, rows=transfers, role=role),
        event("set_admin", _FROM, _ASSET, body=address("to_address"), rows=transfers, role=role),
        event("set_admin", _ASSET, body=address("to_address"), rows=transfers, role=role),
        event("set_authorized", address, _TO, _ASSET, body=boolean("authorized"), rows=transfers, role=role),
        event("set_authorized", _TO, _ASSET, body=boolean("authorized"), rows=transfers, role=role),
    ]
